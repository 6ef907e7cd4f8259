//! All that a model may see of a tree, within a draft's limits.

use std::io::ErrorKind;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use cap_std::fs::FileType;

use crate::files::error::{At, Result, refuse};
use crate::files::tree::platform::Stamp;
use crate::files::tree::{Entry, Links, Seen, Tree, Unreadable};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub files: usize,
    pub bytes: u64,
}

impl Default for Size {
    fn default() -> Self {
        Self { files: 100_000, bytes: 2 << 30 }
    }
}

pub(super) struct Item {
    pub path: String,
    pub kind: FileType,
    pub stamp: Stamp,
    pub modified: Option<SystemTime>,
}

/// Each list is sorted by path.
#[derive(Default)]
pub(super) struct Scan {
    pub files: Vec<Item>,
    pub folders: Vec<String>,
    /// Without empty folders, which is what a sandbox's mounts leave behind.
    pub hidden: Vec<String>,
}

pub(super) fn scan(tree: &Tree, limit: Size, unreadable: Unreadable) -> Result<Scan> {
    let (files, bytes) = (AtomicUsize::new(0), AtomicU64::new(0));
    let top = tree.locate("", Links::None)?;
    let parts = tree.walk(&top, unreadable, Scan::default, |scan, entry| {
        let path = entry.path.to_owned();
        if entry.seen == Seen::Hidden {
            scan.hidden.extend((!is_empty_folder(entry)).then_some(path));
            return Ok(());
        }
        if files.fetch_add(1, Relaxed) >= limit.files {
            return too_large(limit.files as u64, "files");
        }
        if entry.kind.is_dir() {
            scan.folders.push(path);
            return Ok(());
        }
        let metadata = match entry.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            metadata => metadata.at(&path)?,
        };
        if bytes.fetch_add(metadata.len(), Relaxed).saturating_add(metadata.len()) > limit.bytes {
            return too_large(limit.bytes, "bytes");
        }
        let (stamp, modified) =
            (Stamp::of(&metadata), metadata.modified().ok().map(|it| it.into_std()));
        scan.files.push(Item { path, kind: metadata.file_type(), stamp, modified });
        Ok(())
    })?;

    let mut whole = Scan::default();
    for part in parts {
        whole.files.extend(part.files);
        whole.folders.extend(part.folders);
        whole.hidden.extend(part.hidden);
    }
    whole.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    whole.folders.sort_unstable();
    whole.hidden.sort_unstable();
    Ok(whole)
}

fn is_empty_folder(entry: &Entry) -> bool {
    entry.kind.is_dir() && entry.dir.read_dir(entry.name()).is_ok_and(|mut it| it.next().is_none())
}

fn too_large(limit: u64, unit: &str) -> Result<()> {
    refuse(format_args!(
        "the folder has more than {limit} {unit} that are not ignored, which is too much for a draft"
    ))
}
