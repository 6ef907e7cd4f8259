//! Gives each call of a history an id of its own, and exactly one result.
//!
//! An id depends only on what comes before it, so a history that grows keeps its cached prefix.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use super::transcript::{CallOutput, Entry, ModelTurn, Transcript};
use crate::output::CallResult;
use crate::provider::common::form::Form;
use crate::provider::common::result::ToolResult;
use crate::{Provider, Reason, Status};

static LOST: LazyLock<String> = LazyLock::new(|| CallResult::of(Reason::OutcomeUnknown).text);

pub(super) struct Paired<'a> {
    /// One for each of the model's turns.
    pub rounds: Vec<Round>,
    /// One for each call.
    pub results: Vec<ToolResult<'a>>,
}

pub(super) struct Round {
    /// Whether the turn's own messages can go back.
    pub is_native: bool,
    pub results: Range<usize>,
}

pub(super) fn pair<'a>(transcript: &Transcript<'a>, provider: Provider, form: &Form) -> Paired<'a> {
    let entries = transcript.entries;
    let mut paired = Paired { rounds: Vec::new(), results: Vec::new() };
    let mut ids = Ids { taken: HashSet::with_capacity(entries.len()), made: 0 };
    let is_own = |turn: &ModelTurn| (turn.provider, turn.maker) == (provider, transcript.maker);
    let finished = finished(entries, is_own);
    for (position, entry) in entries.iter().enumerate() {
        let Entry::Model(turn) = entry else { continue };
        let is_native = is_own(turn)
            && finished[position]
            && !turn.messages.is_empty()
            && (provider != Provider::OpenAiResponses || ids.take_items(turn));
        let outputs = match entries.get(position + 1) {
            Some(Entry::Results(outputs)) => &outputs[..],
            _ => &[],
        };
        let start = paired.results.len();
        for (position, call) in turn.calls.iter().enumerate() {
            let call_id = match call.id() {
                id if form.id.is_none() && (id.is_empty() || !is_native) => "".into(),
                id if is_native && ids.taken.insert(id.into()) => id.into(),
                _ => ids.make(),
            };
            let (is_error, text, media) = match outputs.get(position) {
                Some(CallOutput { status, text, media }) => {
                    (*status != Status::Done, &**text, *media)
                }
                None => (true, LOST.as_str(), &[][..]),
            };
            let (tool, caller) = (call.name(), call.caller().filter(|_| is_native));
            paired.results.push(ToolResult { call_id, tool, caller, is_error, text, media });
        }
        paired.rounds.push(Round { is_native, results: start..paired.results.len() });
    }
    paired
}

/// For each entry, false if it is a paused turn that its maker never went on with. Such a turn can
/// have a call of the provider's own tools with no result.
fn finished(entries: &[Entry], is_own: impl Fn(&ModelTurn) -> bool) -> Vec<bool> {
    let (mut finished, mut goes_on) = (vec![true; entries.len()], true);
    for (entry, is_finished) in entries.iter().zip(&mut finished).rev() {
        goes_on = match entry {
            Entry::Model(turn) => {
                *is_finished = goes_on || !turn.is_paused || !turn.calls.is_empty();
                *is_finished && is_own(turn)
            }
            Entry::Results(outputs) => goes_on && outputs.is_empty(),
            Entry::User(_) => false,
        };
    }
    finished
}

struct Ids<'a> {
    taken: HashSet<Cow<'a, str>>,
    made: u32,
}

impl<'a> Ids<'a> {
    /// Nine letters and digits are a form that every API takes, and all that Mistral does.
    fn make(&mut self) -> Cow<'a, str> {
        loop {
            self.made += 1;
            let id = Cow::<str>::from(format!("c{:08x}", self.made));
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }

    /// Whether the ids of the turn's items are new. Responses refuses one that it has seen.
    fn take_items(&mut self, turn: &ModelTurn<'a>) -> bool {
        // Some lookalikes give a call's item the id of the call.
        let items = turn.messages.iter().filter(|item| item.get("id") != item.get("call_id"));
        items.filter_map(|item| item["id"].as_str()).all(|id| self.taken.insert(id.into()))
    }
}
