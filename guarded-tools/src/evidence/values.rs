//! The values of a request, and which of them say enough to be traced.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use super::words::{CONTINUES, Words, digits, is_unspaced};
use crate::text::shorten;

/// So many words in a row are a copy, and no coincidence.
pub(super) const PASSAGE_WORDS: usize = 6;

/// A string, number or boolean of the arguments.
pub(super) struct Leaf {
    /// The parameter that it is, or is part of.
    pub argument: String,
    pub path: String,
    pub text: String,
    pub is_destination: bool,
    pub words: Words,
}

/// The destinations, which come with their paths, and then the other values in order.
pub(super) fn leaves(arguments: &Value, destinations: &[(&str, &str)]) -> Vec<Leaf> {
    let parameters = || arguments.as_object().into_iter().flatten();
    let mut leaves = Vec::new();
    for &(path, text) in destinations {
        let owns = |name: &&String| {
            let rest = path.strip_prefix(*name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[', '(']))
        };
        let argument = parameters().map(|(name, _)| name).find(owns).map_or(path, |name| name);
        leaves.push(Leaf::new(argument, path.to_owned(), text.to_owned(), true));
    }
    let known: HashSet<_> =
        leaves.iter().map(|it| (it.argument.clone(), it.text.clone())).collect();
    for (name, value) in parameters() {
        walk(name.clone(), value, &mut |path, text| {
            let key = (name.clone(), text);
            if !known.contains(&key) {
                leaves.push(Leaf::new(name, path, key.1, false));
            }
        });
    }
    leaves
}

fn walk(path: String, value: &Value, found: &mut impl FnMut(String, String)) {
    match value {
        Value::Null => {}
        Value::String(text) => found(path, text.clone()),
        Value::Bool(_) | Value::Number(_) => found(path, value.to_string()),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                walk(format!("{path}[{index}]"), item, found);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                walk(format!("{path}.{}", shorten(key)), field, found);
            }
        }
    }
}

impl Leaf {
    fn new(argument: &str, path: String, text: String, is_destination: bool) -> Self {
        let words = Words::new(sought(&text, is_destination));
        Self { argument: argument.to_owned(), path, text, is_destination, words }
    }

    /// The text that `words` are made of.
    pub fn sought(&self) -> &str {
        sought(&self.text, self.is_destination)
    }

    /// Whether a text that has it is likely to be where the model got it. `20` and `urgent` are not.
    pub fn is_telling(&self) -> bool {
        let joined = self.words.joined();
        let letters = joined.chars().filter(|&c| c != ' ');
        let length: usize = letters.map(|c| 1 + usize::from(is_unspaced(c))).sum();
        let is_plain = joined.chars().all(|c| c == ' ' || c.is_alphabetic());
        let least = match (self.is_destination, is_plain, self.words.len()) {
            (true, ..) => 3,
            (_, false, _) => 4,
            (_, true, 1) => 9,
            (_, true, _) => 6,
        };
        length >= least
    }

    /// The parts that are sought on their own: each run of words, each word that names something, and
    /// each start of a URL.
    pub fn pieces(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        (0..self.words.len()).flat_map(|at| {
            let word = Some(piece(self.words.word(at))).filter(|word| is_identifier(word));
            let run = Some(at..at + PASSAGE_WORDS).filter(|run| run.end <= self.words.len());
            let runs = run.into_iter().chain(word.map(|_| at..at + 1));
            runs.chain(self.words.paths_from(at))
                .map(|run| (run.clone(), piece(self.words.run(run))))
        })
    }

    /// The account, card and phone numbers in it, which a text may group otherwise.
    pub fn numbers(&self) -> Vec<(Range<usize>, String)> {
        let is_group = |at| {
            matches!((self.words.word(at).len(), digits(self.words.word(at))), (4, _) | (..=8, 1..))
        };
        let mut numbers = Vec::new();
        for at in 0..self.words.len() {
            self.words.numbers_from(at, |number, run| {
                let is_number = run.len() == 1 || run.clone().all(is_group);
                if is_number && digits(number) >= 10 && digits(self.words.word(run.end - 1)) > 0 {
                    numbers.push((run, number.to_owned()));
                }
            });
        }
        numbers
    }
}

/// Of `Ada <ada@example.com>` and `mailto:ada@example.com`, only the address says where a mail goes.
fn sought(text: &str, is_destination: bool) -> &str {
    let named = text.strip_suffix('>').and_then(|text| text.split_once('<'));
    let named = named.filter(|(name, _)| !name.contains(['@', ',', ';', ':', '/', '\n', '\r']));
    let address = named.map(|(_, address)| address).or_else(|| text.strip_prefix("mailto:"));
    address.filter(|address| is_destination && address.contains('@')).unwrap_or(text)
}

/// A part of a value matches also where a path goes on after it.
pub(super) fn piece(words: &str) -> &str {
    words.trim_end_matches(CONTINUES)
}

/// An address, a host, a code or a long number, but no date.
fn is_identifier(word: &str) -> bool {
    let is_date = word.len() >= 10 && word.as_bytes()[4] == b'-' && word.as_bytes()[7] == b'-';
    let least_digits = if word.len() >= 16 { 1 } else { 2 };
    word.len() >= 6 && !is_date && (digits(word) >= least_digits || word.contains(['@', '.', '_']))
}
