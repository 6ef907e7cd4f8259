//! A bounded listing.

use std::collections::BinaryHeap;
use std::fmt::Write;

use super::filter::Filter;
use crate::files::error::{Result, refuse, shown};
use crate::files::tree::{Entry, Place, Seen, Tree, Unreadable};

const MAX_ENTRIES: usize = 500;

/// The entries nearest the top, by depth and line, and how many there are in all.
#[derive(Default)]
struct Nearest(BinaryHeap<(usize, String)>, usize);

pub(super) fn list(tree: &Tree, start: &Place, glob: Option<&str>) -> Result<String> {
    if start.found.as_ref().is_some_and(|found| !found.is_dir()) {
        return refuse(format_args!("`{}` is not a folder; read it", shown(&start.path)));
    }
    let filter = Filter::new(glob, &tree.hidden.root, &start.path)?;
    let parts = tree.walk(start, Unreadable::Skip, Nearest::default, |nearest, entry| {
        if entry.seen == Seen::Visible && filter.admits(entry.path, entry.kind.is_dir()) {
            nearest.0.push((entry.path.matches('/').count(), line(entry)));
            nearest.1 += 1;
            if nearest.0.len() > MAX_ENTRIES {
                nearest.0.pop();
            }
        }
        Ok(())
    })?;

    let total: usize = parts.iter().map(|part| part.1).sum();
    let mut entries: Vec<_> = parts.into_iter().flat_map(|part| part.0).collect();
    entries.sort_unstable();
    let mut lines: Vec<_> = entries.into_iter().take(MAX_ENTRIES).map(|(_, line)| line).collect();
    lines.sort_unstable();
    let mut text = lines.concat();
    if total == 0 {
        text.push_str("[No files.]");
    } else if total > MAX_ENTRIES {
        let more = total - MAX_ENTRIES;
        let _ = write!(text, "[There are {more} more: give a narrower path or glob.]");
    }
    Ok(text)
}

fn line(entry: &Entry) -> String {
    let mark = match entry.kind {
        kind if kind.is_dir() => "/",
        kind if kind.is_symlink() => " (link)",
        _ => "",
    };
    format!("{}{mark}\n", shown(entry.path))
}
