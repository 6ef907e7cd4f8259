//! The `glob` argument, in the forms that models know from ripgrep, git and editors.

use std::path::Path;

use globset::{Error, GlobBuilder, GlobSet};

use crate::files::error::{Result, refuse};
use crate::files::tree::beneath;

pub(super) struct Filter<'a> {
    wanted: Vec<Pattern>,
    unwanted: Vec<Pattern>,
    start: &'a str,
}

struct Pattern {
    globs: GlobSet,
    /// It starts with `/`, so it is only for the whole path.
    is_anchored: bool,
    /// It ends with `/`.
    is_for_folders: bool,
    /// A folder that matches stands for all that is in it.
    takes_contents: bool,
}

impl<'a> Filter<'a> {
    /// `root` is the folder's path on the host, with which an absolute glob starts.
    pub fn new(glob: Option<&str>, root: &Path, start: &'a str) -> Result<Self> {
        let mut filter = Self { wanted: Vec::new(), unwanted: Vec::new(), start };
        match filter.add(glob.unwrap_or_default(), root) {
            Ok(()) => Ok(filter),
            Err(error) => refuse(format_args!("the glob is not valid: {}", error.kind())),
        }
    }

    fn add(&mut self, glob: &str, root: &Path) -> Result<(), Error> {
        // A comma or a space can also be part of a name, so the whole counts too.
        let parts = split(glob).into_iter().map(str::trim).filter(|part| *part != glob);
        for text in parts.chain([glob]).filter(|text| !text.is_empty()) {
            match text.strip_prefix('!') {
                Some(text) => self.unwanted.push(Pattern::new(text, root, true)?),
                None => self.wanted.push(Pattern::new(text, root, false)?),
            }
        }
        Ok(())
    }

    pub fn is_set(&self) -> bool {
        !(self.wanted.is_empty() && self.unwanted.is_empty())
    }

    pub fn admits(&self, path: &str, is_dir: bool) -> bool {
        let matches = |pattern: &Pattern| pattern.matches(path, is_dir, self.start);
        (self.wanted.is_empty() || self.wanted.iter().any(matches))
            && !self.unwanted.iter().any(matches)
    }
}

impl Pattern {
    fn new(text: &str, root: &Path, is_unwanted: bool) -> Result<Self, Error> {
        let (is_anchored, is_for_folders) = (text.starts_with('/'), text.ends_with('/'));
        let inside = Path::new(text).strip_prefix(root).ok().and_then(Path::to_str);
        let text = match inside.unwrap_or(text).trim_start_matches("./").trim_matches('/') {
            "" | "." => "**",
            text => text,
        };
        let glob = |text: &str| GlobBuilder::new(text).literal_separator(true).build();
        // Web frameworks name folders `[id]`, so brackets are also taken as they stand.
        let globs = match (glob(text), glob(&text.replace('[', "[[]"))) {
            (Err(error), Err(_)) => return Err(error),
            (class, literal) => GlobSet::new(class.into_iter().chain(literal))?,
        };
        let takes_contents = is_unwanted || is_for_folders || !text.contains(['*', '?']);
        Ok(Self { globs, is_anchored, is_for_folders, takes_contents })
    }

    fn matches(&self, path: &str, is_dir: bool, start: &str) -> bool {
        ((is_dir || !self.is_for_folders) && self.names(path, start))
            || (self.takes_contents && beneath::ancestors(path).any(|it| self.names(it, start)))
    }

    /// Models write a glob for the name, for the whole path, and for the path below the start.
    fn names(&self, path: &str, start: &str) -> bool {
        let below = path.get(start.len()..).unwrap_or_default().trim_start_matches('/');
        let is_loose = !self.is_anchored && !below.is_empty();
        self.globs.is_match(path)
            || (is_loose
                && [beneath::split(path).1, below].iter().any(|it| self.globs.is_match(it)))
    }
}

/// Splits a list at each comma that is not escaped, and not in braces or brackets.
fn split(list: &str) -> Vec<&str> {
    let (mut depth, mut is_escaped) = (0_usize, false);
    let is_separator = |c| {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => return c == ',' && depth == 0,
        }
        false
    };
    list.split(is_separator).collect()
}
