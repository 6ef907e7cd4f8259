//! Changing the original in steps that can be undone from any point.
//!
//! For change number `n`, the staging folder holds `n.new` until it is in place, and `n.old` from
//! the moment before the old file is replaced.

use std::io::{self, ErrorKind};

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;

use super::content::Found;
use super::manifest::{Change, Manifest};
use crate::files::error::{At, Result};
use crate::files::tree::{beneath, platform};

pub(super) fn new_name(number: usize) -> String {
    format!("{number}.new")
}

fn old_name(number: usize) -> String {
    format!("{number}.old")
}

pub(super) fn perform(top: &Dir, staging: &Dir, number: usize, change: &Change) -> io::Result<()> {
    let ((folder, name), old) = (beneath::split(&change.path), old_name(number));
    let dir = beneath::make_dir(top, folder)?;
    let changed = || Err(io::Error::other("the user has just changed it"));
    match (beneath::stat(&dir, name)?, &change.before) {
        (None, None) => {}
        (Some(found), None) if found.is_dir() => remove_empty(&dir, name)?,
        (Some(found), Some(before)) if !found.is_dir() => {
            // With a second link, the name is never without a file.
            if change.after.is_none()
                || !found.is_file()
                || dir.hard_link(name, staging, &old).is_err()
            {
                dir.rename(name, staging, &old)?;
            }
            if !Found::named(staging, &old)?.is(Some(before)) {
                return changed();
            }
        }
        _ => return changed(),
    }
    if change.after.is_some() {
        staging.rename(new_name(number), &dir, name)?;
    }
    platform::sync(&dir)
}

/// Fails at a file, so nothing is lost.
fn remove_empty(dir: &Dir, name: &str) -> io::Result<()> {
    let inner = dir.open_dir_nofollow(name)?;
    for entry in inner.entries()? {
        remove_empty(&inner, &entry?.file_name().to_string_lossy())?;
    }
    dir.remove_dir(name)
}

/// Puts back what `manifest.applying` has replaced. A file that the user has changed since stays.
pub(super) fn undo(top: &Dir, staging: &str, manifest: &Manifest) -> Result<()> {
    let staging = match top.open_dir_nofollow(staging) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened.at(staging)?,
    };
    for (number, change) in manifest.applying.iter().enumerate().rev() {
        restore(top, &staging, number, change).at(&change.path)?;
        prune(top, &change.path, |folder| !manifest.folders.contains(folder));
    }
    Ok(())
}

fn restore(top: &Dir, staging: &Dir, number: usize, change: &Change) -> io::Result<()> {
    let ((folder, name), old) = (beneath::split(&change.path), old_name(number));
    let has_old = beneath::stat(staging, &old)?.is_some();
    let is_placed = change.after.is_some() && beneath::stat(staging, new_name(number))?.is_none();
    if !has_old && !is_placed {
        return Ok(());
    }
    let found = Found::at(top, &change.path)?;
    let is_ours = is_placed && found.is(change.after.as_ref());
    if has_old && (is_ours || found == Found::Nothing) {
        staging.rename(&old, &beneath::make_dir(top, folder)?, name)
    } else if is_ours && change.before.is_none() {
        beneath::open_dir(top, folder)?.remove_file_or_symlink(name)
    } else {
        Ok(())
    }
}

/// Removes the folders above `path` that are empty and may go.
pub(super) fn prune(top: &Dir, path: &str, may_go: impl Fn(&str) -> bool) {
    for (above, name) in beneath::ancestors(path).take_while(|it| may_go(it)).map(beneath::split) {
        let _ = beneath::open_dir(top, above).and_then(|dir| dir.remove_dir(name));
    }
}
