//! Helpers for text that a model or an outsider wrote.

use std::fmt::{self, Write};

/// Cuts `text` to a length that is safe to keep in a log.
pub(crate) fn shorten(text: &str) -> String {
    const MAX_CHARS: usize = 64;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Displays `text` on one line, with an escape for each control, bidirectional or invisible
/// character, as an [`ApprovalRequest`](crate::ApprovalRequest) displays its own.
///
/// Use it for the parts of a request in an approval page. It does not escape HTML.
///
/// ```
/// let shown = guarded_tools::reveal("ada\u{200b}@example.com").to_string();
/// assert_eq!(shown, r"ada\u{200b}@example.com");
/// ```
pub fn reveal(text: &str) -> impl fmt::Display {
    Revealed(text)
}

/// Displays text on one line, with an escape for each character that a reader could not see.
pub(crate) struct Revealed<'a>(pub &'a str);

impl fmt::Display for Revealed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match is_invisible(c) {
            true => write!(f, "{}", c.escape_default()),
            false => f.write_char(c),
        })
    }
}

/// Controls, line breaks, the blank braille cell, and Unicode's default-ignorable code points,
/// which include the bidirectional controls and the tag characters.
pub(crate) fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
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
