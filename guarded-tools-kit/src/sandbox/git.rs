//! A `.git` with the history and the index, and without hooks, remotes or credentials.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::files::tree::git_dirs;

/// What git needs to read the files as the user's git does.
const KEYS: [&str; 8] = [
    "repositoryformatversion",
    "filemode",
    "ignorecase",
    "symlinks",
    "autocrlf",
    "eol",
    "objectformat",
    "refstorage",
];

/// A bare repository can have any name, so the contents count too.
pub(super) fn is_folder(path: &Path) -> bool {
    path.ends_with(".git") || (path.join("HEAD").is_file() && path.join("objects").is_dir())
}

/// The real paths of the folders that hold these checkouts' remotes. None lies in another.
pub(super) fn folders_of(tops: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let shared = tops.filter_map(|top| git_dirs(&top).1.canonicalize().ok());
    let sorted: BTreeSet<_> = shared.filter(|folder| folder.is_dir()).collect();
    let mut folders = Vec::from_iter(sorted);
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}

/// The parts to mount, by their names in `.git`. Git replaces them, so each command asks anew.
pub(super) fn parts(own: &Path, shared: &Path) -> io::Result<Vec<(OsString, PathBuf)>> {
    let is_own = |name: &str| ["HEAD", "index"].contains(&name) || name.starts_with("sharedindex.");
    let is_shared = |name: &str| {
        ["objects", "refs", "packed-refs", "reftable", "shallow", "info"].contains(&name)
    };
    let mut parts = Vec::new();
    for (folder, is_wanted) in [(own, &is_own as &dyn Fn(&str) -> bool), (shared, &is_shared)] {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_str().is_some_and(is_wanted) {
                parts.push((entry.file_name(), entry.path()));
            }
        }
    }
    Ok(parts)
}

pub(super) fn config(shared: &Path) -> io::Result<String> {
    let bytes = match fs::read(shared.join("config")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        bytes => bytes?,
    };
    let (mut kept, mut is_wanted) = (String::new(), false);
    for line in String::from_utf8_lossy(&bytes).lines().map(|line| line.trim().to_lowercase()) {
        let key = line.split(['=', ' ', '\t']).next().unwrap_or_default();
        if line.starts_with('[') {
            is_wanted = line == "[core]" || line == "[extensions]";
        }
        if is_wanted && (line.starts_with('[') || KEYS.contains(&key)) {
            kept.extend([&line, "\n"]);
        }
    }
    Ok(kept)
}
