//! Which paths a model may not see: the host's patterns, then the secrets, then git's rules.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::{fs, iter};

use cap_std::fs::Dir;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::beneath;

/// How the folder starts that holds new and old files while changes are applied.
pub(crate) const STAGING: &str = ".guarded-tools-";

/// In lower case, as a path is when it is compared with them.
const SECRETS: &str = "\
.git\n.hg\n.svn\n.jj\n.env\n.env.*\n*.env\n!.env.example\n!.env.sample\n!.env.template\n.envrc\n\
.dev.vars\n.ssh\n.gnupg\n.aws\n.azure\n.kube\n.netrc\n_netrc\n.npmrc\n.pypirc\n.pgpass\n.htpasswd\n\
.git-credentials\n.vault-token\ncredentials.json\ncredentials.toml\n**/.cargo/credentials\n\
**/.docker/config.json\nid_rsa\nid_dsa\nid_ecdsa\nid_ecdsa_sk\nid_ed25519\nid_ed25519_sk\n*.pem\n\
*.key\n*.p8\n*.p12\n*.pfx\n*.ppk\n*.jks\n*.keystore\n*.kdbx\n*.tfstate\n*.tfstate.backup\n";

static SECRET: LazyLock<Gitignore> = LazyLock::new(|| compile(SECRETS));

/// The rules of one folder. A draft shares its original's, so that a model cannot change them.
#[derive(Debug)]
pub(crate) struct Hidden {
    /// Where the folder is on the host, with no link in the path.
    pub root: PathBuf,
    original: Dir,
    host: Gitignore,
    outer: Scope,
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
    above: Scope,
}

impl Hidden {
    pub fn new(root: PathBuf, original: Dir, patterns: &[String]) -> io::Result<Self> {
        let invalid = |error| io::Error::new(io::ErrorKind::InvalidInput, error);
        let mut host = GitignoreBuilder::new(".");
        host.case_insensitive(true).map_err(invalid)?.allow_unclosed_class(false);
        for pattern in patterns {
            host.add_line(None, pattern).map_err(invalid)?;
        }
        let (host, outer) = (host.build().map_err(invalid)?, outer(&root));
        Ok(Self { root, original, host, outer, compiled: Mutex::default() })
    }

    pub fn top(&self) -> io::Result<Scope> {
        self.enter(&self.outer, "")
    }

    /// The scope of `folder`, given that of the folder above it.
    pub fn enter(&self, above: &Scope, folder: &str) -> io::Result<Scope> {
        let path = beneath::join(folder, ".gitignore");
        if !self.original.symlink_metadata(&path).is_ok_and(|found| found.is_file()) {
            return Ok(above.clone());
        }
        let mut bytes = Vec::new();
        beneath::open_file(&self.original, &path)?.0.read_to_end(&mut bytes)?;
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if compiled.len() >= 1024 {
            compiled.clear();
        }
        let rules = compiled.entry(String::from_utf8_lossy(&bytes).into_owned());
        let rules = rules.or_insert_with_key(|text| Arc::new(compile(text))).clone();
        Ok(above.with(rules, path.len() - ".gitignore".len(), String::new()))
    }

    /// Judges the last name of `path`. `scope` is that of the folder that holds it.
    pub fn hides(&self, scope: &Scope, path: &str, is_dir: bool) -> bool {
        let lower = path.to_lowercase();
        if beneath::split(&lower).1.starts_with(STAGING) {
            return true;
        }
        match self.host.matched(path, is_dir) {
            Match::None => {
                SECRET.matched(&lower, is_dir).is_ignore() || scope.ignores(path, is_dir)
            }
            verdict => verdict.is_ignore(),
        }
    }
}

impl Scope {
    fn with(&self, rules: Arc<Gitignore>, skip: usize, prefix: String) -> Self {
        Self(Some(Arc::new(Level { rules, skip, prefix, above: self.clone() })))
    }

    fn ignores(&self, path: &str, is_dir: bool) -> bool {
        let levels = iter::successors(self.0.as_deref(), |level| level.above.0.as_deref());
        let mut verdicts = levels.map(|level| match level.prefix.as_str() {
            "" => level.rules.matched(&path[level.skip..], is_dir),
            prefix => level.rules.matched([prefix, path].concat(), is_dir),
        });
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// The rules from outside the folder: the user's, the repository's, and those of the folders
/// between the repository's top and this one.
fn outer(root: &Path) -> Scope {
    let Some(top) = root.ancestors().find(|folder| folder.join(".git").exists()) else {
        return Scope::default();
    };
    let mut files = Vec::from_iter(gitconfig_excludes_path().map(|file| (file, top)));
    files.push((git_dirs(top).1.join("info/exclude"), top));
    let between: Vec<_> = root.ancestors().skip(1).take_while(|it| it.starts_with(top)).collect();
    files.extend(between.into_iter().rev().map(|folder| (folder.join(".gitignore"), folder)));

    files.into_iter().fold(Scope::default(), |scope, (file, base)| {
        let Ok(bytes) = fs::read(file) else { return scope };
        let names = root.strip_prefix(base).into_iter().flatten();
        let prefix: String = names.map(|name| format!("{}/", name.display())).collect();
        scope.with(Arc::new(compile(&String::from_utf8_lossy(&bytes))), 0, prefix)
    })
}

/// A checkout's own git folder, and the one that it shares. They differ in a worktree.
pub(crate) fn git_dirs(top: &Path) -> (PathBuf, PathBuf) {
    let own = match fs::read_to_string(top.join(".git")) {
        Ok(text) => top.join(text.trim_start_matches("gitdir:").trim()),
        Err(_) => top.join(".git"),
    };
    let shared = fs::read_to_string(own.join("commondir")).map(|text| own.join(text.trim()));
    (own.clone(), shared.unwrap_or(own))
}

/// Git passes over a line that it cannot read. Rules too large to compile hide everything.
fn compile(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in text.trim_start_matches('\u{feff}').lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| compile("*"))
}

/// Whether any file system could take a name in `path` for `.git`.
pub(crate) fn is_in_git(path: &str) -> bool {
    path.split(['/', '\\']).any(|name| {
        // HFS+ skips these characters. Windows skips last dots and spaces, and has short names.
        let is_skipped = |c: &char| {
            matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}')
        };
        let name: String = name.chars().take_while(|c| *c != ':').filter(|c| !is_skipped(c)).collect();
        let name = name.trim_end_matches(['.', ' ']);
        name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
    })
}
