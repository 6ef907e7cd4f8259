//! What differs between systems: modes, links, clones and the marks of a change.

use std::io;
use std::path::Path;

use cap_std::fs::{Dir, File, Metadata, OpenOptions};
#[cfg(unix)]
use cap_std::fs::{MetadataExt, OpenOptionsExt, Permissions, PermissionsExt};
use serde::{Deserialize, Serialize};

/// Differs after any change to a file that is made in a later tick of the file system's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    /// Nanoseconds since 1970. On Unix it is the inode's time, which no program can set.
    pub changed: i64,
    inode: u64,
    len: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode) = {
            let seconds = metadata.ctime().saturating_mul(1_000_000_000);
            (seconds.saturating_add(metadata.ctime_nsec()), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = {
            let since = metadata
                .modified()
                .ok()
                .and_then(|it| it.into_std().duration_since(std::time::UNIX_EPOCH).ok());
            (since.map_or(i64::MAX, |since| since.as_nanos() as i64), 0)
        };
        Self { changed, inode, len: metadata.len() }
    }
}

#[cfg(unix)]
mod imp {
    use super::*;

    pub fn is_executable(metadata: &Metadata) -> bool {
        metadata.mode() & 0o100 != 0
    }

    /// A new file with the usual mode. With a `source`, it is executable if that is, and gives other
    /// users no right that the source denies them.
    pub fn create(dir: &Dir, name: &str, source: Option<&Metadata>) -> io::Result<File> {
        let usual = if source.is_some_and(is_executable) { 0o777 } else { 0o666 };
        let mode = source.map_or(usual, |source| usual & (source.mode() | 0o700));
        dir.open_with(name, OpenOptions::new().write(true).create_new(true).mode(mode))
    }

    /// Takes from other users each right to `folder` that `source` denies them.
    pub fn restrict(folder: &Dir, source: &Metadata) -> io::Result<()> {
        let mode = folder.dir_metadata()?.mode() & 0o7777;
        match mode & (source.mode() | !0o077) {
            same if same == mode => Ok(()),
            mode => folder.set_permissions(".", Permissions::from_mode(mode)),
        }
    }

    /// Gives `file` the mode and the owner of the file that it replaces, and no set-id bit.
    pub fn inherit(file: &File, old: &Metadata, executable: bool) -> io::Result<()> {
        let mode = match (old.mode() & 0o777, executable) {
            (mode, _) if executable == is_executable(old) => mode,
            (mode, true) => mode | 0o100 | (mode & 0o044) >> 2,
            (mode, false) => mode & 0o666,
        };
        // Only root may give a file away. Anyone else keeps it, as with any editor.
        let _ = std::os::unix::fs::fchown(file, Some(old.uid()), Some(old.gid()));
        file.set_permissions(Permissions::from_mode(mode))
    }

    /// Whether `path` still leads to this folder.
    pub fn is_at(dir: &Dir, path: &Path) -> bool {
        let named = std::fs::metadata(path).map(Metadata::from_just_metadata);
        let [held, named] =
            [dir.dir_metadata(), named].map(|it| it.map(|it| (it.dev(), it.ino())).ok());
        held.is_some() && held == named
    }

    pub fn make_private(dir: &Dir, name: &Path) -> io::Result<()> {
        dir.set_permissions(name, Permissions::from_mode(0o700))
    }

    pub fn link(target: &Path, dir: &Dir, name: &str) -> io::Result<()> {
        dir.symlink_contents(target, name)
    }

    /// Makes the folder's entries outlast a loss of power.
    pub fn sync(dir: &Dir) -> io::Result<()> {
        dir.open(".")?.sync_all()
    }
}

#[cfg(not(unix))]
mod imp {
    use super::*;

    pub fn is_executable(_: &Metadata) -> bool {
        false
    }

    pub fn create(dir: &Dir, name: &str, _: Option<&Metadata>) -> io::Result<File> {
        dir.open_with(name, OpenOptions::new().write(true).create_new(true))
    }

    pub fn restrict(_: &Dir, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    pub fn inherit(_: &File, _: &Metadata, _: bool) -> io::Result<()> {
        Ok(())
    }

    /// Windows does not let an open folder be moved.
    pub fn is_at(_: &Dir, _: &Path) -> bool {
        true
    }

    pub fn make_private(_: &Dir, _: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn link(target: &Path, dir: &Dir, name: &str) -> io::Result<()> {
        cap_fs_ext::DirExt::symlink(dir, target, name)
    }

    pub fn sync(_: &Dir) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) use imp::{create, inherit, is_at, is_executable, link, make_private, restrict, sync};

/// Lets `to` share the blocks of `from`, and says whether the file system could.
#[cfg(target_os = "linux")]
pub(crate) fn reflink(from: &File, to: &File) -> bool {
    rustix::fs::ioctl_ficlone(to, from).is_ok()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn reflink(_: &File, _: &File) -> bool {
    false
}
