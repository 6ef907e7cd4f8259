//! Makes text that comes in pieces safe for a screen, with the result that the whole text has.

use crate::text::{RevealedLines, is_invisible};

/// Whether a selector or a joiner is ordinary writing depends on the visible characters around it.
#[derive(Default)]
pub(crate) struct Screen {
    /// The last character that was shown, if it may be such a neighbour.
    last: Option<char>,
    /// The invisible characters since then, which wait for what follows them.
    held: String,
}

impl Screen {
    /// What can be shown now. With `is_last`, that is all of it.
    pub fn push(&mut self, piece: &str, is_last: bool) -> String {
        let waits = |c: char| !is_last && is_invisible(c) && !c.is_control();
        let (ready, rest) = piece.split_at(piece.trim_end_matches(waits).len());
        if ready.is_empty() && !is_last {
            self.held.push_str(rest);
            return String::new();
        }
        let mut text = String::from_iter(self.last);
        let context = text.len();
        text.extend([&std::mem::replace(&mut self.held, rest.to_owned()), ready]);
        self.last = text.chars().next_back().filter(|c| !is_invisible(*c));
        RevealedLines(&text).to_string().split_off(context)
    }
}
