//! A folder to work on, with a secret beside it.

#![allow(dead_code, reason = "each test program uses a part")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use guarded_tools::ToolError;
use guarded_tools_kit::files::{Draft, Folder};
use tempfile::TempDir;

pub const SECRET: &str = "swordfish";

pub struct Project {
    pub around: PathBuf,
    _temporary: TempDir,
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let temporary = TempDir::new().unwrap();
        let project =
            Self { around: temporary.path().canonicalize().unwrap(), _temporary: temporary };
        fs::create_dir(project.at("")).unwrap();
        put(&project.around.join("project-keys/key"), SECRET);
        files.iter().for_each(|(path, text)| project.put(path, text));
        project
    }

    pub fn at(&self, path: &str) -> PathBuf {
        self.around.join("project").join(path)
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        put(&self.at(path), content);
    }

    pub fn text(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    pub fn folder(&self) -> Folder {
        Folder::open(self.at("")).unwrap()
    }

    pub fn draft(&self) -> Draft {
        Draft::open(self.at(""), self.around.join("state")).unwrap()
    }

    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        snapshot(&self.at(""))
    }

    /// Asserts that `result` is an error with this advice, and without a path of the host.
    #[track_caller]
    pub fn refused<T: std::fmt::Debug>(&self, result: Result<T, ToolError>, advice: &str) {
        let text = result.unwrap_err().to_string();
        assert!(text.contains(advice), "no {advice:?} in: {text}");
        assert!(!text.contains(self.around.to_str().unwrap()), "{text}");
    }
}

pub fn put(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Each file, link and folder, by its path in `top`.
pub fn snapshot(top: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut all, mut folders) = (BTreeMap::new(), vec![top.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let content = match fs::read_link(&path) {
                Ok(target) => format!("link to {target:?}").into_bytes(),
                Err(_) if path.is_file() => fs::read(&path).unwrap(),
                Err(_) => b"no file".to_vec(),
            };
            all.insert(path.strip_prefix(top).unwrap().to_owned(), content);
            folders.extend((path.is_dir() && !path.is_symlink()).then_some(path));
        }
    }
    all
}

pub fn apply(draft: &Draft) -> String {
    let preview = draft.original().preview().unwrap();
    draft.original().apply(&preview).unwrap();
    preview
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
