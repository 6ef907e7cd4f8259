//! All that a session remembers, and the decisions that follow from it. No I/O and no clock.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::ledger::Ledger;
use super::naming::UserText;
use super::record::hex;
use crate::digest::Digest;
use crate::{CallInfo, Reason};

/// Sources past this many go unnamed. The session is exposed from the first.
const MAX_SOURCES: usize = 32;
const MAX_DECLINED: usize = 1024;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct State {
    /// What has brought in external data, in order. It never shrinks.
    sources: Vec<String>,
    // Without this attribute a record that lost the key would read as "every tool".
    #[serde(deserialize_with = "Option::deserialize")]
    only: Option<BTreeSet<String>>,
    /// The tools that are handed off.
    shut: BTreeSet<String>,
    turns: u64,
    /// Calls since the user spoke.
    steps: usize,
    /// By tool, the turn of its first forbidden field since the user spoke.
    tries: BTreeMap<String, u64>,
    /// The calls that were declined since the user spoke.
    declined: VecDeque<Digest>,
    pub user_text: UserText,
    pub ledger: Ledger,
}

/// The session as a turn found it. The model wrote the turn then, so it is judged by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Arrival {
    #[serde(with = "hex")]
    nonce: u128,
    pub number: u64,
    /// How many sources there were.
    sources: usize,
    /// How many of its calls are within the step limit.
    steps: usize,
}

impl Arrival {
    #[inline]
    pub fn exposed(&self) -> bool {
        self.sources > 0
    }

    #[inline]
    pub fn within_steps(&self, index: usize) -> bool {
        index < self.steps
    }

    #[inline]
    pub fn call_info(&self, index: usize) -> CallInfo {
        CallInfo::new(self.nonce, self.number, index)
    }
}

impl State {
    #[inline]
    pub fn arrive(&mut self, nonce: u128, calls: usize, max_steps: Option<usize>) -> Arrival {
        let steps = max_steps.map_or(calls, |max| max.saturating_sub(self.steps).min(calls));
        self.steps = self.steps.saturating_add(calls);
        self.turns = self.turns.saturating_add(1);
        Arrival { nonce, number: self.turns, sources: self.sources.len(), steps }
    }

    /// Whether the session lets this tool be called at all.
    #[inline]
    pub fn allows(&self, tool: &str) -> Result<(), Reason> {
        if self.only.as_ref().is_some_and(|only| !only.contains(tool)) {
            Err(Reason::UnknownTool)
        } else if self.shut.contains(tool) {
            Err(Reason::HandedOff)
        } else {
            Ok(())
        }
    }

    /// Notes a forbidden field. The calls of one turn share a try, since the model wrote them all
    /// before it saw a correction.
    pub fn forbidden_field(&mut self, tool: &str, turn: &Arrival) -> Result<(), Reason> {
        if turn.number <= *self.tries.entry(tool.to_owned()).or_insert(turn.number) {
            return Ok(());
        }
        self.shut.insert(tool.to_owned());
        Err(Reason::HandedOff)
    }

    pub fn reopen(&mut self, tool: &str) {
        self.shut.remove(tool);
        self.tries.remove(tool);
    }

    pub fn only(&self) -> Option<&BTreeSet<String>> {
        self.only.as_ref()
    }

    pub fn narrow(&mut self, names: &BTreeSet<String>) {
        self.only = Some(self.only.as_ref().map_or_else(|| names.clone(), |only| only & names));
    }

    /// Whether [`expose`](Self::expose) would change anything.
    #[inline]
    pub fn is_new_source(&self, source: &str) -> bool {
        self.sources.len() < MAX_SOURCES && !self.sources.iter().any(|known| known == source)
    }

    pub fn expose(&mut self, source: &str) {
        if self.is_new_source(source) {
            self.sources.push(source.to_owned());
        }
    }

    pub fn sources_before(&self, turn: &Arrival) -> Vec<String> {
        self.sources.iter().take(turn.sources).cloned().collect()
    }

    pub fn decline(&mut self, call: Digest) {
        if self.was_declined(call) {
            return;
        }
        if self.declined.len() >= MAX_DECLINED {
            self.declined.pop_front();
        }
        self.declined.push_back(call);
    }

    pub fn was_declined(&self, call: Digest) -> bool {
        self.declined.contains(&call)
    }

    pub fn user_message(&mut self, text: &str) {
        self.steps = 0;
        self.tries.clear();
        self.declined.clear();
        self.user_text.push(text);
    }
}
