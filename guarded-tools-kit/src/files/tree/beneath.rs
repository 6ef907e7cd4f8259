//! Opening what lies beneath a handle, through no link.
//!
//! A path here has been judged already. It has `/` between plain names, and is empty for the top.
//! Since no link is followed, one that is made after the judgement leads nowhere.

use std::io::{self, ErrorKind};
use std::path::Path;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// The folder and the name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folders above `path`, nearest first and without the top.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end])
}

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn open_dir(top: &Dir, path: &str) -> io::Result<Dir> {
    names(path).try_fold(top.try_clone()?, |dir, name| enter(&dir, name))
}

/// Makes the folders that are missing.
pub(crate) fn make_dir(top: &Dir, path: &str) -> io::Result<Dir> {
    names(path).try_fold(top.try_clone()?, |dir, name| match enter(&dir, name) {
        Err(error) if error.kind() == ErrorKind::NotFound => match dir.create_dir(name) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ => enter(&dir, name),
        },
        entered => entered,
    })
}

fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !name.is_empty())
}

/// Systems differ in their error for a link, so it is given the one for a file.
fn enter(dir: &Dir, name: &str) -> io::Result<Dir> {
    dir.open_dir_nofollow(name).map_err(|error| match dir.symlink_metadata(name) {
        Ok(found) if !found.is_dir() => ErrorKind::NotADirectory.into(),
        _ => error,
    })
}

/// Opens a regular file. A FIFO in its place is refused, and does not block.
pub(crate) fn open_file(dir: &Dir, name: &str) -> io::Result<(File, Metadata)> {
    let file = dir
        .open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata))
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

/// `None` if nothing has that name.
pub(crate) fn stat(dir: &Dir, name: impl AsRef<Path>) -> io::Result<Option<Metadata>> {
    match dir.symlink_metadata(name) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// Removes whatever has that name, even a folder that a command has made read-only.
pub(crate) fn remove_all(dir: &Dir, name: impl AsRef<Path>) -> io::Result<()> {
    let name = name.as_ref();
    match stat(dir, name)? {
        None => Ok(()),
        Some(found) if !found.is_dir() => dir.remove_file_or_symlink(name),
        Some(_) => dir.remove_dir_all(name).or_else(|_| {
            unlock(dir, name, 256)?;
            dir.remove_dir_all(name)
        }),
    }
}

fn unlock(dir: &Dir, name: &Path, depth: usize) -> io::Result<()> {
    super::platform::make_private(dir, name)?;
    let dir = dir.open_dir_nofollow(name)?;
    for entry in dir.entries()? {
        let entry = entry?;
        if depth > 0 && entry.file_type()?.is_dir() {
            unlock(&dir, entry.file_name().as_ref(), depth - 1)?;
        }
    }
    Ok(())
}
