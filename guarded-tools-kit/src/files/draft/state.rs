//! The folder in which a draft is kept, and its lock.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{fmt, io};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};

use super::content::{Content, Kind};
use super::journal;
use super::manifest::Manifest;
use super::scan::Size;
use crate::files::error::{At, Result};
use crate::files::tree::{STAGING, Tree, beneath, platform};

/// It also marks the folder as a draft's, whose contents may be replaced.
const LOCK: &str = "draft.lock";
pub(super) const COPY: &str = "copy";

pub(crate) struct State {
    pub original: Tree,
    pub copy: Arc<Tree>,
    pub dir: Dir,
    pub path: PathBuf,
    pub(super) limit: Size,
    manifest: Mutex<Manifest>,
    /// The ignore files as they were before the last command.
    #[cfg(all(feature = "sandbox", target_os = "linux"))]
    pub(super) rules_seen: Mutex<Option<Vec<platform::Stamp>>>,
}

/// While this lives, no other thread or process changes the draft or applies it.
pub(crate) struct Locked<'a> {
    pub(super) state: &'a State,
    pub(super) manifest: MutexGuard<'a, Manifest>,
    /// Holds files until they are whole. It is on the copy's file system.
    pub(super) scratch: Dir,
    file: File,
}

/// The manifest is left out, because it lists every file.
impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State")
            .field("original", &self.original)
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

impl State {
    pub(super) fn open(original: Tree, path: &Path, limit: Size) -> io::Result<Self> {
        let invalid = |text| Err(io::Error::new(io::ErrorKind::InvalidInput, text));
        let path = real(path)?;
        if path.starts_with(&original.hidden.root) || original.hidden.root.starts_with(&path) {
            return invalid("one lies inside the other; keep the draft elsewhere");
        }
        fs::create_dir_all(&path)?;
        let dir = Dir::open_ambient_dir(&path, ambient_authority())?;
        if dir.entries()?.next().is_some() && !dir.exists(LOCK) {
            return invalid("it holds other files; give a new or empty folder");
        }
        dir.open_with(LOCK, OpenOptions::new().append(true).create(true))?;
        platform::make_private(&dir, ".".as_ref())?;
        let copy = Tree { dir: beneath::make_dir(&dir, COPY)?, hidden: original.hidden.clone() };
        Ok(Self {
            original,
            copy: Arc::new(copy),
            dir,
            path,
            limit,
            manifest: Mutex::default(),
            #[cfg(all(feature = "sandbox", target_os = "linux"))]
            rules_seen: Mutex::default(),
        })
    }

    /// Waits for the lock. It then undoes an application that was cut short.
    pub fn lock(&self) -> Result<Locked<'_>> {
        let manifest = self.manifest.lock().unwrap_or_else(|poisoned| {
            self.manifest.clear_poison();
            let mut manifest = poisoned.into_inner();
            *manifest = Manifest::default();
            manifest
        });
        let mut locked = self.lock_file(manifest).at("the draft")?;
        if !locked.manifest.applying.is_empty() {
            journal::undo(&self.original.dir, &self.staging(), &locked.manifest)?;
            locked.manifest.applying.clear();
            locked.save(true)?;
            locked.remove_staging()?;
        }
        Ok(locked)
    }

    fn lock_file<'a>(&'a self, mut manifest: MutexGuard<'a, Manifest>) -> io::Result<Locked<'a>> {
        let file = self.dir.open_with(LOCK, OpenOptions::new().write(true))?.into_std();
        file.lock()?;
        manifest.catch_up(&self.dir)?;
        let folder = self.original.hidden.root.to_string_lossy();
        if manifest.version == 0 {
            manifest.folder = folder.into_owned();
        } else if manifest.folder != folder {
            return Err(io::Error::other("it is a copy of another folder"));
        }
        Ok(Locked {
            state: self,
            manifest,
            scratch: beneath::make_dir(&self.dir, "scratch")?,
            file,
        })
    }

    /// This draft's folder in the original. A rename needs both ends on one file system.
    pub(super) fn staging(&self) -> String {
        let path = Content::of(Kind::File, self.path.as_os_str().as_encoded_bytes());
        format!("{STAGING}{}", &path.sha256[..16])
    }
}

impl Locked<'_> {
    pub(super) fn save(&mut self, durable: bool) -> Result<()> {
        self.manifest.save(&self.state.dir, durable).at("the draft")
    }

    pub(super) fn remove_staging(&self) -> Result<()> {
        let staging = self.state.staging();
        beneath::remove_all(&self.state.original.dir, &staging).at(&staging)
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread has forked holds the file too.
        let _ = self.file.unlock();
    }
}

/// The path without links, though its end may not exist yet.
fn real(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(real(parent)?.join(name)),
        (real, ..) => real,
    }
}
