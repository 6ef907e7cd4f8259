//! Why an input was refused. What the model gets holds nothing that it sent.

use std::fmt;

use serde::Serialize;

use crate::Reason;
use crate::text::shorten;

const MAX_PROBLEMS: usize = 20;

/// Where a value stands. It lives on the stack and is only printed for a problem.
#[derive(Clone, Copy)]
pub(crate) enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'static str),
    Index(&'a Path<'a>, usize),
    /// A map's value by its position, since the key is the model's text.
    Entry(&'a Path<'a>, usize),
    Variant(&'a Path<'a>, &'static str),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => f.write_str("$"),
            Self::Key(Self::Root, key) => f.write_str(key),
            Self::Key(parent, key) => write!(f, "{parent}.{key}"),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
            Self::Entry(parent, index) => write!(f, "{parent}.(entry {})", index + 1),
            Self::Variant(parent, name) => write!(f, "{parent}({name})"),
        }
    }
}

/// Safe to show to the model.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Problem {
    pub path: String,
    pub reason: Reason,
    pub allowed: String,
}

#[derive(Debug, Default)]
pub(crate) struct Refusal {
    /// The leading problems, by the order of [`Reason`] and then as found.
    pub problems: Vec<Problem>,
    /// For the host only: the first undeclared keys, shortened.
    pub unknown_keys: Vec<String>,
    /// For the host only: the first error of a `from` conversion, or a mistake in the declaration.
    pub cause: Option<String>,
    /// For each of `problems`, what arrived and how to mend it. Empty where `allowed` says it all.
    hints: Vec<String>,
    /// All problems, also those that were cut.
    pub found: usize,
    /// Whether a problem already says why reading stopped early.
    pub(crate) explains_stop: bool,
}

impl Refusal {
    pub(crate) fn reason(&self) -> Reason {
        self.problems.first().map_or(Reason::InvalidJson, |problem| problem.reason)
    }

    /// Sentences for the model, to follow the refusal's message: what kind of value arrived at
    /// each path, and how to mend it.
    pub(crate) fn advice(&self) -> Option<String> {
        let mut groups: Vec<(String, &str)> = Vec::new();
        for (Problem { path, .. }, hint) in self.problems.iter().zip(&self.hints) {
            match groups.iter_mut().find(|(_, shared)| shared == hint) {
                Some((paths, _)) => *paths += &format!(", `{path}`"),
                None if hint.is_empty() => {}
                None => groups.push((format!("`{path}`"), hint)),
            }
        }
        let sentences: Vec<_> =
            groups.iter().map(|(at, hint)| format!("At {at}: {hint}")).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    pub(crate) fn add(&mut self, path: &Path, reason: Reason, allowed: impl FnOnce() -> String) {
        self.add_with_hint(path, reason, || (allowed(), String::new()));
    }

    /// `words` gives what is allowed and the hint. It is only called for a problem that is kept, so
    /// a flood of them stays cheap.
    #[cold]
    pub(crate) fn add_with_hint(
        &mut self,
        path: &Path,
        reason: Reason,
        words: impl FnOnce() -> (String, String),
    ) {
        self.found += 1;
        let place = self.problems.partition_point(|kept| kept.reason as u8 <= reason as u8);
        if place < MAX_PROBLEMS {
            let (allowed, hint) = words();
            self.problems.truncate(MAX_PROBLEMS - 1);
            self.problems.insert(place, Problem { path: path.to_string(), reason, allowed });
            self.hints.truncate(MAX_PROBLEMS - 1);
            self.hints.insert(place, hint);
        }
    }

    pub(crate) fn note_unknown(&mut self, key: &str) {
        if self.unknown_keys.len() < MAX_PROBLEMS {
            self.unknown_keys.push(shorten(key));
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, Problem { path, reason, allowed }) in self.problems.iter().enumerate() {
            let separator = if i == 0 { "" } else { "; " };
            write!(f, "{separator}{reason} at `{path}`: expected {allowed}")?;
        }
        self.advice().map_or(Ok(()), |advice| write!(f, ". {advice}"))
    }
}
