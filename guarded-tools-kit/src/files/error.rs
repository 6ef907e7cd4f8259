//! Errors that name a file.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::Path;

pub(crate) use crate::error::{Result, refuse};

/// A path for a line of output. A name with a line break could otherwise forge the next line.
pub(crate) fn shown(path: &str) -> Cow<'_, str> {
    match path {
        "" => ".".into(),
        _ if path.contains(|c: char| c.is_control() || "\"\u{2028}\u{2029}".contains(c)) => {
            format!("{path:?}").into()
        }
        _ => path.into(),
    }
}

pub(crate) trait At<T> {
    /// Names the file, by its path in the folder. The system's own text has no path.
    fn at(self, path: &str) -> Result<T>;

    /// Names the file for the host.
    fn on_host(self, doing: &str, path: &Path) -> io::Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &str) -> Result<T> {
        self.or_else(|error| match error.kind() {
            ErrorKind::NotFound => {
                refuse(format_args!("`{}` does not exist; list the files to find it", shown(path)))
            }
            _ => refuse(format_args!("`{}`: {error}", shown(path))),
        })
    }

    fn on_host(self, doing: &str, path: &Path) -> io::Result<T> {
        self.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot {doing} {}: {error}", path.display()))
        })
    }
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
