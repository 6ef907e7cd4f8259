//! Changing one file of the copy.

use std::io::{self, Read, Write};

use cap_fs_ext::DirExt;

use super::state::Locked;
use crate::files::error::{At, Result, refuse, shown};
use crate::files::tree::{Links, Place, beneath, platform};

const MAX_TEXT_BYTES: u64 = 16 << 20;
const BOM: char = '\u{feff}';

impl Locked<'_> {
    pub(super) fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.replace(&self.state.copy.locate(path, Links::All)?, bytes)
    }

    /// A model is shown neither line ends nor a byte-order mark, so the file keeps its own.
    pub(super) fn write_text(&self, path: &str, text: &str) -> Result<()> {
        let place = self.state.copy.locate(path, Links::All)?;
        let old = self.text(&place).unwrap_or_default();
        let mut new = if is_crlf(&old) { to_crlf(text) } else { text.to_owned() };
        if old.starts_with(BOM) && !new.starts_with(BOM) {
            new.insert(0, BOM);
        }
        self.replace(&place, new.as_bytes())
    }

    pub(super) fn edit(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let place = self.state.copy.locate(path, Links::All)?;
        let mut text = self.text(&place)?;
        let (path, crlf) = (shown(path), to_crlf(old));
        let forms = if is_crlf(&text) { [&crlf, old] } else { [old, &crlf] };
        let found = forms.into_iter().find_map(|old| Some((text.find(old)?, old)));
        let Some((start, old)) = found.filter(|_| !old.is_empty()) else {
            return refuse(format_args!(
                "`old` is not in `{path}`; read the file, and copy the text with its white space"
            ));
        };
        if text.rfind(old) != Some(start) {
            return refuse(format_args!(
                "`old` is in `{path}` more than once; add the lines around it"
            ));
        }
        let wants_crlf = if old.contains('\n') { is_crlf(old) } else { is_crlf(&text) };
        let new = if wants_crlf { to_crlf(new) } else { new.to_owned() };
        text.replace_range(start..start + old.len(), &new);
        self.replace(&place, text.as_bytes())
    }

    pub(super) fn remove(&self, path: &str) -> Result<()> {
        let place = self.state.copy.locate(path, Links::AllButLast)?;
        if place.path.is_empty() {
            return refuse("the top folder cannot be removed");
        }
        let (folder, name) = beneath::split(&place.path);
        let dir = beneath::open_dir(&self.state.copy.dir, folder).at(path)?;
        match place.found {
            Some(found) if found.is_dir() => dir.remove_dir(name).at(path),
            _ => dir.remove_file_or_symlink(name).at(path),
        }
    }

    fn text(&self, place: &Place) -> Result<String> {
        let (mut file, metadata) = self.state.copy.open_file(place)?;
        let (path, mut bytes) = (shown(&place.path), Vec::new());
        if metadata.len() > MAX_TEXT_BYTES {
            return refuse(format_args!(
                "`{path}` has more than 16 MiB, which is too much to edit"
            ));
        }
        file.read_to_end(&mut bytes).at(&place.path)?;
        String::from_utf8(bytes).or_else(|_| refuse(format_args!("`{path}` is not UTF-8 text")))
    }

    /// The file is whole before it gets its name.
    fn replace(&self, place: &Place, bytes: &[u8]) -> Result<()> {
        if place.found.as_ref().is_some_and(|found| !found.is_file()) {
            let path = shown(&place.path);
            return refuse(format_args!("`{path}` is not a regular file; give another path"));
        }
        let write = || -> io::Result<()> {
            beneath::remove_all(&self.scratch, "new")?;
            let mut file = platform::create(&self.scratch, "new", false)?;
            file.write_all(bytes)?;
            if let Some(old) = &place.found {
                platform::inherit(&file, old, platform::is_executable(old))?;
            }
            let (folder, name) = beneath::split(&place.path);
            self.scratch.rename("new", &beneath::make_dir(&self.state.copy.dir, folder)?, name)
        };
        write().at(&place.path)
    }
}

/// Whether most lines end that way.
fn is_crlf(text: &str) -> bool {
    2 * text.matches("\r\n").count() > text.matches('\n').count()
}

fn to_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}
