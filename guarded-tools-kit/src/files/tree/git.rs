//! Where git keeps its folders and its ignore rules, and how it reads those.

use std::path::{Path, PathBuf};
use std::{env, fs};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// The top of the checkout that holds `folder`.
pub(crate) fn git_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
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

/// The files of rules that hold in this checkout alone, weakest first.
pub(super) fn exclude_files(top: &Path) -> Vec<PathBuf> {
    let shared = git_dirs(top).1;
    let config = fs::read(shared.join("config")).unwrap_or_default();
    let setting = |line: &str| {
        let (key, value) = line.split_once('=')?;
        let value = value.trim().trim_matches('"');
        let in_home = value.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
        let is_wanted = key.trim().eq_ignore_ascii_case("excludesfile");
        is_wanted.then(|| in_home.unwrap_or_else(|| top.join(value)))
    };
    let mut files = Vec::from_iter(String::from_utf8_lossy(&config).lines().filter_map(setting));
    files.push(shared.join("info/exclude"));
    files
}

/// Git passes over a line that it cannot read. Rules too large to compile hide everything.
pub(super) fn compile(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in text.trim_start_matches('\u{feff}').lines() {
        // Git takes braces as they are. A rule that was meant as `*.{a,b}` hides those files too.
        if line.contains('{') && !line.starts_with('!') {
            let _ = builder.add_line(None, line);
        }
        let literal = line.replace(r"\{", "{").replace(r"\}", "}");
        let _ = builder.add_line(None, &literal.replace('{', r"\{").replace('}', r"\}"));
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
