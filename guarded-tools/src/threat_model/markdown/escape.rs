//! Keeps what authors wrote as text, and inside its table cell.

use crate::text::Revealed;
use crate::threat_model::words::code;

/// Paragraphs, tables and headings, to be joined by blank lines.
pub type Blocks = Vec<String>;

/// Prose on one line. It must not start a line, where `-` or `1.` would open a list.
pub fn text(prose: &str) -> String {
    prose.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

fn word(word: &str) -> String {
    // GitHub links addresses and mentions even when they are escaped, but never inside code.
    if word.contains('@') || word.contains("://") || word.to_ascii_lowercase().contains("www.") {
        return code(word);
    }
    let mut escaped = String::new();
    for c in Revealed(word).to_string().chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Pipes are escaped here and nowhere else, since a table removes that escape even within code.
pub fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line =
        |cells: [String; N]| format!("| {} |", cells.map(|c| c.replace('|', "\\|")).join(" | "));
    let head = [line(head.map(str::to_owned)), "|---".repeat(N) + "|"];
    head.into_iter().chain(rows.map(line)).collect::<Vec<_>>().join("\n")
}
