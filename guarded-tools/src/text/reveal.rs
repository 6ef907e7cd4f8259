//! Spells out the characters that could hide or reorder text.

use std::fmt;

use super::invisible::{is_invisible, ordinary_use};

/// Displays `text` on one line, with an escape for each character that could hide or reorder text,
/// as an [`ApprovalRequest`](crate::ApprovalRequest) displays its own.
///
/// Ordinary writing stays as it is: emoji with their selectors and joiners, flags, and the joiners
/// within Arabic, Persian and Indic words. It does not escape HTML.
///
/// ```
/// use guarded_tools::reveal;
///
/// assert_eq!(reveal("ada\u{200b}@example.com").to_string(), r"ada\u{200b}@example.com");
/// assert_eq!(reveal("Thanks ❤\u{fe0f}").to_string(), "Thanks ❤\u{fe0f}");
/// ```
pub fn reveal(text: &str) -> impl fmt::Display {
    Revealed(text)
}

/// Displays text on one line, with an escape for each character that could hide or reorder text.
pub(crate) struct Revealed<'a>(pub &'a str);

/// Like [`Revealed`], but keeps `\n` and `\t`.
pub(crate) struct RevealedLines<'a>(pub &'a str);

impl fmt::Display for Revealed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        spell_out(self.0, &[], f)
    }
}

impl fmt::Display for RevealedLines<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        spell_out(self.0, &['\n', '\t'], f)
    }
}

fn spell_out(text: &str, kept: &[char], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    // The text before `written` is out, and the text before `judged` needs no further look.
    let (mut written, mut judged) = (0, 0);
    for (at, c) in text.char_indices() {
        if at < judged || !is_invisible(c) || kept.contains(&c) {
            continue;
        }
        let (before, rest) = text.split_at(at);
        if let Some(length) = ordinary_use(before, rest) {
            judged = at + length;
        } else {
            write!(f, "{}{}", &before[written..], c.escape_default())?;
            written = at + c.len_utf8();
        }
    }
    f.write_str(&text[written..])
}

/// `text` as [`reveal`] shows it, but with its newlines and tabs.
pub(crate) fn for_screen(text: &str) -> String {
    RevealedLines(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::RevealedLines;

    #[test]
    fn lines_keep_only_line_feeds_and_tabs() {
        let shown = RevealedLines("a\n\tb\r\u{1b}[2J\u{2028}❤\u{fe0f}").to_string();
        assert_eq!(shown, "a\n\tb\\r\\u{1b}[2J\\u{2028}❤\u{fe0f}");
    }
}
