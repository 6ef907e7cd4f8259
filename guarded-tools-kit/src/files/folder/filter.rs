//! The `glob` argument.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::files::error::{Result, refuse};
use crate::files::tree::beneath;

pub(super) struct Filter<'a> {
    glob: Option<GlobSet>,
    start: &'a str,
}

impl<'a> Filter<'a> {
    pub fn new(glob: Option<&str>, start: &'a str) -> Result<Self> {
        let glob = glob.filter(|glob| !glob.is_empty()).map(|glob| {
            let glob =
                GlobBuilder::new(glob.trim_start_matches("./")).literal_separator(true).build();
            GlobSetBuilder::new().add(glob?).build()
        });
        match glob.transpose() {
            Ok(glob) => Ok(Self { glob, start }),
            Err(error) => refuse(format_args!("the glob is not valid: {}", error.kind())),
        }
    }

    /// Models write a glob for the name, for the whole path, and for the path below the start.
    pub fn admits(&self, path: &str) -> bool {
        let below = path[self.start.len()..].trim_start_matches('/');
        let forms = [beneath::split(path).1, path, below];
        self.glob.as_ref().is_none_or(|glob| forms.iter().any(|form| glob.is_match(form)))
    }
}
