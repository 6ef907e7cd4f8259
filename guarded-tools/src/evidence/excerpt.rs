//! A value with the text around it.

use std::ops::Range;

use serde::Serialize;

use super::history::Writer;
use super::sentence::sentence_start;
use super::unescape::{Backslashes, decode};
use super::words::is_mark;
use crate::text::{Revealed, clip};

/// An instruction mostly comes before its value. These count characters.
const BEFORE: usize = 150;
const AFTER: usize = 80;
const OPENING: usize = 80;
const MATCHED: usize = 160;
/// How many bytes are read for them at first, and at most, since white space and escapes shrink.
const NEAR: usize = 512;
const REACH: usize = 32 << 10;
/// The bytes on each side of a value that say what it is meant for.
const AROUND: usize = 32;
/// More accents than this on one letter would reach into the lines above and below.
const MAX_MARKS: usize = 3;

/// A place in the history: the matching text, and a few lines around it.
///
/// Each part is one line with its escapes decoded, and with invisible characters spelled out by
/// [`reveal`](crate::reveal). A cut shows as `…`. It may be an attacker's text, so a page must
/// escape it as HTML, and set it apart from the page's own words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Excerpt {
    writer: Writer,
    before: String,
    matched: String,
    after: String,
    /// The text's position in the history, and the match's in the text.
    #[serde(skip)]
    place: (usize, usize),
}

impl Excerpt {
    pub(super) fn new(writer: Writer, position: usize, text: &str, written: Range<usize>) -> Self {
        let Range { start, end } = written;
        let reached = &text[text.floor_char_boundary(start.saturating_sub(REACH))..start];
        // People write no escapes, and a backslash starts one only in a quoted string.
        let is_quoted = ["\"", "['", "('", ": '"].iter().any(|quote| reached.contains(quote));
        let backslashes = if is_quoted { Backslashes::Once } else { Backslashes::Plain };
        let line = |part| one_line(part, (!writer.is_principal()).then_some(backslashes));
        let before = |reach| {
            let from = text.floor_char_boundary(start.saturating_sub(reach));
            (line(&text[from..start]), from > 0)
        };
        let after = |reach| {
            let to = text.floor_char_boundary(end + reach);
            (line(&text[end..to]), to < text.len())
        };
        let ((before, is_start_cut), (after, is_end_cut)) = (widen(before), widen(after));
        let matched = line(&text[start..text.floor_char_boundary(end.min(start + 4 * NEAR))]);
        let opening = writer.is_principal().then(|| opening(reached)).flatten();
        Self {
            before: opening.unwrap_or_default() + &tail(before.trim_start(), BEFORE, is_start_cut),
            matched: clip(&matched, MATCHED).into_owned(),
            after: head(after.trim_end(), AFTER, is_end_cut),
            writer,
            place: (position, start),
        }
    }

    pub(super) fn shares_text(&self, other: &Self) -> bool {
        self.place.0 == other.place.0
    }

    /// Whether a reader of this has seen `other`'s match. The same value at another place does not
    /// count, since a harmless mention may come before the instruction.
    pub(super) fn shows(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.place.1, other.place.1);
        let shown =
            ours.saturating_sub(self.before.len())..ours + self.matched.len() + self.after.len();
        self.shares_text(other)
            && shown.contains(&theirs)
            && (ours == theirs || self.matched != other.matched)
            && self.whole().contains(&other.matched)
    }

    /// Whether a reader of this has seen `other`'s match and the words on both sides of it.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let start = other.before.floor_char_boundary(other.before.len().saturating_sub(AROUND));
        let end = other.after.floor_char_boundary(AROUND);
        let around = [&other.before[start..], &other.matched, &other.after[..end]].concat();
        self.shares_text(other) && self.whole().contains(&around)
    }

    pub(super) fn whole(&self) -> String {
        [self.before(), self.matched(), self.after()].concat()
    }

    /// Who wrote the text.
    pub fn writer(&self) -> &Writer {
        &self.writer
    }

    /// Up to 150 characters before the match. If a person's sentence starts earlier, its first words
    /// come before them.
    pub fn before(&self) -> &str {
        &self.before
    }

    /// The part to highlight, as the text spells it. It is cut after 160 characters.
    pub fn matched(&self) -> &str {
        &self.matched
    }

    /// Up to 80 characters after the match.
    pub fn after(&self) -> &str {
        &self.after
    }
}

/// Reads further only where padding leaves too little. `read` also says whether there is more.
fn widen(read: impl Fn(usize) -> (String, bool)) -> (String, bool) {
    let mut reach = NEAR;
    loop {
        match read(reach) {
            (line, true) if reach < REACH && line.chars().count() <= BEFORE => reach *= 2,
            enough => return enough,
        }
    }
}

/// The first words of the sentence with which `before` ends, if [`tail`] cuts them off. They may be
/// the "never" before a long list.
fn opening(before: &str) -> Option<String> {
    let sentence = before[sentence_start(before)..].trim_start();
    let sentence = one_line(&sentence[..sentence.floor_char_boundary(4 * NEAR)], None);
    let cut = sentence.chars().count().checked_sub(BEFORE).filter(|&cut| cut > 0)?;
    Some(head(&sentence, OPENING.min(cut + 30), false).trim_end_matches('…').to_owned())
}

/// A message as one line of about `chars` characters. A long one keeps its end too, which may say
/// what not to do.
pub(super) fn quote(text: &str, chars: usize) -> String {
    let line = |part| one_line(part, None).trim().to_owned();
    let start = line(&text[..text.floor_char_boundary(REACH)]);
    if text.len() <= REACH && start.chars().count() <= chars {
        return start;
    }
    let end = line(&text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..]);
    let start = head(&start, chars - chars / 3, true);
    start + tail(&end, chars / 3, true).trim_start_matches('…')
}

/// With `None`, no escape is decoded.
fn one_line(text: &str, escapes: Option<Backslashes>) -> String {
    let (mut line, mut marks) = (String::new(), 0);
    let mut push = |c: char| {
        marks = if is_mark(c) { marks + 1 } else { 0 };
        match c.is_whitespace() {
            true if line.ends_with(' ') => {}
            true => line.push(' '),
            false => line.extend((marks <= MAX_MARKS).then_some(c)),
        }
    };
    match escapes {
        Some(backslashes) => decode(text, backslashes).for_each(|(c, _)| push(c)),
        None => text.chars().for_each(push),
    }
    Revealed(&line).to_string()
}

/// The first `chars` characters, cut after a word where one ends nearby.
fn head(line: &str, chars: usize, is_cut: bool) -> String {
    let Some((end, _)) = line.char_indices().nth(chars) else {
        return format!("{line}{}", if is_cut { " …" } else { "" });
    };
    let end = line[..end].rfind(' ').filter(|space| end - space < 30).unwrap_or(end);
    format!("{} …", &line[..end])
}

/// The last `chars` characters, cut before a word where one starts nearby.
fn tail(line: &str, chars: usize, is_cut: bool) -> String {
    let Some((start, _)) = line.char_indices().nth_back(chars) else {
        return format!("{}{line}", if is_cut { "… " } else { "" });
    };
    let rest = &line[start..];
    format!("… {}", rest.split_once(' ').filter(|(cut, _)| cut.len() < 30).map_or(rest, |it| it.1))
}
