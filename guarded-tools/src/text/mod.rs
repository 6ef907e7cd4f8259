//! Helpers for text that a model or an outsider wrote.

mod invisible;
mod reveal;
mod terminal;

use std::borrow::Cow;

pub(crate) use invisible::is_invisible;
pub use reveal::reveal;
pub(crate) use reveal::{Revealed, RevealedLines, for_screen};
pub(crate) use terminal::{BLOCK_WIDTH, WIDTH, block, columns, fit, wrap};

/// Cuts `text` to a length that is safe to keep in a log.
pub(crate) fn shorten(text: &str) -> String {
    clip(text, 64).into_owned()
}

/// Keeps so many characters of `text`, and marks a cut.
pub(crate) fn clip(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// `==` on strings, which constants cannot use yet.
pub(crate) const fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && starts_with(a, b)
}

pub(crate) const fn starts_with(text: &str, prefix: &str) -> bool {
    let (text, prefix) = (text.as_bytes(), prefix.as_bytes());
    if text.len() < prefix.len() {
        return false;
    }
    let mut i = 0;
    while i < prefix.len() && text[i] == prefix[i] {
        i += 1;
    }
    i == prefix.len()
}
