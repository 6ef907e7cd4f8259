//! Why an input was refused. What the model gets is built from the declaration alone.

use std::fmt;

use serde::Serialize;

use crate::Reason;
use crate::text::shorten;

const MAX_PROBLEMS: usize = 20;

/// Where a value stands. It lives on the stack and is only printed for a problem.
#[derive(Clone, Copy)]
pub(super) enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'static str),
    Index(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => f.write_str("$"),
            Self::Key(Self::Root, key) => f.write_str(key),
            Self::Key(parent, key) => write!(f, "{parent}.{key}"),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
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
    /// All problems, also those that were cut.
    pub found: usize,
    /// Whether a problem already says why reading stopped early.
    pub(super) explains_stop: bool,
}

impl Refusal {
    pub(crate) fn reason(&self) -> Reason {
        self.problems.first().map_or(Reason::InvalidJson, |problem| problem.reason)
    }

    /// `allowed` is only called for a problem that is kept, so a flood of them stays cheap.
    #[cold]
    pub(super) fn add(&mut self, path: &Path, reason: Reason, allowed: impl FnOnce() -> String) {
        self.found += 1;
        let place = self.problems.partition_point(|kept| kept.reason as u8 <= reason as u8);
        if place < MAX_PROBLEMS {
            self.problems.truncate(MAX_PROBLEMS - 1);
            let problem = Problem { path: path.to_string(), reason, allowed: allowed() };
            self.problems.insert(place, problem);
        }
    }

    pub(super) fn note_unknown(&mut self, key: &str) {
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
        Ok(())
    }
}
