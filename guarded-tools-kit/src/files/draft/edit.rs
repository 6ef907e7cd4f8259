//! Changing one file of the copy.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::is_separator;

use cap_fs_ext::DirExt;

use super::state::Locked;
use crate::files::error::{At, Result, refuse, shown};
use crate::files::tree::{Links, Place, beneath, platform};

const MAX_TEXT_BYTES: u64 = 16 << 20;
const BOM: char = '\u{feff}';

impl Locked<'_> {
    pub(super) fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.replace(&self.locate_file(path)?, bytes)
    }

    /// A model is shown neither line ends nor a byte-order mark, so the file keeps its own.
    pub(super) fn write_text(&self, path: &str, text: &str) -> Result<()> {
        let place = self.locate_file(path)?;
        let (path, bytes) = (shown(&place.path), self.head(&place).unwrap_or_default());
        if text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&bytes).is_err() {
            return refuse(format_args!(
                "`{path}` is not UTF-8, and the bytes that are shown as \u{fffd} would be lost; \
                 write the characters that they stand for, which makes the file UTF-8"
            ));
        }
        let old = String::from_utf8_lossy(&bytes);
        let mut new = if is_crlf(&old) { to_crlf(text) } else { text.to_owned() };
        if old.starts_with(BOM) && !new.starts_with(BOM) {
            new.insert(0, BOM);
        }
        if new.as_bytes() == bytes && new != text {
            return refuse(format_args!(
                "nothing changed, since `{path}` has that text and keeps its CRLF line ends or \
                 byte-order mark; to drop them, edit it with `\\r\\n` in `old` and `\\n` in `new`, \
                 or with U+FEFF in `old`"
            ));
        }
        self.replace(&place, new.as_bytes())
    }

    pub(super) fn edit(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let place = self.state.copy.locate(path, Links::All)?;
        let (path, mut text) = (shown(path), self.text(&place)?);
        // A model is shown no carriage return, so one that it writes is meant.
        let (range, new) = if old.contains('\r') && text.contains(old) {
            (find_once(&text, old, &path)?, new.to_owned())
        } else {
            let found = find_once(&to_lf(&text), &to_lf(old), &path)?;
            let range = offset_with_crlf(&text, found.start)..offset_with_crlf(&text, found.end);
            (range.clone(), with_ends_of(&text[range], new, is_crlf(&text)))
        };
        if text[range.clone()] == new {
            return refuse(format_args!("nothing changed, since `{path}` has `new` there already"));
        }
        text.replace_range(range, &new);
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

    /// Locating drops a last `/`, which would turn a folder's path into a file's.
    fn locate_file(&self, path: &str) -> Result<Place> {
        let place = self.state.copy.locate(path, Links::All)?;
        if matches!(path.rsplit(is_separator).next(), Some("" | "." | "..")) {
            return refuse(format_args!(
                "`{}/` names a folder; give a file's path, and its folders are made with it",
                shown(&place.path)
            ));
        }
        Ok(place)
    }

    /// The file's bytes, up to one more than can be edited.
    fn head(&self, place: &Place) -> Result<Vec<u8>> {
        let (file, mut bytes) = (self.state.copy.open_file(place)?.0, Vec::new());
        file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes).at(&place.path)?;
        Ok(bytes)
    }

    fn text(&self, place: &Place) -> Result<String> {
        let (path, bytes) = (shown(&place.path), self.head(place)?);
        if bytes.len() as u64 > MAX_TEXT_BYTES {
            return refuse(format_args!(
                "`{path}` has more than 16 MiB, which is too much to edit"
            ));
        }
        String::from_utf8(bytes).or_else(|_| {
            refuse(format_args!(
                "`{path}` is not UTF-8 text; change it with a command, or write all of it as UTF-8"
            ))
        })
    }

    /// The file is whole before it gets its name.
    fn replace(&self, place: &Place, bytes: &[u8]) -> Result<()> {
        if place.found.as_ref().is_some_and(|found| !found.is_file()) {
            let path = shown(&place.path);
            return refuse(format_args!("`{path}` is not a regular file; give another path"));
        }
        let write = || -> io::Result<()> {
            beneath::remove_all(&self.scratch, "new")?;
            let mut file = platform::create(&self.scratch, "new", None)?;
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

fn find_once(text: &str, old: &str, path: &str) -> Result<Range<usize>> {
    let Some(start) = text.find(old).filter(|_| !old.is_empty()) else {
        return refuse(format_args!(
            "`old` is not in `{path}`; read the file, and copy the text with its white space"
        ));
    };
    if text.rfind(old) != Some(start) {
        return refuse(format_args!(
            "`old` is in `{path}` more than once; add the lines around it"
        ));
    }
    Ok(start..start + old.len())
}

/// Where an offset in `to_lf(text)` lies in `text`.
fn offset_with_crlf(text: &str, offset: usize) -> usize {
    let ends = text.match_indices("\r\n").enumerate();
    offset + ends.take_while(|(dropped, (at, _))| at - dropped < offset).count()
}

/// Each line of `new` ends as the line in its place did, and further ones as the last did.
fn with_ends_of(old: &str, new: &str, mut is_crlf: bool) -> String {
    let mut old_lines = old.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let lines = new.split_inclusive('\n').map(|line| {
        is_crlf = old_lines.next().map_or(is_crlf, |old| old.ends_with("\r\n"));
        if is_crlf { to_crlf(line) } else { line.to_owned() }
    });
    lines.collect()
}

/// Whether most lines end that way.
fn is_crlf(text: &str) -> bool {
    2 * text.matches("\r\n").count() > text.matches('\n').count()
}

fn to_crlf(text: &str) -> String {
    to_lf(text).replace('\n', "\r\n")
}

fn to_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}
