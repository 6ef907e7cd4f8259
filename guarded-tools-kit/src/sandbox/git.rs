//! A `.git` with the history and the index, and without hooks, remotes or credentials.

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

/// The parts to mount, by their names in `.git`. Git replaces them, so each command asks anew.
pub(super) fn parts(root: &Path) -> io::Result<Vec<(OsString, PathBuf)>> {
    let (own, shared) = git_dirs(root);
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

pub(super) fn config(root: &Path) -> io::Result<String> {
    let bytes = fs::read(git_dirs(root).1.join("config"))?;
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
