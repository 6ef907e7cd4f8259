use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guarded_tools::capability;

use super::preview;
use super::scan::Size;
use super::state::{COPY, State};
use crate::files::error::{At, Result};
use crate::files::folder::Folder;
use crate::files::tree::{Pattern, Tree};

/// Changes a copy of a folder. Only [`Original`] reaches the folder itself.
///
/// The copy holds what a [`Folder`] would show, and outlives the program. Clones share it, and so
/// do other processes that open the same draft.
#[capability(
    permissions = "read:files, write:draft",
    external_data = true,
    data_scope = "session",
    contained = "it changes a copy, which reaches the folder only as a diff that a human approves"
)]
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) state: Arc<State>,
}

/// Applies a [`Draft`]'s changes to the folder that it is a copy of.
#[capability(
    permissions = "write:files, delete:files",
    irreversible = true,
    external_data = true,
    data_scope = "session"
)]
#[derive(Clone, Debug)]
pub struct Original {
    state: Arc<State>,
}

impl Draft {
    /// Copies `folder` into `state`, which is a new or empty folder outside it. On Linux it uses
    /// reflinks where the file system has them.
    ///
    /// If `state` already holds a draft, this [refreshes](Self::refresh) that draft. If a crash
    /// interrupted [`Original::apply`], this first undoes it. Until then, the old files are in a
    /// `.guarded-tools-…` folder inside `folder`.
    ///
    /// A folder of more than 100,000 files or 2 GiB is refused before anything is copied.
    /// [`Options`](crate::files::Options) sets other limits.
    pub fn open(folder: impl AsRef<Path>, state: impl AsRef<Path>) -> io::Result<Self> {
        Self::open_with(folder.as_ref(), state.as_ref(), &[], Size::default())
    }

    pub(in crate::files) fn open_with(
        folder: &Path,
        state: &Path,
        patterns: &[Pattern],
        limit: Size,
    ) -> io::Result<Self> {
        let original = Tree::open(folder, patterns)?;
        let doing = format!("keep a draft of {} in", folder.display());
        let draft =
            Self { state: Arc::new(State::open(original, state, limit).on_host(&doing, state)?) };
        draft.refresh().map_err(io::Error::other).on_host(&doing, state)?;
        Ok(draft)
    }

    /// A [`Folder`] that reads the copy.
    pub fn folder(&self) -> Folder {
        Folder { tree: self.state.copy.clone() }
    }

    /// The [`Original`] that applies this draft's changes.
    ///
    /// # Panics
    ///
    /// If a tool calls it, because a `Draft` does not grant what an `Original` does. That fails the
    /// tool's call. A tool that applies changes must take the `Original` as a `#[context]`
    /// parameter.
    pub fn original(&self) -> Original {
        assert!(
            !guarded_tools::is_in_tool(),
            "a tool cannot call `Draft::original`; take `#[context] original: &Original` instead"
        );
        Original { state: self.state.clone() }
    }

    /// Where the copy is, for a human who wants to see it with other programs.
    pub fn path(&self) -> PathBuf {
        self.state.path.join(COPY)
    }

    /// Takes the original's current version of each file that the draft has not changed.
    ///
    /// It also removes the files that have become hidden, as each command does first. If the draft
    /// has changed one, it moves to `withheld` in the state folder.
    pub fn refresh(&self) -> Result<()> {
        let mut locked = self.state.lock()?;
        locked.remove_staging()?;
        locked.refresh()
    }

    /// Creates or replaces a file, and creates any missing folders. A replaced file keeps its mode.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.state.lock()?.write(path, bytes)
    }

    /// Like [`write`](Self::write), but a replaced file also keeps its CRLF line ends and
    /// byte-order mark.
    ///
    /// It fails if those are all that `text` would change, or if `text` would put U+FFFD into a file
    /// that is not UTF-8.
    pub fn write_text(&self, path: &str, text: &str) -> Result<()> {
        self.state.lock()?.write_text(path, text)
    }

    /// Replaces `old`, which must occur once. An edit that changes nothing fails.
    ///
    /// The file keeps its mode. It also keeps its line ends, unless `old` has a carriage return.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> Result<()> {
        self.state.lock()?.edit(path, old, new)
    }

    /// Removes a file, a link or an empty folder.
    pub fn remove(&self, path: &str) -> Result<()> {
        self.state.lock()?.remove(path)
    }

    /// Throws away the changes to a file or a folder, and takes the original's current version. The
    /// path `""` discards everything.
    pub fn discard(&self, path: &str) -> Result<()> {
        self.state.lock()?.discard(path)
    }

    /// Whether deleting the draft would lose changes that are not applied yet. Changes that are never
    /// applied, such as build output, do not count.
    pub fn has_changes(&self) -> Result<bool> {
        let changes = self.state.lock()?.changes()?;
        Ok(!changes.ready.is_empty() || !changes.conflicts.is_empty())
    }

    /// What [`show_changes`](fn@crate::files::show_changes) gives.
    pub fn diff(&self) -> Result<String> {
        let locked = self.state.lock()?;
        let changes = locked.changes()?;
        let text = preview::render(&self.state, &changes)?;
        Ok(match changes.conflicts.as_slice() {
            [] => text,
            paths => format!("Nothing can be applied yet: {}\n\n{text}", preview::conflicts(paths)),
        })
    }
}

impl Original {
    /// Describes every change, for a human. A hash in the last line covers the content of each,
    /// even where the diff is not shown.
    ///
    /// It fails if there is no change, if more than 5,000 files have changed, or if the user has
    /// changed one of those files too.
    pub fn preview(&self) -> Result<String> {
        Ok(self.state.lock()?.proposal()?.1)
    }

    /// Applies all the changes if `approved` is still their [preview](Self::preview), and otherwise
    /// applies none.
    ///
    /// Empty folders are not applied. A replaced file keeps its mode, except for the executable
    /// bit, and a new file or folder is as private as it is in the copy.
    ///
    /// The tool `apply_changes` works only if a human saw its preview. To apply a draft unattended,
    /// call `original.apply(&original.preview()?)` from the host.
    pub fn apply(&self, approved: &str) -> Result<String> {
        self.state.lock()?.apply(approved)
    }
}
