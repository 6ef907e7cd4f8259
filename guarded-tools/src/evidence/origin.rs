//! What the search says of each value.

use serde::Serialize;

use super::excerpt::Excerpt;
use super::history::Writer;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Evidence {
    pub user_request: Option<String>,
    pub model_text: Option<String>,
    pub origins: Vec<Origin>,
}

/// Where one value of an [`ApprovalRequest`](crate::ApprovalRequest) came from.
///
/// It informs the human, and does not change which calls need approval. Its strings are fit for a
/// screen, but are not escaped as HTML. It serializes as an object with a key for each getter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Origin {
    /// The parameter that the value is, or is part of.
    #[serde(skip)]
    pub(super) argument: String,
    pub(super) path: String,
    pub(super) value: String,
    pub(super) is_destination: bool,
    pub(super) is_warning: bool,
    pub(super) writer: Option<Writer>,
    pub(super) excerpt: Option<Excerpt>,
    pub(super) repeats: Vec<Excerpt>,
    pub(super) other_outputs: usize,
    pub(super) passages: Vec<Excerpt>,
    pub(super) resembles: Option<Excerpt>,
}

impl Origin {
    /// Where the value stands in the arguments, such as `body` or `recipients[1]`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The whole value. A string has no quotes, and keeps its line breaks.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Whether the value is declared as a `destination`.
    pub fn is_destination(&self) -> bool {
        self.is_destination
    }

    /// Whether the human should look twice. That is so if neither the user nor the host wrote the
    /// value before any external data had it, and
    ///
    /// - it first appeared in external data, or has a passage from such data, or
    /// - it is a destination that the model wrote first, or that [`resembles`](Self::resembles)
    ///   one of the user's.
    ///
    /// `false` does not mean safe: the user may have written "never mail" before the value.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }

    /// Who wrote the value first. A value that the model wrote and a tool echoed is the model's, and
    /// so is one that no text has.
    ///
    /// `None` if the value was not traced, which is the case for:
    ///
    /// - a boolean or a declared default;
    /// - a value that is too short to tell: under 9 characters for one plain word, 6 for several
    ///   words, 4 with a digit or a sign, or 3 for a destination. A Chinese, Japanese, Korean, Thai
    ///   or Lao character counts twice;
    /// - a value of several words, after the first 128 such values of a question. It can still have
    ///   [`passages`](Self::passages).
    pub fn writer(&self) -> Option<&Writer> {
        self.writer.as_ref()
    }

    /// The place where it first appeared, unless the model wrote it.
    pub fn excerpt(&self) -> Option<&Excerpt> {
        self.excerpt.as_ref()
    }

    /// Later places that matter: those in the first and the last four texts in which a person wrote
    /// the value, and then up to three in the latest external texts that have it.
    pub fn repeats(&self) -> &[Excerpt] {
        &self.repeats
    }

    /// How many later outputs and outsiders' messages have it too. The output of a call whose
    /// arguments had it counts only if it is external data and the model did not write the value first.
    pub fn other_outputs(&self) -> usize {
        self.other_outputs
    }

    /// For a value that the model put together, the parts that it copied from outputs and outsiders:
    /// six or more words in a row, or an address, URL, code or long number.
    ///
    /// There are at most 16, in the value's order. If there were more, the longest from each text
    /// is kept first.
    pub fn passages(&self) -> &[Excerpt] {
        &self.passages
    }

    /// For a destination that no person wrote first, the place where a person wrote a similar one. The
    /// two destinations, or their hosts, differ by one edit or by letters that look the same.
    ///
    /// A question's first 64 such destinations are compared with the latest 64 KiB that people wrote.
    pub fn resembles(&self) -> Option<&Excerpt> {
        self.resembles.as_ref()
    }

    /// Every excerpt that the methods above return.
    pub fn excerpts(&self) -> impl Iterator<Item = &Excerpt> {
        self.excerpt.iter().chain(&self.resembles).chain(&self.repeats).chain(&self.passages)
    }
}
