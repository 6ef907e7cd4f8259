//! A request's values and their origins, as lines for a terminal.
//!
//! No line is wider than 80 columns, so a terminal wraps none. Text that others wrote comes last on
//! its line, or stands behind a bar, so it never starts a line.

use std::collections::HashMap;
use std::fmt::{self, Formatter};

use serde_json::Value;

use super::excerpt::Excerpt;
use super::history::Writer;
use super::origin::{Evidence, Origin};
use crate::text::{Revealed, WIDTH, block, columns, fit, wrap};

/// After so many excerpts, a request only names where its other values came from. The user's own
/// words do not count, since each may hold a "never".
const MAX_EXCERPTS: usize = 8;
/// Later places get only so many of those, so that they cannot crowd out another value's origin.
const MAX_REPEATS: usize = 4;
/// So many values other than destinations get a note on their origin.
const MAX_NOTES: usize = 8;
/// So many of a value's passages get an excerpt.
const MAX_PASSAGES: usize = 3;
/// The columns that a call's name and arguments may take, over several lines.
const MAX_NAME: usize = 180;
/// The columns for the words that follow a value in the user's sentence.
const MAX_REST: usize = 36;

struct Lines<'a, 'f> {
    f: &'a mut Formatter<'f>,
    user_request: &'a str,
    shown: Vec<&'a Excerpt>,
    /// How many excerpts, and how many of later places, count towards the limits so far.
    cited: usize,
    repeats: usize,
}

impl Evidence {
    pub fn write_user_request(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.user_request.iter().try_for_each(|text| said(f, "You asked", text))
    }

    pub fn write_model_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.model_text.iter().try_for_each(|text| said(f, "The model says", text))
    }

    /// Whether it shows any text that an attacker may have written.
    pub fn has_external_excerpt(&self) -> bool {
        self.origins.iter().flat_map(Origin::excerpts).any(|it| it.writer().is_external())
    }

    /// Writes the values that have something to tell, and then all other `arguments` whole.
    pub fn write_values(&self, f: &mut Formatter<'_>, arguments: &Value) -> fmt::Result {
        let user_request = self.user_request.as_deref().unwrap_or_default();
        let mut lines = Lines { f, user_request, shown: Vec::new(), cited: 0, repeats: 0 };
        let destinations = self.origins.iter().filter(|it| it.is_destination);
        let others = self.origins.iter().filter(|it| !it.is_destination);
        let mut others = others.filter(|it| it.excerpts().next().is_some());
        let mut written = HashMap::<&str, usize>::new();
        for origin in destinations.chain(others.by_ref().take(MAX_NOTES)) {
            value(lines.f, &origin.path, &origin.value)?;
            lines.notes(origin)?;
            *written.entry(&origin.argument).or_default() += 1;
        }
        for (name, argument) in arguments.as_object().into_iter().flatten() {
            match argument {
                _ if written.get(&**name).is_some_and(|&count| is_all(count, argument)) => {}
                Value::String(text) => value(lines.f, name, text)?,
                _ => value(lines.f, name, &argument.to_string())?,
            }
        }
        match others.filter(|it| it.is_warning).count() {
            0 => Ok(()),
            more => write!(lines.f, "\n  Further values from external data: {more}."),
        }
    }
}

/// Whether so many values are all that there is to `argument`.
fn is_all(count: usize, argument: &Value) -> bool {
    let is_plain = |it: &Value| matches!(it, Value::String(_) | Value::Number(_) | Value::Bool(_));
    match argument {
        Value::Array(items) => count == items.len() && items.iter().all(is_plain),
        _ => is_plain(argument),
    }
}

