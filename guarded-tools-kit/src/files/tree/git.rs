//! Where git keeps its folders and its ignore rules, and how it reads those.

use std::collections::HashSet;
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

#[derive(Clone, Debug)]
pub(super) struct RulesFile {
    pub path: PathBuf,
    /// Whether git surely reads it. Only then may its `!` rules overrule another file.
    pub is_certain: bool,
}

/// The files of rules that hold in a checkout besides `.gitignore`, weakest first.
///
/// Git takes one `excludesFile`, chosen by conditions. All candidates are taken, so none is missed.
pub(super) fn exclude_files(top: &Path) -> Vec<RulesFile> {
    let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let in_home = |name| Some(env::home_dir()?.join(name));
    let xdg = variable("XDG_CONFIG_HOME").or_else(|| in_home(".config"));
    let shared = git_dirs(top).1;
    let configs = [
        variable("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into())),
        xdg.as_ref().map(|xdg| xdg.join("git/config")),
        variable("GIT_CONFIG_GLOBAL").or_else(|| in_home(".gitconfig")),
        Some(shared.join("config")),
    ];
    let mut files = Vec::from_iter(xdg.map(|xdg| xdg.join("git/ignore")));
    let mut seen = HashSet::new();
    for config in configs.into_iter().flatten() {
        add_excludes(&config, top, &mut files, &mut seen);
    }
    let candidates = files.into_iter().map(|path| RulesFile { path, is_certain: false });
    candidates.chain([RulesFile { path: shared.join("info/exclude"), is_certain: true }]).collect()
}

fn add_excludes(config: &Path, top: &Path, files: &mut Vec<PathBuf>, seen: &mut HashSet<PathBuf>) {
    // Files may include each other in a circle.
    if !config.canonicalize().is_ok_and(|real| seen.insert(real)) {
        return;
    }
    let bytes = fs::read(config).unwrap_or_default();
    let mut is_include = false;
    for line in String::from_utf8_lossy(&bytes).lines().map(str::trim) {
        if line.starts_with('[') {
            is_include = line.to_ascii_lowercase().starts_with("[include");
        }
        let Some((key, value)) = line.split_once('=') else { continue };
        // A setting may stand on its section's line.
        match &*key.rsplit(']').next().unwrap_or(key).trim().to_ascii_lowercase() {
            "excludesfile" => files.push(top.join(path_value(value))),
            "path" if is_include => {
                add_excludes(&config.with_file_name(path_value(value)), top, files, seen);
            }
            _ => {}
        }
    }
}

/// A setting's value without its quotes and its comment, and with the home folder for `~`.
fn path_value(written: &str) -> PathBuf {
    let (mut value, mut is_quoted, mut chars) = (String::new(), false, written.chars());
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '\\' => value.extend(chars.next()),
            '#' | ';' if !is_quoted => break,
            _ => value.push(c),
        }
    }
    let in_home = value.trim().strip_prefix("~/").and_then(|it| Some(env::home_dir()?.join(it)));
    in_home.unwrap_or_else(|| value.trim().into())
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
