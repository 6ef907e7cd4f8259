//! Whether a text that has a value's words has the value itself.
//!
//! The search reads through escapes, letter case, signs and invisible characters. A server does not,
//! so a value gets the credit of a trusted text only if it would mean the same to a server too.

use std::ops::Range;

use super::unescape::unescape;
use super::values::Leaf;
use super::words::{Words, is_iban};

/// Adds the signs at the value's ends to the place of its words, where the text has them.
pub(super) fn with_signs(leaf: &Leaf, text: &str, mut written: Range<usize>) -> Range<usize> {
    let (value, words) = (leaf.sought(), leaf.words.written(0..leaf.words.len()));
    let (lead, trail) = (value[..words.start].trim_start(), value[words.end..].trim_end());
    if text[..written.start].ends_with(lead) {
        written.start -= lead.len();
    }
    if text[written.end..].starts_with(trail) {
        written.end += trail.len();
    }
    written
}

pub(super) fn is_written_at(leaf: &Leaf, text: &str, written: Range<usize>) -> bool {
    let (before, after) = (&text[..written.start], &text[written.end..]);
    let (value, spelled) = (leaf.sought(), &text[written]);
    let read: String = unescape(spelled).map(|(c, _)| c).collect();
    let spellings = [spelled, &read];
    match (leaf.words.as_number(), leaf.is_destination) {
        (Some(_), false) if signs(value).all(|sign| "+-()".contains(sign)) => {
            !value.starts_with('-') || spelled.starts_with('-')
        }
        (_, false) => spellings.iter().any(|spelling| signs(spelling).eq(signs(value))),
        (number, true) => {
            let is_cut = number.is_some_and(|number| !is_iban(&number) && goes_on(after, " -"));
            !(is_cut || starts_earlier(value, before) || ends_later(value, before, after))
                && spellings.iter().any(|spelling| is_same_address(value, spelling))
        }
    }
}

/// The signs that can change what a command, a query or an amount means, each with the letter that
/// it escapes. Those of a sentence are left out, but not a `.` or `/` that stands for a folder.
fn signs(text: &str) -> impl Iterator<Item = char> {
    let text = text.trim();
    let without_end = text.strip_suffix(['!', '?', '/']);
    let text = without_end.filter(|rest| rest.ends_with(char::is_alphanumeric)).unwrap_or(text);
    let text =
        text.strip_prefix("https://").or_else(|| text.strip_prefix("http://")).unwrap_or(text);
    let counts = |&(last, c): &(char, char)| match c {
        _ if last == '\\' => true,
        '.' => !last.is_alphanumeric(),
        _ => c.is_ascii_punctuation() && !",:'\"`".contains(c),
    };
    let pairs = [' '].into_iter().chain(text.chars()).zip(text.chars());
    pairs.filter(counts).map(|(_, c)| c)
}

/// Whether one of these separators and a digit come next.
fn goes_on(after: &str, separators: &str) -> bool {
    let rest = after.strip_prefix(|c| separators.contains(c));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether the text names another destination, of which this one is only the start.
fn ends_later(destination: &str, before: &str, after: &str) -> bool {
    let is_url = destination.contains("://");
    let is_folder = destination.rsplit_once('/').is_some_and(|(_, name)| !name.contains('.'));
    let is_quoted = is_folder && !is_url && before.ends_with(['"', '\'', '`', '“']);
    is_url && goes_on(after, ":")
        || destination.contains('?') && unescape(after).next().is_some_and(|(c, _)| c == '&')
        || is_quoted && after.starts_with(' ')
        || after.starts_with("/*") && !before.ends_with('*')
}

/// Whether the text names another destination, of which this one is only the end.
fn starts_earlier(destination: &str, before: &str) -> bool {
    let before = before.strip_suffix("./").filter(|rest| !rest.ends_with('.')).unwrap_or(before);
    let mut chars = before.chars().rev();
    let follows_mailbox = || {
        let word = chars.clone().take_while(|c| !c.is_whitespace()).take(256).collect::<String>();
        destination.contains('@') && word.contains('@') && !word.contains("//")
    };
    if before.ends_with('/') && follows_mailbox() {
        return false;
    }
    match (chars.next(), chars.next()) {
        (Some('/' | '~'), _) => true,
        (Some('.'), earlier) => earlier != Some('.') || destination.starts_with('/'),
        (Some('\'' | '?' | '#' | '\\'), Some(earlier)) if earlier.is_alphanumeric() => true,
        (Some('@' | '#'), _) => destination.starts_with(['@', '#']),
        _ => false,
    }
}

fn is_same_address(ours: &str, theirs: &str) -> bool {
    let ((a, ours), (b, theirs)) = (address(ours), address(theirs));
    let is_left_out = |a: &str, b: &str| a.is_empty() && matches!(b, "http" | "https");
    ours == theirs && (a == b || is_left_out(&a, &b) || is_left_out(&b, &a))
}

/// The scheme, and the rest without what makes no difference to where it leads.
fn address(text: &str) -> (String, String) {
    let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
    let rest = rest.trim().trim_start_matches(['@', '#', '+']).trim_end_matches(['/', '.']);
    let rest = rest.strip_prefix("./").unwrap_or(rest);
    let (name, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let mut name = name.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    if Words::new(&name).as_number().is_some() {
        name.retain(|c| !" -().".contains(c));
    }
    (scheme.to_ascii_lowercase(), name.strip_prefix("www.").unwrap_or(&name).to_owned() + path)
}
