//! Which paths a model may not see: the secrets and the host's patterns, then git's rules.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, iter};

use cap_std::fs::Dir;
use ignore::gitignore::Gitignore;

use super::beneath;
use super::git::{RulesFile, compile, exclude_files, git_top};
use super::patterns::Patterns;

/// How the folder starts that holds new and old files while changes are applied.
pub(crate) const STAGING: &str = ".guarded-tools-";
pub(crate) const IGNORE_FILE: &str = ".gitignore";

/// The rules of one folder. A draft shares its original's, so that a model cannot change them.
#[derive(Debug)]
pub(crate) struct Hidden {
    /// Where the folder is on the host, with no link in the path.
    pub root: PathBuf,
    original: Dir,
    /// Ignore files that are read from this folder, and not from the original.
    replaced: Option<(Dir, BTreeSet<String>)>,
    host: Patterns,
    /// The files of rules from outside the folder, each with the folder's path from where it holds.
    outer: Vec<(RulesFile, String)>,
    /// By their text. The files are read each time, since the user may change them.
    compiled: Mutex<HashMap<String, Arc<Gitignore>>>,
}

/// The ignore files that hold in a folder, nearest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope(Option<Arc<Level>>);

#[derive(Debug)]
struct Level {
    rules: Arc<Gitignore>,
    /// A path becomes relative to the ignore file by losing `skip` bytes, or gaining `prefix`.
    skip: usize,
    prefix: String,
    /// As in [`RulesFile`].
    is_certain: bool,
    above: Scope,
}

impl Hidden {
    pub(super) fn new(root: PathBuf, original: Dir, host: Patterns) -> Self {
        let outer = outer(&root);
        Self { root, original, replaced: None, host, outer, compiled: Mutex::default() }
    }

    /// The rules as they will be once these ignore files are as in `copy`.
    pub fn with_files_of(&self, copy: &Dir, files: BTreeSet<String>) -> io::Result<Self> {
        Ok(Self {
            root: self.root.clone(),
            original: self.original.try_clone()?,
            replaced: Some((copy.try_clone()?, files)),
            host: self.host.clone(),
            outer: self.outer.clone(),
            compiled: Mutex::default(),
        })
    }

    /// Differs after any change to the ignore files of these folders, or to those from outside.
    #[cfg(all(feature = "sandbox", target_os = "linux"))]
    pub fn stamps<'a>(
        &self,
        folders: impl Iterator<Item = &'a str>,
    ) -> Vec<super::platform::Stamp> {
        use rustix::fs::{Access, AtFlags, accessat};

        let paths = folders.map(|folder| beneath::join(folder, IGNORE_FILE));
        // Most folders have none, which one plain call tells more cheaply than a confined one.
        let exists = |path: &String| {
            accessat(&self.original, path, Access::EXISTS, AtFlags::empty()).is_ok()
        };
        let found = paths.filter(exists);
        let found = found.flat_map(|path| self.original.symlink_metadata(path));
        let outer = self.outer.iter().flat_map(|(file, _)| fs::metadata(&file.path));
        let found = found.chain(outer.map(cap_std::fs::Metadata::from_just_metadata));
        found.map(|metadata| super::platform::Stamp::of(&metadata)).collect()
    }

    pub fn top(&self) -> io::Result<Scope> {
        let outer = self.outer.iter().fold(Scope::default(), |scope, (file, prefix)| {
            let Ok(bytes) = fs::read(&file.path) else { return scope };
            scope.with(self.compile(&bytes), 0, prefix.clone(), file.is_certain)
        });
        self.enter(&outer, "")
    }

    /// The scope of `folder`, given that of the folder above it.
    pub fn enter(&self, above: &Scope, folder: &str) -> io::Result<Scope> {
        let (mut scope, path) = (above.clone(), beneath::join(folder, IGNORE_FILE));
        let mut add = |bytes: &[u8], is_certain| {
            let skip = path.len() - IGNORE_FILE.len();
            scope = scope.with(self.compile(bytes), skip, String::new(), is_certain);
        };
        if !folder.is_empty() && self.original.exists(beneath::join(folder, ".git")) {
            for file in exclude_files(&self.root.join(folder)) {
                fs::read(file.path).iter().for_each(|bytes| add(bytes, file.is_certain));
            }
        }
        let replaced = self.replaced.as_ref().filter(|(_, files)| files.contains(&path));
        let dir = replaced.map_or(&self.original, |(copy, _)| copy);
        if dir.symlink_metadata(&path).is_ok_and(|found| found.is_file()) {
            let mut bytes = Vec::new();
            beneath::open_file(dir, &path)?.0.read_to_end(&mut bytes)?;
            add(&bytes, true);
        }
        Ok(scope)
    }

    fn compile(&self, bytes: &[u8]) -> Arc<Gitignore> {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if compiled.len() >= 1024 {
            compiled.clear();
        }
        let rules = compiled.entry(String::from_utf8_lossy(bytes).into_owned());
        rules.or_insert_with_key(|text| Arc::new(compile(text))).clone()
    }

    /// Judges the last name of `path`. `scope` is that of the folder that holds it.
    pub fn hides(&self, scope: &Scope, path: &str, is_dir: bool) -> bool {
        beneath::split(path).1.to_lowercase().starts_with(STAGING)
            || self.host.hides(path, is_dir).unwrap_or_else(|| scope.ignores(path, is_dir))
    }
}

impl Scope {
    fn with(&self, rules: Arc<Gitignore>, skip: usize, prefix: String, is_certain: bool) -> Self {
        Self(Some(Arc::new(Level { rules, skip, prefix, is_certain, above: self.clone() })))
    }

    fn ignores(&self, path: &str, is_dir: bool) -> bool {
        let levels = iter::successors(self.0.as_deref(), |level| level.above.0.as_deref());
        let mut verdicts = levels.filter_map(|level| {
            let verdict = match level.prefix.as_str() {
                "" => level.rules.matched(&path[level.skip..], is_dir),
                prefix => level.rules.matched([prefix, path].concat(), is_dir),
            };
            let counts = verdict.is_ignore() || verdict.is_whitelist() && level.is_certain;
            counts.then(|| verdict.is_ignore())
        });
        verdicts.next() == Some(true)
    }
}

/// The rules from outside the folder: the user's, the repository's, and those of the folders
/// between the repository's top and this one.
fn outer(root: &Path) -> Vec<(RulesFile, String)> {
    let Some(top) = git_top(root) else { return Vec::new() };
    let mut files = Vec::from_iter(exclude_files(top).into_iter().map(|file| (file, top)));
    let between: Vec<_> = root.ancestors().skip(1).take_while(|it| it.starts_with(top)).collect();
    let own = |folder: &Path| RulesFile { path: folder.join(IGNORE_FILE), is_certain: true };
    files.extend(between.into_iter().rev().map(|folder| (own(folder), folder)));

    let prefix = |base| {
        let names = root.strip_prefix(base).into_iter().flatten();
        names.map(|name| format!("{}/", name.display())).collect()
    };
    files.into_iter().map(|(file, base)| (file, prefix(base))).collect()
}
