//! The changes as a human reads them. The same changes always give the same text.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::io::Read;

use sha2::{Digest, Sha256};
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

use super::changes::Changes;
use super::content::{Content, Kind, hex};
use super::manifest::Change;
use super::side_effects::{stranded, unignored};
use super::state::State;
use crate::files::error::{At, Result, count, refuse, shown};
use crate::files::tree::{Tree, beneath};

const MAX_DIFF_BYTES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_NAMES: usize = 20;

enum Body {
    /// The name says it all.
    None,
    Target(String),
    Binary,
    TooLong,
    Diff {
        /// `None` if other diffs have taken the room.
        text: Option<String>,
        added: usize,
        removed: usize,
    },
}

pub(super) fn render(state: &State, changes: &Changes) -> Result<String> {
    let mut text = match changes.ready.len() {
        0 => "The draft has no changes to apply.\n".to_owned(),
        files => format!("Apply the changes to {}:\n", count(files, "file")),
    };
    let (mut diffs, mut unshown, stranded) = (String::new(), 0, stranded(state, changes));
    for (change, body) in changes.ready.iter().zip(bodies(state, &changes.ready)?) {
        let path = shown(&change.path);
        let mut notes = Vec::from_iter(kind_note(change).map(str::to_owned));
        if let Some(place) = stranded.get(&*change.path) {
            notes.push(format!("its copy at {} is NOT APPLIED", shown(place)));
        }
        let bytes = || format!("{} bytes", change.after.as_ref().map_or(0, |after| after.len));
        match body {
            Body::None => {}
            Body::Target(target) => notes.push(format!("to {}", shown(&target))),
            Body::Binary => notes.extend(["binary".to_owned(), bytes()]),
            Body::TooLong => {
                notes.extend([bytes(), "NOT SHOWN".to_owned()]);
                unshown += 1;
            }
            Body::Diff { text, added, removed } => {
                notes.push(format!("+{added} -{removed}"));
                if let Some(text) = text {
                    let _ = write!(diffs, "\n=== {path}\n{text}");
                } else {
                    notes.push("NOT SHOWN".to_owned());
                    unshown += 1;
                }
            }
        }
        let verb = match (&change.before, &change.after) {
            (None, _) => "new    ",
            (_, None) => "deleted",
            _ => "changed",
        };
        let notes =
            if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
        let _ = writeln!(text, "  {verb} {path}{notes}");
    }
    if unshown > 0 {
        let _ = writeln!(text, "The diff is too long to show for {}.", count(unshown, "file"));
    }
    let folders = unignored(state, changes)?;
    if !folders.is_empty() {
        text.push_str(
            "Files in these folders will no longer be ignored, so the model can read them:\n",
        );
        text.push_str(&some(folders.iter().map(|folder| shown(folder).into_owned())));
    }
    if !changes.left_out.is_empty() {
        text.push_str(&left_out(&changes.left_out));
    }
    if !changes.ready.is_empty() {
        let _ = write!(text, "{diffs}\nSHA-256 of the changes: {}", fingerprint(&changes.ready));
    }
    Ok(text)
}

pub(super) fn left_out(paths: &[(String, &str)]) -> String {
    // Build output in every package must not push a folder near the top off the list.
    let mut paths = Vec::from_iter(paths);
    if paths.len() > MAX_NAMES {
        paths.sort_by_key(|(path, _)| path.matches('/').count());
    }
    let lines = paths.iter().map(|(path, why)| format!("{} ({why})", shown(path)));
    format!("Not applied:\n{}", some(lines))
}

pub(super) fn conflicts(paths: &[String]) -> String {
    format!(
        "the user has changed these meanwhile, or has other files in their place:\n{}\
         Call discard_changes for each to get the user's version, and then make your change again.",
        some(paths.iter().map(|path| shown(path).into_owned()))
    )
}

fn some(lines: impl ExactSizeIterator<Item = String>) -> String {
    let more = lines.len().saturating_sub(MAX_NAMES);
    let last = (more > 0).then(|| format!("and {more} more"));
    lines.take(MAX_NAMES).chain(last).map(|line| format!("  {line}\n")).collect()
}

/// Binds the text to all that it does not show.
fn fingerprint(changes: &[Change]) -> String {
    let mut hash = Sha256::new();
    for Change { path, before, after } in changes {
        hash.update(path);
        for side in [before, after] {
            match side {
                Some(Content { kind, sha256, .. }) => {
                    hash.update(format!("\0{}{sha256}\0", *kind as u8))
                }
                None => hash.update("\0\0"),
            }
        }
    }
    hex(hash)
}

