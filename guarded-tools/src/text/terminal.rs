//! Lays out others' text so that a terminal never has to wrap it. Where a terminal wraps, the text
//! could start a line, and pose as ours.

use std::fmt;

use super::reveal::Revealed;

/// The narrowest terminal that is provided for.
pub(crate) const WIDTH: usize = 80;
/// What a block's line has room for behind its indent and its bar.
pub(crate) const BLOCK_WIDTH: usize = 72;

/// At least as many columns as `text` takes, since no character is wider than two.
pub(crate) fn columns(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum()
}

/// Shows all of `text`. Every line starts with a bar, and a dotted bar continues the line above.
pub(crate) fn block(f: &mut fmt::Formatter<'_>, indent: &str, text: &str) -> fmt::Result {
    for line in text.split('\n') {
        let line = Revealed(line).to_string();
        let (first, mut rest) = split(&line, BLOCK_WIDTH);
        write!(f, "\n{indent}| {first}")?;
        while !rest.is_empty() {
            let next;
            (next, rest) = split(rest, BLOCK_WIDTH);
            write!(f, "\n{indent}: {next}")?;
        }
    }
    Ok(())
}

/// Breaks one line into lines of at most `width` columns, between words where it can.
pub(crate) fn wrap(mut line: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    while !line.is_empty() {
        let (head, rest) = split(line, width);
        let space = head.rfind(' ').filter(|_| !rest.is_empty() && !rest.starts_with(' '));
        let (head, rest) = line.split_at(space.filter(|&at| at > 0).unwrap_or(head.len()));
        lines.push(head.to_owned());
        line = rest.trim_start();
    }
    lines
}

/// One line, cut to `width` columns.
pub(crate) fn fit(line: &str, width: usize) -> String {
    match split(line, width) {
        (whole, "") => whole.to_owned(),
        _ => format!("{}…", split(line, width - 2).0),
    }
}

fn split(line: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let end = line.char_indices().find(|(_, c)| {
        used += columns(c.encode_utf8(&mut [0; 4]));
        used > width
    });
    line.split_at(end.map_or(line.len(), |(end, _)| end))
}
