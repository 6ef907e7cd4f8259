//! Judging the folders that the host lists as read-only.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::fs::DirEntry;

use super::git;
use crate::files::error::At;
use crate::files::tree::{Tree, beneath, git_top};

#[derive(Default)]
pub(super) struct Listed {
    /// From outside the project.
    pub outside: Vec<PathBuf>,
    /// By their paths in the project.
    pub inside: Vec<String>,
    /// Git folders that one of the others would show whole, at the paths that a command sees.
    pub git_outside: Vec<PathBuf>,
    pub git_inside: Vec<PathBuf>,
}

impl Listed {
    pub fn new(original: &Tree, folders: Vec<PathBuf>) -> io::Result<Self> {
        let (root, mut listed) = (&original.hidden.root, Self::default());
        for folder in &folders {
            match in_project(original, folder).on_host("let the sandbox read", folder)? {
                Some(path) => listed.inside.push(path),
                None => listed.outside.push(folder.clone()),
            }
        }

        let tops = folders.iter().map(|folder| root.join(folder));
        let known = git::folders_of(tops.chain(root.ancestors().map(Path::to_owned)));
        let known_in = |folder: &Path| -> Vec<PathBuf> {
            let Ok(real) = folder.canonicalize() else { return Vec::new() };
            known
                .iter()
                .filter_map(|git| Some(folder.join(git.strip_prefix(&real).ok()?)))
                .collect()
        };
        // Every command sees `/usr`, and containers often keep a repository there.
        let outside = listed.outside.iter().map(PathBuf::as_path).chain([Path::new("/usr")]);
        listed.git_outside =
            outside.flat_map(known_in).filter(|git| !git.starts_with(root)).collect();
        let inside = listed.inside.iter().filter(|path| *path != ".git");
        listed.git_inside = inside.flat_map(|path| known_in(&root.join(path))).collect();
        Ok(listed)
    }
}

/// The folder's path in the project, if it lies there.
fn in_project(original: &Tree, folder: &Path) -> io::Result<Option<String>> {
    let root = &original.hidden.root;
    let invalid = |text: &str| Err(io::Error::new(ErrorKind::InvalidInput, text));
    let real = match root.join(folder).canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound && folder.ends_with(".git") => {
            let text = format!("it does not exist; {}", advice_on_git(root));
            return Err(io::Error::new(ErrorKind::NotFound, text));
        }
        real => real?,
    };
    match real.strip_prefix(root).ok().and_then(Path::to_str) {
        Some(path) if !original.hides(path) && !hides_all_in(original, path) => {
            invalid("it is not hidden, so the draft has it already")
        }
        Some(".git") => Ok(Some(".git".to_owned())),
        _ if real.ancestors().any(git::is_folder) => invalid(&format!(
            "it belongs to git, and may hold a remote's credentials; {}",
            advice_on_git(root)
        )),
        Some(_) if !real.is_dir() => invalid("it is not a folder"),
        Some(path) => Ok(Some(path.to_owned())),
        None if folder.is_relative() => {
            invalid("it leads out of the project; give its absolute path")
        }
        // Under another name, the draft would not cover the original.
        None if root.starts_with(&real) && real != folder => {
            invalid("it holds the project; give its path without links")
        }
        None => Ok(None),
    }
}

/// A rule such as `node_modules/*` leaves the folder itself visible, but empty.
fn hides_all_in(original: &Tree, folder: &str) -> bool {
    let is_hidden = |entry: io::Result<DirEntry>| {
        entry.is_ok_and(|it| {
            original.hides(&beneath::join(folder, &it.file_name().to_string_lossy()))
        })
    };
    !folder.is_empty() && original.dir.read_dir(folder).is_ok_and(|mut it| it.all(is_hidden))
}

fn advice_on_git(root: &Path) -> String {
    match git_top(root) {
        None => "leave it out, since the project is in no git repository".to_owned(),
        Some(top) if top != root => format!(
            "to use git, open the draft at the repository's top, {}, and give `.git`",
            top.display()
        ),
        Some(_) if root.join(".git").is_symlink() => {
            "to use git, replace the link `.git` with a file that says `gitdir: PATH`".to_owned()
        }
        Some(_) => "give `.git`, which shows the project's history and no remote".to_owned(),
    }
}
