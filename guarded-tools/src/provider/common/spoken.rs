//! Takes out the reasoning that some models write at the start of their text.

use std::mem;

const TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

/// A filter for text that comes in pieces.
#[derive(Default)]
pub(crate) struct Spoken {
    section: Section,
    /// The white space before the first word.
    blank: String,
    /// What may be part of a tag.
    held: String,
}

#[derive(Clone, Copy, Default)]
enum Section {
    #[default]
    Start,
    Reasoning {
        until: &'static str,
    },
    AfterReasoning,
    Speaking,
}

impl Spoken {
    /// What is for the user in a whole text.
    pub fn of(text: &str) -> String {
        let mut filter = Self::default();
        let spoken = filter.push(text);
        match filter.section {
            Section::Start => filter.blank + &filter.held,
            _ => spoken,
        }
    }

    /// What is now known to be for the user.
    pub fn push(&mut self, piece: &str) -> String {
        self.held += piece;
        loop {
            self.section = match self.section {
                Section::Start => {
                    let blank = self.held.len() - self.held.trim_start().len();
                    self.blank.extend(self.held.drain(..blank));
                    match TAGS.iter().find(|(open, _)| self.held.starts_with(open)) {
                        Some((_, until)) => Section::Reasoning { until },
                        None if TAGS.iter().any(|(open, _)| open.starts_with(&self.held)) => break,
                        None => {
                            self.held.insert_str(0, &mem::take(&mut self.blank));
                            Section::Speaking
                        }
                    }
                }
                Section::Reasoning { until } => {
                    let Some(end) = self.held.find(until) else {
                        let seen = self.held.len().saturating_sub(until.len());
                        self.held.drain(..self.held.floor_char_boundary(seen));
                        break;
                    };
                    self.held.drain(..end + until.len());
                    Section::AfterReasoning
                }
                Section::AfterReasoning => {
                    self.held = self.held.trim_start().to_owned();
                    if self.held.is_empty() {
                        break;
                    }
                    Section::Speaking
                }
                Section::Speaking => return mem::take(&mut self.held),
            };
        }
        String::new()
    }

    /// From here on all text passes. What was held has reached the user in another way.
    pub fn release(&mut self) {
        *self = Self { section: Section::Speaking, ..Self::default() };
    }
}
