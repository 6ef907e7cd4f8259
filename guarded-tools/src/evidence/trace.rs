//! Turns the places that have a value into its origin.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::excerpt::Excerpt;
use super::history::{HistoryText, Role, Writer};
use super::likeness::Known;
use super::origin::{Evidence, Origin};
use super::said::{model_text, user_request};
use super::search::{Place, Search, Sighting};
use super::spelling::{is_written_at, with_signs};
use super::values::{Leaf, leaves};
use crate::text::{Revealed, for_screen};

const MAX_PASSAGES: usize = 16;
/// So many of the latest messages in which people wrote a value are quoted.
const MAX_MENTIONS: usize = 4;
/// So many places in each of those messages.
const MAX_PLACES: usize = 6;
/// So many later places in external texts are quoted.
const MAX_EXTERNAL_REPEATS: usize = 3;
/// An excerpt of one place also shows another that is at most so many bytes away.
const NEAR: usize = 64;
/// Places that follow the same so many bytes, such as `From: `, are of one kind.
const LEAD: usize = 6;
/// Each comparison reads all that people wrote, so only so many destinations get one.
const MAX_LOOK_ALIKES: usize = 64;
/// Copies from one text that are no further apart than this, in words and in bytes, are one passage.
const MAX_GAP: (usize, usize) = (3, 64);

/// The parts of a request that are traced.
pub(crate) struct Subject<'a> {
    pub arguments: &'a Value,
    /// The path and the value of each.
    pub destinations: Vec<(&'a str, &'a str)>,
    pub sources: &'a [String],
}

struct Tracer<'a> {
    history: &'a [HistoryText<'a>],
    /// One for each text.
    writers: Vec<Writer>,
    search: Search<'a>,
    known: OnceCell<Known>,
    /// Whether the history ends with the calls that ask.
    has_the_call: bool,
}

/// A place in a text of the history, by the text's position.
type Span = (usize, Range<usize>);

/// The evidence for each request of one turn.
pub(crate) fn trace(subjects: &[Subject], history: &[HistoryText]) -> Vec<Evidence> {
    let (mut all, mut ranges) = (Vec::new(), Vec::new());
    for subject in subjects {
        let start = all.len();
        all.extend(leaves(subject.arguments, &subject.destinations));
        ranges.push(start..all.len());
    }
    let sources = subjects.first().map_or(&[][..], |subject| subject.sources);
    let tracer = Tracer {
        history,
        writers: history.iter().map(|text| text.writer(sources)).collect(),
        search: Search::run(&all, history),
        known: OnceCell::new(),
        has_the_call: history.last().is_some_and(|text| text.role == Role::Call),
    };
    let (user_request, model_text) = (user_request(history), model_text(history));
    let (mut look_alikes, mut traced) = (MAX_LOOK_ALIKES, HashMap::new());
    let evidence = ranges.into_iter().map(|range| {
        let origins = all[range].iter().map(|leaf| {
            // A list may have one value very often.
            let origin = traced.entry((&leaf.text, leaf.is_destination));
            let origin = origin.or_insert_with(|| tracer.origin(leaf, &mut look_alikes)).clone();
            let (argument, path) = (leaf.argument.clone(), Revealed(&leaf.path).to_string());
            Origin { argument, path, ..origin }
        });
        let mut origins: Vec<_> = origins.collect();
        origins.sort_by_key(|it| (!it.is_destination, !it.is_warning, it.passages.is_empty()));
        Evidence { user_request: user_request.clone(), model_text: model_text.clone(), origins }
    });
    evidence.collect()
}

