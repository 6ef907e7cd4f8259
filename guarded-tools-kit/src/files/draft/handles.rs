use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guarded_tools::capability;

use super::preview;
use super::scan::Size;
use super::state::{COPY, State};
use crate::files::error::{At, Result};
use crate::files::folder::Folder;
use crate::files::tree::Tree;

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
    /// Copies `folder` into `state`, which is a new or empty folder outside it.
    ///
    /// If `state` holds a draft already, that is [refreshed](Self::refresh), after undoing any
    /// application that was cut short. A folder of more than 100,000 files or 2 GiB is refused
    /// before anything is copied; [`Options`](crate::files::Options) sets other limits.
    pub fn open(folder: impl AsRef<Path>, state: impl AsRef<Path>) -> io::Result<Self> {
        Self::open_with(folder.as_ref(), state.as_ref(), &[], Size::default())
    }

    pub(in crate::files) fn open_with(
        folder: &Path,
        state: &Path,
        patterns: &[String],
        limit: Size,
    ) -> io::Result<Self> {
        let original = Tree::open(folder, patterns)?;
        let doing = format!("keep a draft of {} in", folder.display());
        let draft =
            Self { state: Arc::new(State::open(original, state, limit).on_host(&doing, state)?) };
        draft.refresh().map_err(io::Error::other).on_host(&doing, state)?;
        Ok(draft)
    }

    /// Reads the copy.
    pub fn folder(&self) -> Folder {
        Folder { tree: self.state.copy.clone() }
    }

    /// Applies the copy's changes.
    ///
    /// # Panics
    ///
    /// Inside a tool, which fails its call: a `Draft` does not grant what an [`Original`] does.
    /// A tool that applies changes takes the `Original` as its context.
    pub fn original(&self) -> Original {
        assert!(
            !guarded_tools::__private::is_in_tool(),
            "a tool cannot call `Draft::original`; take `#[context] original: &Original` instead"
        );
        Original { state: self.state.clone() }
    }

    /// Where the copy is, for a human who wants to see it with other programs.
    pub fn path(&self) -> PathBuf {
        self.state.path.join(COPY)
    }

    /// Takes the folder's current version of each file that the draft has not changed.
    pub fn refresh(&self) -> Result<()> {
        let mut locked = self.state.lock()?;
        locked.remove_staging()?;
        locked.refresh()
    }

    /// Creates or replaces a file, with any missing folders. It keeps its mode.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.state.lock()?.write(path, bytes)
    }

    /// As [`write`](Self::write), and a file also keeps its CRLF line ends and byte-order mark.
    pub fn write_text(&self, path: &str, text: &str) -> Result<()> {
        self.state.lock()?.write_text(path, text)
    }

    /// Replaces `old`, which must occur once. The file keeps its mode and its line ends.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> Result<()> {
        self.state.lock()?.edit(path, old, new)
    }

    /// Removes a file, a link or an empty folder.
    pub fn remove(&self, path: &str) -> Result<()> {
        self.state.lock()?.remove(path)
    }

    /// Takes the folder's current version of a file or a folder, or of everything for `""`.
    pub fn discard(&self, path: &str) -> Result<()> {
        self.state.lock()?.discard(path)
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
    /// Every change, as a human should see it. The text is bound to the content of each.
    ///
    /// It fails if there is no change, or if the user has changed one of those files too.
    pub fn preview(&self) -> Result<String> {
        Ok(self.state.lock()?.proposal()?.1)
    }

    /// Applies all the changes if `approved` is still their [preview](Self::preview), else none.
    pub fn apply(&self, approved: &str) -> Result<String> {
        self.state.lock()?.apply(approved)
    }
}
