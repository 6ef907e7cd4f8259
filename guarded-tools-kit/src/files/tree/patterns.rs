//! The usual secrets, and what the host hides and shows.

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git::compile;

/// In lower case, as a path is when it is compared with them.
const SECRETS: &str = "\
.git .hg .svn .jj .env .env[._-]* *.env !.env[._-]example !.env[._-]sample !.env[._-]template .envrc \
.dev.vars .ssh .gnupg .aws .azure .kube .netrc _netrc .npmrc .pypirc .pgpass .htpasswd \
.git-credentials .vault-token credentials.json credentials.toml **/.cargo/credentials \
**/.docker/config.json id_rsa* id_dsa* id_ecdsa* id_ed25519* !id_*.pub *.pem *.key *.p8 *.p12 *.pfx \
*.ppk *.jks *.keystore *.kdbx *.tfstate *.tfstate.*";
/// A secret's name with one of these endings is a copy of it.
const BACKUPS: [&str; 6] = ["~", ".bak", ".backup", ".old", ".orig", ".save"];

static SECRET: LazyLock<Gitignore> = LazyLock::new(|| compile(&SECRETS.replace(' ', "\n")));

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Hide(String),
    Show(String),
}

#[derive(Clone, Debug)]
pub(super) struct Patterns {
    all: Gitignore,
    /// Without the patterns that show a secret only through a wildcard, as `dist/**` does.
    of_secrets: Gitignore,
}

impl Patterns {
    /// `roots` are the folder's absolute paths, with which a pattern may start.
    pub fn new(patterns: &[Pattern], roots: [&Path; 2]) -> io::Result<Self> {
        let (mut all, mut of_secrets) = (Vec::new(), Vec::new());
        for pattern in patterns {
            let (Pattern::Hide(text) | Pattern::Show(text)) = pattern;
            for glob in globs(text, roots)? {
                let (line, covers_secrets) = match pattern {
                    Pattern::Hide(_) if glob.starts_with(['!', '#']) => (format!("\\{glob}"), true),
                    Pattern::Hide(_) => (glob, true),
                    Pattern::Show(_) => {
                        (format!("!{glob}"), is_secret(glob.trim_matches('/'), true))
                    }
                };
                of_secrets.extend(covers_secrets.then(|| line.clone()));
                all.push(line);
            }
        }
        Ok(Self { all: build(&all)?, of_secrets: build(&of_secrets)? })
    }

    /// `None` leaves the path to git's rules.
    pub fn hides(&self, path: &str, is_dir: bool) -> Option<bool> {
        if is_secret(path, is_dir) && !self.of_secrets.matched(path, is_dir).is_whitelist() {
            return Some(true);
        }
        match self.all.matched(path, is_dir) {
            Match::None => None,
            verdict => Some(verdict.is_ignore()),
        }
    }
}

fn is_secret(path: &str, is_dir: bool) -> bool {
    let path = path.to_lowercase();
    let copied = BACKUPS.iter().find_map(|ending| path.strip_suffix(ending));
    copied.into_iter().chain([&*path]).any(|path| SECRET.matched(path, is_dir).is_ignore())
}

/// What a pattern means in `.gitignore`, where a path with `.` or the folder's own matches nothing.
fn globs(pattern: &str, roots: [&Path; 2]) -> io::Result<Vec<String>> {
    let unusable = || {
        let why = format!(
            "the pattern {pattern:?} matches nothing inside the folder; write it like `logs/*.txt`"
        );
        io::Error::new(io::ErrorKind::InvalidInput, why)
    };
    let inside =
        roots.iter().filter_map(|root| pattern.strip_prefix(root.to_str()?.trim_end_matches('/')));
    let readings = [pattern].into_iter().chain(inside.filter(|rest| rest.starts_with('/')));
    readings
        .map(|path| {
            let names = Vec::from_iter(path.split('/').filter(|name| !matches!(*name, "" | ".")));
            if names.is_empty() || names.contains(&"..") || path.contains('\n') {
                return Err(unusable());
            }
            let start = if path.starts_with('/') || path.starts_with("./") { "/" } else { "" };
            let end = if path.ends_with('/') { "/" } else { "" };
            Ok([start, &names.join("/"), end].concat())
        })
        .collect()
}

fn build(lines: &[String]) -> io::Result<Gitignore> {
    let invalid = |error| io::Error::new(io::ErrorKind::InvalidInput, error);
    let mut builder = GitignoreBuilder::new(".");
    builder.case_insensitive(true).map_err(invalid)?.allow_unclosed_class(false);
    for line in lines {
        builder.add_line(None, line).map_err(invalid)?;
    }
    builder.build().map_err(invalid)
}
