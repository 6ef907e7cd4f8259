//! Pieces of sentences, shared by the report, the findings and the list of changes.

use crate::text::Revealed;

/// A Markdown code span that no content can close.
pub fn code(text: impl AsRef<str>) -> String {
    let text = Revealed(text.as_ref()).to_string();
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub fn codes(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    names.into_iter().map(code).collect::<Vec<_>>().join(", ")
}

/// Like [`codes`], for a list that is repeated for many tools and so must stay short.
pub fn few(names: impl IntoIterator<Item: AsRef<str>, IntoIter: ExactSizeIterator>) -> String {
    first(3, names)
}

/// Like [`codes`], for a list that is told once and must fit a line or two.
pub fn several(names: impl IntoIterator<Item: AsRef<str>, IntoIter: ExactSizeIterator>) -> String {
    first(6, names)
}

fn first(
    shown: usize,
    names: impl IntoIterator<Item: AsRef<str>, IntoIter: ExactSizeIterator>,
) -> String {
    let names = names.into_iter();
    match names.len().saturating_sub(shown) {
        0 | 1 => codes(names),
        rest => format!("{} and {rest} more", codes(names.take(shown))),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn duration(millis: u64) -> String {
    if millis.is_multiple_of(1000) {
        format!("{} s", millis / 1000)
    } else {
        format!("{millis} ms")
    }
}
