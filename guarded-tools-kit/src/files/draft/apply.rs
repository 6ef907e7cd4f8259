//! Applying exactly the changes that were shown: all of them, or none.

use std::io;

use cap_std::fs::Dir;

use super::changes::Changes;
use super::content::{self, Kind};
use super::manifest::{Base, Change};
use super::state::Locked;
use super::{journal, preview};
use crate::files::error::{At, Result, count, refuse};
use crate::files::tree::{beneath, platform};

impl Locked<'_> {
    /// The changes with their text, if there are any and they can be applied.
    pub(super) fn proposal(&self) -> Result<(Changes, String)> {
        let original = &self.state.original;
        if !platform::is_at(&original.dir, &original.hidden.root) {
            return refuse(
                "nothing was applied, since the user has moved or replaced the folder; \
                 the host must open the draft again",
            );
        }
        let changes = self.changes()?;
        if !changes.conflicts.is_empty() {
            let conflicts = preview::conflicts(&changes.conflicts);
            return refuse(format_args!("nothing was applied: {conflicts}"));
        }
        let text = preview::render(self.state, &changes)?;
        if changes.ready.is_empty() { refuse(text.trim_end()) } else { Ok((changes, text)) }
    }

    pub(super) fn apply(&mut self, approved: &str) -> Result<String> {
        let (Changes { mut ready, left_out, .. }, text) = self.proposal()?;
        if text != approved {
            return refuse("nothing was applied, since the draft has changed after it was shown");
        }
        // Deletions go first, since a file may take a folder's place, or a folder a file's.
        ready.sort_by_key(|change| change.after.is_some());

        self.remove_staging()?;
        if let Err(error) = self.perform(&ready) {
            journal::undo(&self.state.original.dir, &self.state.staging(), &self.manifest)?;
            self.manifest.applying.clear();
            self.save(true)?;
            self.remove_staging()?;
            return refuse(format_args!("nothing was applied: {error}"));
        }
        self.commit(&ready)?;

        let applied = format!("Applied the changes to {}.", count(ready.len(), "file"));
        Ok(match left_out.len() {
            0 => applied,
            _ => format!("{applied}\n{}", preview::left_out(&left_out)),
        })
    }

    fn perform(&mut self, changes: &[Change]) -> Result<()> {
        let (top, name) = (&self.state.original.dir, self.state.staging());
        let staging = beneath::make_dir(top, &name).at("")?;
        platform::make_private(top, name.as_ref()).at("")?;
        for (number, change) in changes.iter().enumerate() {
            self.stage(&staging, number, change).at(&change.path)?;
        }
        platform::sync(&staging).at("")?;

        self.manifest.applying = changes.to_vec();
        self.save(true)?;
        for (number, change) in changes.iter().enumerate() {
            self.make_folders(change).at(&change.path)?;
            journal::perform(top, &staging, number, change).at(&change.path)?;
        }
        Ok(())
    }

    /// Makes the folders that a new file needs, each as private as it is in the copy.
    fn make_folders(&self, change: &Change) -> io::Result<()> {
        let (copy, top) = (&self.state.copy.dir, &self.state.original.dir);
        let is_missing = |folder: &&str| change.after.is_some() && !top.exists(folder);
        let missing = Vec::from_iter(beneath::ancestors(&change.path).take_while(is_missing));
        missing.into_iter().rev().try_for_each(|folder| content::copy_folder(copy, top, folder))
    }

    fn stage(&self, staging: &Dir, number: usize, change: &Change) -> io::Result<()> {
        let Some(after) = &change.after else { return Ok(()) };
        let (folder, name) = beneath::split(&change.path);
        let from = beneath::open_dir(&self.state.copy.dir, folder)?;
        let to = (staging, &*journal::new_name(number));
        let (staged, file) = content::copy((&from, name), to, after.kind == Kind::Link)?;
        if staged != *after {
            return Err(io::Error::other("it has changed after it was shown"));
        }
        let Some(file) = file else { return Ok(()) };
        if change.before.as_ref().is_some_and(|before| before.kind != Kind::Link) {
            let old =
                beneath::open_dir(&self.state.original.dir, folder)?.symlink_metadata(name)?;
            platform::inherit(&file, &old, after.kind == Kind::Executable)?;
        }
        file.sync_all()
    }

    /// The save is the moment from which the changes count as applied.
    fn commit(&mut self, changes: &[Change]) -> Result<()> {
        for Change { path, after, .. } in changes {
            if let Some(content) = after.clone() {
                self.manifest
                    .files
                    .insert(path.clone(), Base { content, original: None, copy: None });
                self.manifest.folders.extend(beneath::ancestors(path).map(str::to_owned));
            } else {
                self.manifest.files.remove(path);
            }
        }
        self.manifest.applying.clear();
        self.save(true)?;

        let is_gone = |folder: &str| beneath::open_dir(&self.state.copy.dir, folder).is_err();
        for change in changes.iter().filter(|change| change.after.is_none()) {
            journal::prune(&self.state.original.dir, &change.path, is_gone);
        }
        // The changes are applied even if this fails, and the next `open` tries again.
        let _ = self.remove_staging();
        Ok(())
    }
}
