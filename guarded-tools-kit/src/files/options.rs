use std::io;
use std::path::Path;

use super::draft::{Draft, Size};
use super::folder::Folder;
use super::tree::Pattern;

/// What the model may see of a folder, and how large a draft may be.
///
/// ```no_run
/// # use guarded_tools_kit::files::Options;
/// let draft = Options::new().hide("customers/").show("dist/").draft("shop", "state/draft-7")?;
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    patterns: Vec<Pattern>,
    size: Size,
}

impl Options {
    /// Hides `.git`, ignored files and the usual secrets.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also hides what matches this pattern, written as in `.gitignore`. Letter case does not count.
    /// It may also start with `./`, or with the folder's absolute path.
    pub fn hide(mut self, pattern: &str) -> Self {
        self.patterns.push(Pattern::Hide(pattern.to_owned()));
        self
    }

    /// Shows what matches this pattern, unless a folder above it is hidden. Of the patterns given
    /// here and to [`hide`](Self::hide), the last that matches decides.
    ///
    /// One of the usual secrets is shown only by a pattern that names it, such as `.env` or
    /// `tests/*.pem`, and not by one such as `dist/**`.
    pub fn show(mut self, pattern: &str) -> Self {
        self.patterns.push(Pattern::Show(pattern.to_owned()));
        self
    }

    /// The most files, links and folders in a draft. The default is 100,000.
    pub fn max_files(mut self, files: usize) -> Self {
        self.size.files = files;
        self
    }

    /// The most bytes in a draft, hidden files aside. The default is 2 GiB.
    pub fn max_bytes(mut self, bytes: u64) -> Self {
        self.size.bytes = bytes;
        self
    }

    /// [`Folder::open`], with these options.
    pub fn folder(&self, path: impl AsRef<Path>) -> io::Result<Folder> {
        Folder::open_with(path.as_ref(), &self.patterns)
    }

    /// [`Draft::open`], with these options.
    pub fn draft(&self, folder: impl AsRef<Path>, state: impl AsRef<Path>) -> io::Result<Draft> {
        Draft::open_with(folder.as_ref(), state.as_ref(), &self.patterns, self.size)
    }
}
