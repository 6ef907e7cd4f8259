//! What a file or a link holds, in a form that can be compared and stored.

use std::fmt::Write as _;
use std::io::{self, ErrorKind, Read, Write};

use cap_std::fs::{Dir, File, Metadata};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::files::tree::{beneath, platform};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Content {
    pub kind: Kind,
    pub len: u64,
    /// Of the bytes, or of a link's target.
    pub sha256: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    File,
    Executable,
    Link,
}

/// What is at a path.
#[derive(Debug, PartialEq)]
pub(super) enum Found {
    Nothing,
    Content(Content),
    Folder,
    /// A FIFO, a socket or a device.
    Special,
    /// A name above it is no folder.
    Blocked,
}

impl Found {
    pub fn at(top: &Dir, path: &str) -> io::Result<Self> {
        let (folder, name) = beneath::split(path);
        match beneath::open_dir(top, folder) {
            Ok(dir) => Self::named(&dir, name),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::Nothing),
            Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(Self::Blocked),
            Err(error) => Err(error),
        }
    }

    pub fn named(dir: &Dir, name: &str) -> io::Result<Self> {
        Ok(match beneath::stat(dir, name)? {
            None => Self::Nothing,
            Some(found) if found.is_dir() => Self::Folder,
            Some(found) if found.is_symlink() => {
                let target = dir.read_link_contents(name)?;
                Self::Content(Content::of(Kind::Link, target.as_os_str().as_encoded_bytes()))
            }
            Some(found) if found.is_file() => {
                let (file, metadata) = beneath::open_file(dir, name)?;
                Self::Content(pour(&file, &metadata, io::sink())?)
            }
            Some(_) => Self::Special,
        })
    }

    pub fn is(&self, content: Option<&Content>) -> bool {
        match self {
            Self::Content(own) => Some(own) == content,
            _ => *self == Self::Nothing && content.is_none(),
        }
    }
}

impl Content {
    pub fn of(kind: Kind, bytes: &[u8]) -> Self {
        Self { kind, len: bytes.len() as u64, sha256: hex(Sha256::new_with_prefix(bytes)) }
    }
}

pub(super) fn hex(hash: Sha256) -> String {
    hash.finalize().iter().fold(String::with_capacity(64), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

/// Copies a file or a link to a name that is free. It gives what the copy holds, and the new file.
pub(super) fn copy(
    (from, name): (&Dir, &str),
    (to, new_name): (&Dir, &str),
    is_link: bool,
) -> io::Result<(Content, Option<File>)> {
    if is_link {
        let target = from.read_link_contents(name)?;
        platform::link(&target, to, new_name)?;
        return Ok((Content::of(Kind::Link, target.as_os_str().as_encoded_bytes()), None));
    }
    let (source, metadata) = beneath::open_file(from, name)?;
    let file = platform::create(to, new_name, Some(&metadata))?;
    // A clone saves nothing on a file of one block.
    let content = if metadata.len() > 4096 && platform::reflink(&source, &file) {
        let (clone, metadata) = beneath::open_file(to, new_name)?;
        pour(&clone, &metadata, io::sink())?
    } else {
        pour(&source, &metadata, &file)?
    };
    Ok((content, Some(file)))
}

/// Makes a folder that is no more open to other users than the one at the same path in `from`.
pub(super) fn copy_folder(from: &Dir, to: &Dir, path: &str) -> io::Result<()> {
    platform::restrict(&beneath::make_dir(to, path)?, &from.symlink_metadata(path)?)
}

/// Reads as much as the file had when it was opened, so that one that grows has an end.
fn pour(file: &File, metadata: &Metadata, mut to: impl Write) -> io::Result<Content> {
    let mut buffer = vec![0; metadata.len().min(128 << 10) as usize];
    let (mut from, mut hash, mut len) = (file.take(metadata.len()), Sha256::new(), 0);
    loop {
        let read = match from.read(&mut buffer) {
            Ok(0) => break,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            read => &buffer[..read?],
        };
        hash.update(read);
        to.write_all(read)?;
        len += read.len() as u64;
    }
    let kind = if platform::is_executable(metadata) { Kind::Executable } else { Kind::File };
    Ok(Content { kind, len, sha256: hex(hash) })
}
