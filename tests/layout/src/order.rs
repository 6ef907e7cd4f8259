//! The order of the folders, as a table in the manual gives it.

use std::collections::{BTreeMap, BTreeSet};

use crate::modules::Crate;
use crate::uses::Uses;

const HEADING: &str = "| Folder | Job |";

/// Each part of the crate may use the rows above its own, and nothing else.
pub fn faults(page: &str, krate: &Crate, uses: &Uses) -> Vec<String> {
    let rows = rows(page);
    let parts: BTreeSet<&str> = krate.files().into_iter().map(part).collect();
    let mut faults = Vec::new();
    for name in rows.keys().filter(|name| !parts.contains(*name)) {
        faults.push(format!("the table lists `{name}`, which does not exist"));
    }
    for name in parts.iter().filter(|name| !name.ends_with(".rs") && !rows.contains_key(*name)) {
        faults.push(format!("the table lacks the folder `{name}`"));
    }
    for (from, used) in uses.in_code.iter().chain(&uses.re_exported) {
        for (to, path) in used.iter().filter(|(to, _)| part(to) != part(from)) {
            // A file beside `lib.rs` that has no row stands above the table.
            let (own, other) = (rows.get(part(from)), rows.get(part(to)));
            if other.is_some() && other >= own {
                faults.push(format!("order: {from} uses {to} (`{path}`), which is not above it"));
            }
        }
    }
    faults
}

/// The row of each name in the table's first column.
fn rows(page: &str) -> BTreeMap<&str, usize> {
    let table = page.lines().skip_while(|line| *line != HEADING);
    let cells = table.map_while(|line| line.strip_prefix('|')?.split('|').next());
    let names = cells.map(|cell| cell.split('`').skip(1).step_by(2));
    names.zip(0..).flat_map(|(names, row)| names.map(move |name| (name, row))).collect()
}

/// A file's top folder, or the file itself if it is in none.
fn part(file: &str) -> &str {
    file.split_once('/').map_or(file, |(folder, _)| folder)
}