impl<'a> Lines<'a, '_> {
    fn notes(&mut self, origin: &'a Origin) -> fmt::Result {
        let is_users = origin.excerpts().any(|it| {
            *it.writer() == Writer::User && origin.resembles.as_ref().is_none_or(|like| like != it)
        });
        let never = if is_users { "" } else { "You never wrote this. " };
        match (&origin.excerpt, &origin.writer) {
            (Some(first), _) if is_users && first.writer() == &Writer::User => {
                self.quote("You wrote this", origin, first)?;
            }
            (Some(first), _) => self.cite(&format!("{never}It comes from"), first, true)?,
            (None, Some(_)) if origin.is_destination || !origin.repeats.is_empty() => {
                write!(self.f, "\n    {never}It comes from the model.")?;
            }
            (None, None) if origin.is_warning => write!(self.f, "\n    It was not traced whole.")?,
            (None, _) => {}
        }
        if let Some(like) = &origin.resembles {
            let lead = "Look closely: it is not the same as this one from";
            write!(self.f, "\n    {lead} {}:", name(like.writer()))?;
            self.excerpt(like)?;
        }
        let mut unnamed = origin.other_outputs;
        let mut has_named_user = origin.writer == Some(Writer::User);
        for (at, repeat) in origin.repeats.iter().enumerate() {
            match repeat.writer() {
                Writer::User if has_named_user && self.shown.iter().any(|it| it.covers(repeat)) => {
                }
                Writer::User => {
                    self.quote("You also wrote it", origin, repeat)?;
                    has_named_user = true;
                }
                writer => {
                    let mut named = origin.excerpt.iter().chain(&origin.repeats[..at]);
                    let is_named = named.any(|it| it.shares_text(repeat));
                    unnamed = unnamed.saturating_sub(usize::from(writer.is_input() && !is_named));
                    let (has_room, cited) = (self.repeats < MAX_REPEATS, self.cited);
                    if has_room || !is_named {
                        let lead = if is_named { "It is again in" } else { "It is also in" };
                        self.cite(lead, repeat, has_room)?;
                    }
                    self.repeats += self.cited - cited;
                }
            }
        }
        match unnamed {
            0 => {}
            1 => write!(self.f, "\n    One more output has it too.")?,
            _ => write!(self.f, "\n    {unnamed} more outputs have it too.")?,
        }
        for (at, passage) in origin.passages.iter().enumerate() {
            let writer = passage.writer();
            let is_new = origin.passages[..at].iter().all(|it| it.writer() != writer);
            if at < MAX_PASSAGES || is_new {
                self.cite("A part is copied from", passage, true)?;
            }
        }
        Ok(())
    }

    /// Quotes the user. Words that stand above are repeated only for the first destination, and for
    /// a destination's later mentions.
    fn quote(&mut self, lead: &str, origin: &Origin, excerpt: &'a Excerpt) -> fmt::Result {
        let is_above = self.user_request.contains(excerpt.whole().trim_matches(['…', ' ']));
        let is_first = origin.excerpt.as_ref() == Some(excerpt);
        let has_quoted = is_first && self.shown.iter().any(|it| *it.writer() == Writer::User);
        let is_covered = self.shown.iter().any(|it| it.covers(excerpt));
        if is_covered || is_above && (has_quoted || !origin.is_destination) {
            // `DELETE FROM orders` may have lost its `WHERE`.
            let rest = excerpt.after().strip_prefix(' ').filter(|_| origin.value.contains(' '));
            return match rest {
                Some(rest) => {
                    let rest = without_marks(rest);
                    write!(self.f, "\n    {lead} above, followed by: {}", fit(&rest, MAX_REST))
                }
                None if is_above => write!(self.f, "\n    {lead}, in the message above."),
                None => write!(self.f, "\n    {lead}, in your words quoted above."),
            };
        }
        write!(self.f, "\n    {lead}:")?;
        self.excerpt(excerpt)
    }

    /// Names the excerpt's writer, and shows it unless an earlier one has its words.
    fn cite(&mut self, lead: &str, excerpt: &'a Excerpt, has_room: bool) -> fmt::Result {
        let is_same = |it: &&Excerpt| it.shows(excerpt);
        if self.shown.last().is_some_and(is_same) {
            return write!(self.f, "\n    {lead} the text above.");
        }
        let is_shown = has_room && self.cited < MAX_EXCERPTS && !self.shown.iter().any(is_same);
        self.cited += usize::from(is_shown);
        let (name, end) = (name(excerpt.writer()), if is_shown { ':' } else { '.' });
        match 4 + lead.len() + 1 + columns(&name) < WIDTH {
            true => write!(self.f, "\n    {lead} {name}{end}")?,
            false => {
                write!(self.f, "\n    {lead}")?;
                for line in wrap(&format!("{}{end}", fit(&name, MAX_NAME)), WIDTH - 7) {
                    write!(self.f, "\n    → {line}")?;
                }
            }
        }
        if is_shown { self.excerpt(excerpt) } else { Ok(()) }
    }

    fn excerpt(&mut self, excerpt: &'a Excerpt) -> fmt::Result {
        self.shown.push(excerpt);
        let [before, matched, after] =
            [excerpt.before(), excerpt.matched(), excerpt.after()].map(without_marks);
        let lines = wrap(&format!("{before}»{matched}«{after}"), WIDTH - 7);
        lines.iter().try_for_each(|line| write!(self.f, "\n    │ {line}"))
    }
}

fn name(writer: &Writer) -> String {
    match writer {
        Writer::User => "you".to_owned(),
        _ => without_marks(&writer.to_string()),
    }
}

/// Only we highlight.
fn without_marks(text: &str) -> String {
    text.replace(['»', '«'], "\"")
}

fn said(f: &mut Formatter<'_>, lead: &str, text: &str) -> fmt::Result {
    let text = &without_marks(text);
    if 2 + lead.len() + 4 + columns(text) < WIDTH {
        return write!(f, "\n  {lead}: \"{text}\"");
    }
    write!(f, "\n  {lead}:")?;
    wrap(text, WIDTH - 7).iter().try_for_each(|line| write!(f, "\n    │ {line}"))
}

fn value(f: &mut Formatter<'_>, path: &str, text: &str) -> fmt::Result {
    let path = Revealed(path).to_string();
    // Quotes show a string's white space at either end.
    let line = match text.is_empty() || text.trim() != text {
        true => format!("\"{}\"", Revealed(text)),
        false => Revealed(text).to_string(),
    };
    if !text.contains('\n') && 4 + columns(&path) + columns(&line) < WIDTH {
        return write!(f, "\n  {path}: {line}");
    }
    // The end of a long path may be an open map's key, which the model wrote.
    write!(f, "\n  {}:", fit(&path, WIDTH - 4))?;
    block(f, "    ", text)
}
