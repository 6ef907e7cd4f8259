//! Finds every value of a request in one pass over the history.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::history::{HistoryText, Role};
use super::values::{Leaf, PASSAGE_WORDS, piece};
use super::words::Words;

/// A value of several words costs a search of each text, so only so many get one. The others are
/// still found by their parts.
const MAX_PHRASES: usize = 128;
/// So many places of a value are kept for each text.
const MAX_PLACES: usize = 16;

/// What a whole value is sought as.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    Word(&'a str),
    Number(String),
    Phrase(&'a str),
}

/// A text that has a value.
#[derive(Clone)]
pub(super) struct Sighting {
    /// The text's position in the history.
    pub text: usize,
    /// In order, and always with the last. An echo may have none.
    pub places: Vec<Range<usize>>,
    /// The text is the output of a call whose arguments had the value.
    pub is_echo: bool,
}

/// Where a part of a value first appeared.
#[derive(Clone)]
pub(super) struct Place {
    pub text: usize,
    /// `None` for the arguments of the call whose output the text is.
    pub written: Option<Range<usize>>,
}

#[derive(Default)]
pub(super) struct Search<'a> {
    words: HashMap<&'a str, Vec<Sighting>>,
    numbers: HashMap<String, Vec<Sighting>>,
    phrases: HashMap<&'a str, (&'a Words, Vec<Sighting>)>,
    pieces: HashMap<&'a str, Option<Place>>,
    number_pieces: HashMap<String, Option<Place>>,
    /// The first words of the runs among `pieces`, which spare most runs of a text their look-up.
    run_starts: HashSet<&'a str>,
}

impl<'a> Search<'a> {
    pub fn run(leaves: &'a [Leaf], history: &[HistoryText]) -> Self {
        let mut search = Self::default();
        leaves.iter().filter(|leaf| leaf.is_telling()).for_each(|leaf| search.seek(leaf));
        if search.words.is_empty() && search.numbers.is_empty() && search.phrases.is_empty() {
            return search;
        }
        for (at, text) in history.iter().enumerate() {
            if let Role::Output { arguments, .. } = &text.role {
                search.scan(at, arguments, true);
            }
            search.scan(at, text.content(), false);
        }
        search
    }

    /// The texts that have all of `leaf`, oldest first. `None` if it was not sought.
    pub fn sightings(&self, leaf: &Leaf) -> Option<&[Sighting]> {
        let found = match key(leaf)? {
            Key::Word(word) => self.words.get(word)?,
            Key::Number(number) => self.numbers.get(&number)?,
            Key::Phrase(phrase) => &self.phrases.get(phrase)?.1,
        };
        Some(found)
    }

    /// Where each part of `leaf` first appeared, by its words and in their order.
    pub fn places(&self, leaf: &Leaf) -> Vec<(Range<usize>, &Place)> {
        let pieces = leaf.pieces().map(|(run, piece)| (run, self.pieces.get(piece)));
        let numbers = leaf.numbers().into_iter();
        let numbers = numbers.map(|(run, number)| (run, self.number_pieces.get(&number)));
        let found = pieces.chain(numbers).filter_map(|(run, place)| Some((run, place?.as_ref()?)));
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|(run, _)| run.start);
        found
    }

    fn seek(&mut self, leaf: &'a Leaf) {
        match key(leaf) {
            Some(Key::Word(word)) => _ = self.words.insert(word, Vec::new()),
            Some(Key::Number(number)) => _ = self.numbers.insert(number, Vec::new()),
            Some(Key::Phrase(phrase)) if self.phrases.len() < MAX_PHRASES => {
                self.phrases.insert(phrase, (&leaf.words, Vec::new()));
            }
            _ => {}
        }
        for (run, piece) in leaf.pieces() {
            self.pieces.insert(piece, None);
            self.run_starts.extend((run.len() > 1).then(|| leaf.words.word(run.start)));
        }
        self.number_pieces.extend(leaf.numbers().into_iter().map(|(_, number)| (number, None)));
    }

    fn scan(&mut self, text: usize, content: &str, is_echo: bool) {
        let words = Words::new(content);
        let note = |sightings: &mut Vec<Sighting>, written: Range<usize>| {
            if sightings.last().is_none_or(|known| known.text != text) {
                sightings.push(Sighting { text, places: Vec::new(), is_echo });
            }
            if let Some(sighting) = sightings.last_mut().filter(|_| !is_echo) {
                sighting.places.truncate(MAX_PLACES - 1);
                sighting.places.push(written);
            }
        };
        for at in 0..words.len() {
            let word = words.word(at);
            if let Some(sightings) = self.words.get_mut(word) {
                note(sightings, words.written(at..at + 1));
            }
            let place = |run| Some(Place { text, written: (!is_echo).then(|| words.written(run)) });
            if !self.numbers.is_empty() || !self.number_pieces.is_empty() {
                words.numbers_from(at, |number, run| {
                    if let Some(sightings) = self.numbers.get_mut(number) {
                        note(sightings, words.written(run.clone()));
                    }
                    if let Some(unseen @ None) = self.number_pieces.get_mut(number) {
                        *unseen = place(run);
                    }
                });
            }
            let mut look_up = |run: Range<usize>| {
                if let Some(unseen @ None) = self.pieces.get_mut(piece(words.run(run.clone()))) {
                    *unseen = place(run);
                }
            };
            look_up(at..at + 1);
            if self.run_starts.contains(word) {
                let passage = Some(at..at + PASSAGE_WORDS).filter(|run| run.end <= words.len());
                passage.into_iter().chain(words.paths_from(at)).for_each(look_up);
            }
        }
        for (phrase, sightings) in self.phrases.values_mut() {
            words.find(phrase).for_each(|written| note(sightings, written));
        }
    }
}

fn key(leaf: &Leaf) -> Option<Key<'_>> {
    let words = Some(&leaf.words).filter(|_| leaf.is_telling())?;
    Some(match words.as_number() {
        Some(number) => Key::Number(number),
        None if words.len() == 1 => Key::Word(words.word(0)),
        None => Key::Phrase(words.joined()),
    })
}
