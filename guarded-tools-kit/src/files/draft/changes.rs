//! How the copy differs from its base, and which of that may be applied.

use std::collections::BTreeSet;
use std::io;
use std::path::Component;

use super::content::{Found, Kind};
use super::manifest::Change;
use super::scan::{Item, scan};
use super::state::Locked;
use crate::files::error::{At, Result, refuse};
use crate::files::tree::{Links, Refusal, Unreadable, beneath, is_in_git};

/// More than this is no list that a human reads.
const MAX_CHANGES: usize = 5000;
const HIDDEN: &str = "ignored or off limits";

/// Each list is sorted by path.
#[derive(Default)]
pub(super) struct Changes {
    pub ready: Vec<Change>,
    /// What is never applied, and why.
    pub left_out: Vec<(String, &'static str)>,
    /// The paths that the user has changed too.
    pub conflicts: Vec<String>,
}

impl Locked<'_> {
    pub(super) fn changes(&self) -> Result<Changes> {
        let scan = scan(&self.state.copy, self.state.limit, Unreadable::Fail)?;
        let left_out = scan.hidden.into_iter().map(|path| (path, HIDDEN)).collect();
        let mut changes = Changes { left_out, ..Changes::default() };

        let mut allowed = Vec::new();
        for change in self.differences(&scan.files, &mut changes)? {
            match self.objection(&change)? {
                Some(why) => changes.left_out.push((change.path, why)),
                None => allowed.push(change),
            }
        }
        let deleted = allowed.iter().filter(|change| change.after.is_none());
        let deleted: BTreeSet<_> = deleted.map(|change| change.path.as_str()).collect();
        for change in &allowed {
            let theirs = Found::at(&self.state.original.dir, &change.path).at(&change.path)?;
            let is_ready = match theirs {
                _ if theirs.is(change.after.as_ref()) => continue,
                Found::Folder | Found::Blocked if change.after.is_none() => continue,
                Found::Folder if change.before.is_none() => {
                    self.is_emptied(&change.path, &deleted).at(&change.path)?
                }
                Found::Blocked => beneath::ancestors(&change.path).any(|it| deleted.contains(it)),
                _ => theirs.is(change.before.as_ref()),
            };
            match is_ready {
                true => changes.ready.push(change.clone()),
                false => changes.conflicts.push(change.path.clone()),
            }
        }
        changes.left_out.sort_unstable();
        changes.left_out.dedup();
        Ok(changes)
    }

    fn differences(&self, files: &[Item], changes: &mut Changes) -> Result<Vec<Change>> {
        let mut found = Vec::new();
        let mut bases = self.manifest.files.iter().peekable();
        let mut deleted = Vec::new();
        for Item { path, stamp, .. } in files {
            deleted.extend(std::iter::from_fn(|| bases.next_if(|(known, _)| *known < path)));
            let base = bases.next_if(|(known, _)| *known == path).map(|(_, base)| base);
            if base.is_some_and(|base| base.copy == Some(*stamp)) {
                continue;
            }
            let before = base.map(|base| base.content.clone());
            match Found::at(&self.state.copy.dir, path).at(path)? {
                Found::Content(own) if Some(&own) == before.as_ref() => {}
                Found::Content(own) => {
                    found.push(Change { path: path.clone(), before, after: Some(own) });
                }
                _ => changes.left_out.push((path.clone(), "not a regular file")),
            }
            if found.len() > MAX_CHANGES {
                break;
            }
        }
        found.extend(deleted.into_iter().chain(bases).map(|(path, base)| Change {
            path: path.clone(),
            before: Some(base.content.clone()),
            after: None,
        }));
        if found.len() > MAX_CHANGES {
            return refuse(format_args!(
                "more than {MAX_CHANGES} files have changed; remove build output, or discard some"
            ));
        }
        found.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    fn objection(&self, change: &Change) -> Result<Option<&'static str>> {
        let path = &change.path;
        // A rule can tell a file from a folder, and the two trees may differ in that.
        for tree in [&self.state.original, &self.state.copy] {
            match tree.resolve(path, Links::None) {
                Err(Refusal::Hidden) => return Ok(Some(HIDDEN)),
                Err(refusal) => return Err(refusal.about(path)),
                Ok(_) => {}
            }
        }
        if is_in_git(path) {
            return Ok(Some(HIDDEN));
        }
        let is_link = change.after.as_ref().is_some_and(|after| after.kind == Kind::Link);
        let leaves = is_link && !self.stays_inside(path).at(path)?;
        Ok(leaves.then_some("a link that may lead out of the folder, or to what is off limits"))
    }

    fn stays_inside(&self, link: &str) -> io::Result<bool> {
        // A `..` after a name goes wherever that name leads, which a later change could alter.
        let target = self.state.copy.dir.read_link_contents(link)?;
        let named = target.components().filter(|part| *part != Component::CurDir);
        let mut rest = named.skip_while(|part| *part == Component::ParentDir);
        let end = self.state.copy.resolve(link, Links::All);
        Ok(rest.all(|part| matches!(part, Component::Normal(_)))
            && end.is_ok_and(|end| !is_in_git(&end.path)))
    }

    /// Whether the original's folder holds no file but those that are deleted.
    fn is_emptied(&self, folder: &str, deleted: &BTreeSet<&str>) -> io::Result<bool> {
        for entry in beneath::open_dir(&self.state.original.dir, folder)?.entries()? {
            let entry = entry?;
            let path = beneath::join(folder, &entry.file_name().to_string_lossy());
            let is_known = self.manifest.folders.contains(&path);
            if !(deleted.contains(&*path) || is_known && self.is_emptied(&path, deleted)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
