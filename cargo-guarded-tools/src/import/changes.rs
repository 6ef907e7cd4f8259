//! `--check`: how a server's listing differs from the saved one.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::listing::{Listing, quoted};

/// One line for each tool that came or went, and three for each value that changed.
pub fn between(saved: &Listing, current: &Listing, only: &[String]) -> Result<Vec<String>> {
    let (saved, current) = (saved.by_name(only)?, current.by_name(only)?);
    let mut lines = Vec::new();
    for name in saved.keys().chain(current.keys()).collect::<BTreeSet<_>>() {
        let tool = quoted(name);
        match (saved.get(name).copied(), current.get(name).copied()) {
            (None, _) => lines.push(format!("added: tool {tool}")),
            (_, None) => lines.push(format!("removed: tool {tool}")),
            (was, now) => compare(&tool, &mut Vec::new(), was, now, &mut lines),
        }
    }
    Ok(lines)
}

fn compare<'a>(
    tool: &str,
    path: &mut Vec<&'a str>,
    was: Option<&'a Value>,
    now: Option<&'a Value>,
    lines: &mut Vec<String>,
) {
    if let (Some(Value::Object(was)), Some(Value::Object(now))) = (was, now) {
        for key in was.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
            // A line names each key on the way, so a long one is cut.
            path.push(&key[..key.floor_char_boundary(64)]);
            compare(tool, path, was.get(key), now.get(key), lines);
            path.pop();
        }
    } else if was != now {
        let show = |value: Option<&Value>| value.map_or("absent".to_owned(), Value::to_string);
        lines.push(format!("changed: tool {tool}, at {}", quoted(path.join("."))));
        lines.push(format!("    was: {}", show(was)));
        lines.push(format!("    now: {}", show(now)));
    }
}
