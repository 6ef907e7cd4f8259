//! Whether the user's own messages named a destination. When in doubt, they did not.

use std::collections::HashSet;

use crate::approval::Destination;

const MAX_BYTES: usize = 64 << 10;
/// A destination of several words costs a search of the whole text, so only so many get one.
const MAX_PHRASES: usize = 64;

/// The user's latest messages, each followed by [`END`].
#[derive(Clone, Debug, Default)]
pub(crate) struct UserText(pub String);

/// A form feed: white space that keeps a phrase from spanning two messages.
const END: char = '\u{c}';

impl UserText {
    pub fn push(&mut self, message: &str) {
        self.0.push_str(tail(message));
        self.0.push(END);
        let excess = self.0.len() - tail(&self.0).len();
        self.0.drain(..excess);
    }

    /// Takes the path and the text of each destination.
    pub fn judge(&self, destinations: &[(String, String)]) -> Vec<Destination> {
        if destinations.is_empty() {
            return Vec::new();
        }
        // A word counts as written too, for the likes of `wiki/Rust_(language)`.
        let words = self.0.split_whitespace().chain(tokens(&self.0));
        let words: HashSet<_> = words.map(fold).collect();
        let messages = self.0.split(END).map(phrase).collect::<Vec<_>>().join("\n");

        let mut phrases = 0;
        let mut named = |value: &str| {
            if !value.contains(char::is_whitespace) {
                return words.contains(&fold(value));
            }
            phrases += 1;
            phrases <= MAX_PHRASES
                && tokens(value).nth(1).is_some()
                && messages.contains(&phrase(value))
        };
        let judge = |(path, value): &(String, String)| {
            Destination::new(path.clone(), value.clone(), named(value))
        };
        destinations.iter().map(judge).collect()
    }
}

/// The end of `text`, cut between words: half of a word would be a token that nobody wrote.
fn tail(text: &str) -> &str {
    if text.len() <= MAX_BYTES {
        return text;
    }
    let rest = &text[text.ceil_char_boundary(text.len() - MAX_BYTES)..];
    rest.trim_start_matches(|c: char| !c.is_whitespace())
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let never_inside =
        |c: char| c.is_whitespace() || "<>\"`“”„«»，。、；：！？（）「」".contains(c);
    let words = text.split(never_inside).flat_map(|word| word.split("]("));
    let parts = words.flat_map(|word| {
        // These separate addresses, but a URL or a path can have them inside.
        let is_path = word.contains('/');
        word.split(move |c| !is_path && ",;()[]".contains(c))
    });
    let trimmed = parts.map(|part| {
        let part = part.trim_start_matches(['(', '[', '{', '*', '\'', '‘']);
        part.trim_end_matches([')', ']', '}', '*', '\'', '’', '.', ',', ';', ':', '!', '?', '…'])
    });
    trimmed.filter(|token| !token.is_empty())
}

/// Letter case matters in a path, and not in a host, an address or a name. A URL without a path is
/// the same with a last `/`, which URL parsers add.
fn fold(token: &str) -> String {
    if let Some((scheme, rest)) = token.split_once("://")
        && scheme.chars().all(|c| c.is_ascii_alphanumeric())
    {
        let (host, rest) =
            rest.split_at(rest.find(['/', '?', '#', '@', '\\']).unwrap_or(rest.len()));
        if !rest.starts_with(['@', '\\']) {
            let path = rest.strip_prefix('/').unwrap_or(rest);
            return format!("{scheme}://{host}/").to_ascii_lowercase() + path;
        }
    }
    if token.contains('/') { token.to_owned() } else { token.to_ascii_lowercase() }
}

/// The tokens, with a space on both sides of each.
fn phrase(text: &str) -> String {
    tokens(text).fold(" ".to_owned(), |phrase, token| phrase + &fold(token) + " ")
}
