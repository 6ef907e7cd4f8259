//! The entries that this process has read, in the order of the log and in that of the history.

use std::sync::{Arc, Mutex};

use super::entry::{Ended, Entry, ModelTurn, Text};
use super::format::damaged;
use super::window::Window;
use crate::session::state::{Settled, UserText};
use crate::sys::lock;
use crate::{Error, ToolCall};

#[derive(Default)]
pub(crate) struct History {
    entries: Vec<Arc<Entry>>,
    /// The texts that wait behind a round, each with its position.
    queued: Vec<(usize, Arc<Entry>)>,
    /// The entries as the model heard them: a queued text comes after the round that it waited for.
    heard: Vec<Arc<Entry>>,
    /// How many calls wait for their results.
    open_calls: usize,
    pub window: Window,
    /// Gets the user's texts, if they name destinations.
    user_text: Option<Arc<Mutex<UserText>>>,
}

impl History {
    pub fn new(user_text: Option<Arc<Mutex<UserText>>>) -> Self {
        Self { user_text, ..Self::default() }
    }

    pub fn len(&self) -> u64 {
        self.entries.len() as u64
    }

    /// Adds those of `entries` that it lacks. `first` is the position of the first. After a gap it
    /// adds none.
    pub fn extend(&mut self, first: u64, entries: Vec<Arc<Entry>>) -> Result<(), Error> {
        let Some(known) = self.len().checked_sub(first) else { return Ok(()) };
        entries.into_iter().skip(known as usize).try_for_each(|entry| self.push(entry))
    }

    /// Fails unless it has the `entries` that the record counts.
    pub fn require(&self, entries: u64) -> Result<(), Error> {
        if self.len() < entries { Err(damaged("a message is lost")) } else { Ok(()) }
    }

    fn push(&mut self, entry: Arc<Entry>) -> Result<(), Error> {
        let at = self.entries.len();
        let is_in_place = match &*entry {
            Entry::Text(text) if text.is_queued => true,
            Entry::Results(ended) => ended.len() == self.open_calls && self.open_calls > 0,
            _ => self.open_calls == 0,
        };
        if !is_in_place {
            return Err(damaged("a call is not with its result"));
        }
        match &*entry {
            Entry::Text(text) if text.is_queued => self.queued.push((at, Arc::clone(&entry))),
            Entry::Heard => {
                for (at, text) in std::mem::take(&mut self.queued) {
                    self.window.push(at, &text);
                    self.heard.push(text);
                }
            }
            Entry::Compaction(compaction) => {
                self.window.compact(at, &entry, compaction).map_err(damaged)?;
                self.heard.push(Arc::clone(&entry));
            }
            Entry::Text(_) | Entry::Turn(_) | Entry::Results(_) => {
                self.open_calls = entry.calls().len();
                self.window.push(at, &entry);
                self.heard.push(Arc::clone(&entry));
            }
        }
        if let (Entry::Text(Text { source: None, text, .. }), Some(all)) =
            (&*entry, &self.user_text)
        {
            lock(all).push(text);
        }
        self.entries.push(entry);
        Ok(())
    }

    /// All that was said, with the texts that are still queued last.
    pub(super) fn in_order(&self) -> impl Iterator<Item = &Entry> {
        self.heard.iter().chain(self.queued.iter().map(|(_, text)| text)).map(|entry| &**entry)
    }

    /// Whether a turn was under way after the first `entries`, and the log still lacks its results.
    pub(super) fn is_open_since(&self, entries: u64) -> bool {
        let mut later = self.entries.iter().skip(entries as usize);
        self.open_calls > 0 && !later.any(|entry| matches!(**entry, Entry::Turn(_)))
    }

    /// Each call that has a result.
    pub(super) fn ended_calls(&self) -> impl DoubleEndedIterator<Item = (&ToolCall, &Ended)> {
        let rounds = self.heard.windows(2).filter_map(|pair| match (&*pair[0], &*pair[1]) {
            (Entry::Turn(turn), Entry::Results(ended)) => Some(turn.calls.iter().zip(ended)),
            _ => None,
        });
        rounds.flatten()
    }

    /// The last turn among the first `entries`, after the paused ones that it goes on from.
    pub fn answer(&self, entries: u64) -> Vec<&ModelTurn> {
        let earlier = self.entries[..entries as usize].iter().rev();
        let mut turns = Vec::new();
        for entry in earlier.skip_while(|entry| !matches!(***entry, Entry::Turn(_))) {
            match &**entry {
                Entry::Turn(turn) if turn.is_paused || turns.is_empty() => turns.push(turn),
                Entry::Compaction(_) => {}
                _ => break,
            }
        }
        turns.reverse();
        turns
    }

    /// What became of the request with this id.
    pub fn settled(&self, id: &str) -> Option<&Settled> {
        let mut all = self.ended_calls().rev().flat_map(|(_, ended)| &ended.requests);
        all.find(|settled| settled.request == id)
    }
}
