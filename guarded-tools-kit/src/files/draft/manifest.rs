//! What a draft stores beside its copy.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};

use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};

use super::content::Content;
use crate::files::tree::platform::{self, Stamp};

const FILE: &str = "manifest";
const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// Counts the saves. It is 0 until the first copy is complete.
    #[serde(skip)]
    pub version: u64,
    /// The original's path.
    pub folder: String,
    pub files: BTreeMap<String, Base>,
    pub folders: BTreeSet<String>,
    /// The changes that are being applied. Any that are found here were cut short.
    pub applying: Vec<Change>,
}

/// A file as it was when the original and the copy last agreed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Base {
    pub content: Content,
    /// A file that still has its stamp need not be read.
    pub original: Option<Stamp>,
    pub copy: Option<Stamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Change {
    pub path: String,
    pub before: Option<Content>,
    pub after: Option<Content>,
}

impl Manifest {
    /// Reads what another handle or process has saved since. The first line tells whether one has.
    pub fn catch_up(&mut self, state: &Dir) -> io::Result<()> {
        let mut reader = match state.open(FILE) {
            Err(error) if error.kind() == ErrorKind::NotFound && self.version == 0 => return Ok(()),
            file => BufReader::new(file?),
        };
        let mut line = String::new();
        reader.read_line(&mut line)?;
        let (format, version): (u32, u64) = serde_json::from_str(&line)?;
        if format != FORMAT {
            return Err(io::Error::other("a newer release of the kit made this draft"));
        }
        if version != self.version {
            *self = Self { version, ..serde_json::from_str(&io::read_to_string(reader)?)? };
        }
        Ok(())
    }

    pub fn save(&mut self, state: &Dir, durable: bool) -> io::Result<()> {
        // If this fails, the versions differ, and the next lock reads what is stored.
        self.version += 1;
        let mut bytes = format!("[{FORMAT},{}]\n", self.version).into_bytes();
        serde_json::to_writer(&mut bytes, self)?;
        let mut file = state.create("manifest.new")?;
        file.write_all(&bytes)?;
        if durable {
            file.sync_all()?;
        }
        state.rename("manifest.new", state, FILE)?;
        if durable { platform::sync(state) } else { Ok(()) }
    }
}