fn kind_note(change: &Change) -> Option<&'static str> {
    match [&change.before, &change.after].map(|side| side.as_ref().map(|it| it.kind)) {
        [_, Some(Kind::Link)] | [Some(Kind::Link), None] => Some("link"),
        [Some(Kind::File | Kind::Link), Some(Kind::Executable)] => Some("now executable"),
        [_, Some(Kind::Executable)] => Some("executable"),
        [Some(Kind::Executable), Some(Kind::File)] => Some("no longer executable"),
        [Some(Kind::Link), Some(Kind::File)] => Some("no longer a link"),
        _ => None,
    }
}

/// Changed files get room for their diffs first. Of the new ones, those in the fullest top folder
/// come last, since they are mostly a tool's cache.
fn bodies(state: &State, changes: &[Change]) -> Result<Vec<Body>> {
    let top = |at: usize| changes[at].path.split('/').next();
    let mut crowds = HashMap::<_, usize>::new();
    (0..changes.len()).for_each(|at| *crowds.entry(top(at)).or_default() += 1);
    let mut order = Vec::from_iter(0..changes.len());
    order.sort_by_key(|&at| changes[at].before.is_none().then(|| crowds[&top(at)]));

    let (mut bodies, mut room) = (BTreeMap::new(), MAX_DIFF_BYTES);
    for at in order {
        let mut body = body(state, &changes[at])?;
        if let Body::Diff { text, .. } = &mut body {
            let size = text.as_ref().map_or(0, String::len) + changes[at].path.len();
            match room.checked_sub(size) {
                Some(left) => room = left,
                None => *text = None,
            }
        }
        bodies.insert(at, body);
    }
    Ok(bodies.into_values().collect())
}

fn body(state: &State, Change { path, before, after }: &Change) -> Result<Body> {
    let Some(after) = after else { return Ok(Body::None) };
    if after.kind == Kind::Link {
        let target = state.copy.dir.read_link_contents(path).at(path)?;
        return Ok(Body::Target(target.to_string_lossy().into_owned()));
    }
    let before = before.as_ref().filter(|before| before.kind != Kind::Link);
    if before.is_some_and(|before| before.sha256 == after.sha256) {
        return Ok(Body::None);
    }
    if after.len.max(before.map_or(0, |before| before.len)) > MAX_FILE_BYTES {
        return Ok(Body::TooLong);
    }
    let old = before.map(|before| read(&state.original, path, before)).transpose()?;
    let new = read(&state.copy, path, after)?;
    // A script with one stray byte still runs, so that byte must not spare it the diff.
    let is_stray = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    if new.contains(&0) && 20 * new.iter().filter(is_stray).count() > new.len() {
        return Ok(Body::Binary);
    }
    Ok(diff(&old.unwrap_or_default(), &new))
}

fn read(tree: &Tree, path: &str, expected: &Content) -> Result<Vec<u8>> {
    let ((folder, name), mut bytes) = (beneath::split(path), Vec::new());
    let opened =
        beneath::open_dir(&tree.dir, folder).and_then(|dir| beneath::open_file(&dir, name));
    opened.and_then(|(file, _)| file.take(expected.len + 1).read_to_end(&mut bytes)).at(path)?;
    if Content::of(expected.kind, &bytes) != *expected {
        return refuse(format_args!("`{}` changed while it was read; try again", shown(path)));
    }
    Ok(bytes)
}

fn diff(old: &[u8], new: &[u8]) -> Body {
    let [old, new] = [old, new].map(|it| Vec::from_iter(it.split_inclusive(|byte| *byte == b'\n')));
    let (mut text, mut added, mut removed) = (String::new(), 0, 0);
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), 3) {
        let _ = writeln!(text, "{}", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for line in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            added += usize::from(line.tag() == ChangeTag::Insert);
            removed += usize::from(line.tag() == ChangeTag::Delete);
            let _ = write!(text, "{}", line.tag());
            for chunk in line.value().utf8_chunks() {
                let _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
            }
            if !line.value().ends_with(b"\n") {
                text.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
    if text.is_empty() { Body::None } else { Body::Diff { text: Some(text), added, removed } }
}
