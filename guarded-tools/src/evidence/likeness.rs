//! Whether a destination looks like one that a person wrote.

use std::collections::HashMap;
use std::ops::Range;

use super::words::{CONTINUES, Words, is_mark};
use crate::text::is_invisible;

/// Names shorter than this differ by one letter all the time.
const MIN_LENGTH: usize = 5;
/// Each destination is compared with every word of so much text.
const MAX_KNOWN_BYTES: usize = 64 << 10;

/// The names, addresses, hosts and numbers that people wrote, each with a place.
#[derive(Default)]
pub(super) struct Known(HashMap<String, (usize, Range<usize>)>);

impl Known {
    /// Takes the texts with their positions, latest first.
    pub fn new<'a>(texts: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let (mut known, mut left) = (Self::default(), MAX_KNOWN_BYTES);
        for (at, text) in texts {
            if text.len() > left {
                // The user's own words stand before or after what they pasted.
                known.add(at, text, 0..text.floor_char_boundary(left / 2));
                known.add(at, text, text.ceil_char_boundary(text.len() - left / 2)..text.len());
                break;
            }
            known.add(at, text, 0..text.len());
            left -= text.len();
        }
        known
    }

    fn add(&mut self, position: usize, text: &str, part: Range<usize>) {
        let (words, mut path) = (Words::new(&text[part.clone()]), 0);
        let mut add = |name: &str, written: Range<usize>| {
            let written = part.start + written.start..part.start + written.end;
            self.0.entry(name.to_owned()).or_insert((position, written));
        };
        for at in 0..words.len() {
            words.numbers_from(at, |number, run| add(number, words.written(run)));
            // Up to three words together can be a person's name.
            for first in at.saturating_sub(2)..=at {
                add(words.run(first..at + 1), words.written(first..at + 1));
            }
            add(host(words.word(at)), words.written(at..at + 1));
            if !words.word(at).ends_with(CONTINUES) {
                add(words.run(path..at + 1), words.written(path..at + 1));
                path = at + 1;
            }
        }
    }

    /// Where a text has something that `destination` could be mistaken for. `is_by_person` says that
    /// one of the texts has the destination itself.
    pub fn look_alike(
        &self,
        destination: &Words,
        is_by_person: bool,
    ) -> Option<(usize, Range<usize>)> {
        let whole = destination.as_number().unwrap_or_else(|| destination.joined().trim().into());
        // The two differ in something that the search reads through.
        let disguised = self.0.get(&whole).filter(|_| !is_by_person).cloned();
        let near = |name: &str| {
            let ours: Vec<_> = name.chars().collect();
            let our_shape = shape(&ours);
            let others = self.0.iter().filter(|(theirs, _)| *theirs != name);
            let alike = others.filter(|(theirs, _)| is_alike(&ours, &our_shape, theirs));
            alike.map(|(_, place)| place.clone()).max_by_key(|(at, it)| (*at, it.start, it.end))
        };
        let host = (destination.len() > 0).then(|| host(destination.word(0)));
        let host = host.filter(|host| host.contains('.') && !self.0.contains_key(*host));
        disguised.or_else(|| near(&whole)).or_else(|| near(host?))
    }
}

fn host(word: &str) -> &str {
    word.rsplit('@').next().unwrap_or(word).trim_end_matches(CONTINUES)
}

fn is_alike(ours: &[char], our_shape: &[char], theirs: &str) -> bool {
    // The first test is cheap, and spares most pairs the others. A letter has up to four bytes.
    if !(ours.len() / 2..=4 * ours.len() + 4).contains(&theirs.len()) || ours.len() < MIN_LENGTH {
        return false;
    }
    let theirs: Vec<_> = theirs.chars().collect();
    theirs.len() >= MIN_LENGTH
        && (is_one_edit(ours, &theirs) || is_same_shape(our_shape, &shape(&theirs)))
}

/// One letter added, dropped or replaced, or two neighbours swapped.
fn is_one_edit(a: &[char], b: &[char]) -> bool {
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    match (&a[..a.len() - end], &b[..b.len() - end]) {
        ([a, b], [c, d]) => a == d && b == c,
        (a, b) => a.len() <= 1 && b.len() <= 1,
    }
}

/// The letters with one form for those of ASCII that look the same.
fn shape(letters: &[char]) -> Vec<char> {
    let seen = letters.iter().filter(|&&c| !is_mark(c) && !is_invisible(c));
    let seen = seen.collect::<String>().replace("rn", "m").replace("vv", "w");
    seen.replace(['1', 'i'], "l").replace('0', "o").chars().collect()
}

/// Any letter from outside ASCII may have been chosen for its looks, so no table of them is needed.
fn is_same_shape(ours: &[char], theirs: &[char]) -> bool {
    let pairs = || ours.iter().zip(theirs);
    ours.len() == theirs.len()
        && pairs().all(|(a, b)| a == b || a.is_ascii() != b.is_ascii())
        && 3 * pairs().filter(|(a, b)| a == b).count() >= ours.len()
}