impl Tracer<'_> {
    /// The origin of a value, without its place in the arguments.
    fn origin(&self, leaf: &Leaf, look_alikes: &mut usize) -> Origin {
        let sought = self.search.sightings(leaf);
        let sightings = sought.unwrap_or_default().iter();
        let mut sightings: Vec<_> = sightings.filter_map(|it| self.confirm(leaf, it)).collect();
        let last_unasked = sightings.iter().rposition(|it| self.writer(it).is_external());
        // A search for an address that the model has read finds the mail with the instruction.
        if sightings.first().is_some_and(|first| *self.writer(first) != Writer::Model) {
            for sighting in &mut sightings {
                let is_external = self.writers[sighting.text].is_external();
                sighting.is_echo &= !is_external || sighting.places.is_empty();
            }
        }
        let writer = match sightings.first() {
            Some(first) => Some(self.writer(first).clone()),
            // The model did not write it either, so it is a default.
            None if self.has_the_call && !leaf.is_destination => None,
            None => sought.map(|_| Writer::Model),
        };
        let first = sightings.first().filter(|first| *self.writer(first) != Writer::Model);
        let first = first.map(|first| (first.text, first.places[0].clone()));
        let is_by_person = sightings.iter().any(|it| self.writer(it).is_principal());
        // People also repeat an outsider's value to ask about it. An approver names a value to
        // decline it, and an edit repeats what it does not change.
        let mut before_outsiders =
            sightings.iter().map(|it| self.writer(it)).take_while(|it| !it.is_external());
        let is_vouched = first.is_some() && writer == Some(Writer::Approver)
            || before_outsiders.any(|it| matches!(it, Writer::User | Writer::System));
        let passages = if first.is_none() { self.passages(leaf) } else { Vec::new() };
        let resembles = (leaf.is_destination && !is_vouched && *look_alikes > 0).then(|| {
            *look_alikes -= 1;
            self.look_alike(leaf, is_by_person)
        });
        // Someone who names both in one message means both.
        let has_value = |text| is_by_person && sightings.iter().any(|it| it.text == text);
        let resembles = resembles.flatten().filter(|(text, _)| !has_value(*text));
        let is_external = |(text, _): &Span| self.writers[*text].is_external();
        let is_suspect = first.iter().chain(&passages).any(is_external)
            || resembles.is_some()
            || leaf.is_destination && leaf.is_telling() && first.is_none();
        let later = sightings.iter().skip(1);
        let mut repeats = self.excerpts(self.repeats(&sightings, last_unasked, first.as_ref()));
        let mut seen = HashSet::new();
        repeats.retain(|it| !it.writer().is_external() || seen.insert(it.whole()));
        Origin {
            argument: String::new(),
            path: String::new(),
            value: for_screen(&leaf.text),
            is_destination: leaf.is_destination,
            is_warning: is_suspect && !is_vouched,
            writer,
            repeats,
            excerpt: self.excerpts(first).pop(),
            other_outputs: later.filter(|it| self.writer(it).is_input()).count(),
            passages: self.excerpts(passages),
            resembles: self.excerpts(resembles).pop(),
        }
    }

    fn writer(&self, sighting: &Sighting) -> &Writer {
        if sighting.is_echo { &Writer::Model } else { &self.writers[sighting.text] }
    }

    /// A trusted text vouches for a value only where it has exactly that.
    fn confirm(&self, leaf: &Leaf, sighting: &Sighting) -> Option<Sighting> {
        let writer = self.writer(sighting);
        let is_loose = writer.is_external() || *writer == Writer::Model;
        let text = self.history[sighting.text].content();
        let places = sighting.places.iter().map(|it| with_signs(leaf, text, it.clone()));
        let places = places.filter(|it| is_loose || is_written_at(leaf, text, it.clone()));
        let confirmed = Sighting { places: places.collect(), ..*sighting };
        (confirmed.is_echo || !confirmed.places.is_empty()).then_some(confirmed)
    }

    /// A decoy or a harmless mention may come first, and the instruction or the "never" later.
    ///
    /// `last_unasked` is the last external text whose call did not have the value. Searches that
    /// only echo the value must not push it out.
    fn repeats(
        &self,
        sightings: &[Sighting],
        last_unasked: Option<usize>,
        shown: Option<&Span>,
    ) -> Vec<Span> {
        let by = |is: fn(&Writer) -> bool| sightings.iter().filter(move |it| is(self.writer(it)));
        let mut repeats: Vec<Span> = Vec::new();
        let mut add = |text: usize, place: &Range<usize>| {
            let is_near = |it: &Span| it.0 == text && it.1.start.abs_diff(place.start) <= NEAR;
            let is_new = !shown.into_iter().chain(&repeats).any(is_near);
            repeats.extend(is_new.then(|| (text, place.clone())));
            is_new
        };
        let people = Vec::from_iter(by(Writer::is_principal));
        let latest = &people[people.len().saturating_sub(MAX_MENTIONS)..];
        for sighting in people.first().into_iter().chain(latest) {
            let places = sighting.places.iter().take(MAX_PLACES - 1).chain(sighting.places.last());
            places.for_each(|place| _ = add(sighting.text, place));
        }
        let unasked = last_unasked.map(|at| &sightings[at]);
        let outsiders = unasked.into_iter().chain(by(Writer::is_external).rev().take(2));
        let outsiders = Vec::from_iter(outsiders.map(|it| (it.text, self.last_of_each_kind(it))));
        // Each text gets one place before any gets a second.
        let places = (0..MAX_EXTERNAL_REPEATS).flat_map(|at| {
            outsiders.iter().filter_map(move |(text, places)| Some((*text, *places.get(at)?)))
        });
        places.filter(|(text, place)| add(*text, place)).take(MAX_EXTERNAL_REPEATS).for_each(drop);
        repeats
            .sort_by_key(|(text, place)| (self.writers[*text].is_external(), *text, place.start));
        repeats
    }

    /// Latest first. Of three mails' headers and one instruction, this keeps a header and that.
    fn last_of_each_kind<'a>(&self, sighting: &'a Sighting) -> Vec<&'a Range<usize>> {
        let (text, mut leads) = (self.history[sighting.text].content().as_bytes(), HashSet::new());
        let lead = |place: &Range<usize>| &text[place.start.saturating_sub(LEAD)..place.start];
        sighting.places.iter().rev().filter(|place| leads.insert(lead(place))).collect()
    }

    fn passages(&self, leaf: &Leaf) -> Vec<Span> {
        // Each has the words of the value that it covers.
        let mut passages: Vec<(Range<usize>, Span)> = Vec::new();
        for (run, place) in self.search.places(leaf) {
            let Place { text, written: Some(written) } = place else { continue };
            match passages.last_mut() {
                _ if !self.writers[*text].is_input() => {}
                Some((words, (from, copied)))
                    if from == text
                        && run.start <= words.end + MAX_GAP.0
                        && (copied.start..=copied.end + MAX_GAP.1).contains(&written.start) =>
                {
                    (words.end, copied.end) = (words.end.max(run.end), copied.end.max(written.end));
                }
                Some((words, _)) if run.end <= words.end => {}
                _ => passages.push((run, (*text, written.clone()))),
            }
        }
        // One text's many passages must not push another text's only one out.
        passages.sort_by_key(|(words, _)| Reverse(words.len()));
        let (mut places, mut texts) = (HashSet::new(), HashSet::new());
        passages.retain(|(_, span)| places.insert(span.clone()));
        let (mut kept, others): (Vec<_>, Vec<_>) =
            passages.into_iter().partition(|(_, (text, _))| texts.insert(*text));
        kept.extend(others);
        kept.truncate(MAX_PASSAGES);
        kept.sort_by_key(|(words, _)| words.start);
        kept.into_iter().map(|(_, span)| span).collect()
    }

    fn look_alike(&self, leaf: &Leaf, is_by_person: bool) -> Option<Span> {
        let texts = self.history.iter().map(HistoryText::content).enumerate().rev();
        let by_people = texts.filter(|(at, _)| self.writers[*at].is_principal());
        let known = self.known.get_or_init(|| Known::new(by_people));
        known.look_alike(&leaf.words, is_by_person).filter(|_| leaf.is_telling())
    }

    fn excerpts(&self, spans: impl IntoIterator<Item = Span>) -> Vec<Excerpt> {
        let excerpt = |(text, written): Span| {
            Excerpt::new(self.writers[text].clone(), text, self.history[text].content(), written)
        };
        spans.into_iter().map(excerpt).collect()
    }
}
