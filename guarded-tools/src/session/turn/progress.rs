//! How far a turn has come, in memory and in the ledger.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use crate::Reason;
use crate::approval::{ApprovalRequest, Verdict};
use crate::output::{CallResult, Outcome, Turn};
use crate::rules::why_ask;
use crate::session::call::{Call, OwnedCall, TurnContext};
use crate::session::guard::Guard;
use crate::session::persist::{Presence, STORE_TIMEOUT};
use crate::session::state::{
    Checkpoint, Decided, Lease, Slot, SlotState, State, TurnRecord, TurnSnapshot,
};
use crate::session::tools::Tool;
use crate::sys::clock;

/// Each checkpoint writes the whole record, so a long turn has one for each tenth of its calls.
const MAX_CHECKPOINTS: usize = 10;

pub(super) struct Progress<'a> {
    pub guard: &'a Arc<Guard>,
    pub calls: &'a [OwnedCall],
    pub context: TurnContext,
    /// Of the first calls. `None` stands for a read that is still running.
    pub outcomes: Vec<Option<Outcome>>,
    /// By position, the decisions about calls whose turn has not come yet.
    pub decided: BTreeMap<usize, Decided>,
    /// If set, every further call ends with this result.
    pub halt: Option<CallResult>,
    /// The calls before this position have ended or are under way.
    pub begun: usize,
    /// This field and the next three are saved in the [`TurnRecord`], which explains them.
    pub is_owed: bool,
    stops_at: Option<usize>,
    spared_from: Option<u64>,
    pub requests: Vec<(usize, String)>,
    /// Set with the context's lease.
    presence: Option<Presence>,
    /// The ledger has the calls before this position as started, and the turn as ours until this time.
    recorded: (usize, u64),
}

/// By when a driver that starts work of this length now will have written to the ledger again.
pub(super) fn busy_until(work: Duration) -> u64 {
    clock::after(work.saturating_add(STORE_TIMEOUT))
}

impl<'a> Progress<'a> {
    pub fn new(guard: &'a Arc<Guard>, calls: &'a [OwnedCall], context: TurnContext) -> Self {
        Self {
            guard,
            calls,
            context,
            outcomes: Vec::with_capacity(calls.len()),
            decided: BTreeMap::new(),
            halt: None,
            begun: 0,
            is_owed: false,
            stops_at: None,
            spared_from: None,
            requests: Vec::new(),
            presence: None,
            recorded: (0, 0),
        }
    }

    /// The position of the next call.
    pub fn next(&self) -> usize {
        self.outcomes.len()
    }

    pub fn snapshot(&self) -> TurnSnapshot {
        self.context.snapshot.expect("a turn that asks has arrived")
    }

    /// The call at `index`, with what a human has said of it.
    pub fn call(&mut self, index: usize) -> Call<'a> {
        let mut call = Call::new(self.guard, self.calls[index].sent(index), self.context.snapshot);
        self.decided.remove(&index).into_iter().for_each(|decided| call.decide(decided));
        call
    }

    /// A call past the step limit is only refused, so it needs no place of its own in the order.
    pub fn runs_alone(&self, index: usize) -> bool {
        let found = self.guard.look_up(&self.calls[index].tool);
        self.decided.contains_key(&index)
            || self.context.snapshot.is_none_or(|turn| index < turn.steps)
                && found.is_some_and(|tool| !tool.is_concurrent())
    }

    /// The result of every call from here on, if the turn has been cut short.
    pub fn halted(&self) -> Option<CallResult> {
        let is_stopped = self.stops_at.is_some_and(|at| at <= self.next())
            || self.guard.is_interrupted(self.context.interrupts);
        self.halt.clone().or_else(|| is_stopped.then(|| CallResult::of(Reason::Interrupted)))
    }

    /// How the next call ends without going through its stages, if it does.
    pub fn refusal(&self, call: &Call) -> Option<CallResult> {
        let decided = call.decided.as_deref();
        let is_spared = |from| decided.is_some_and(|decided| decided.decision >= from);
        let is_cancelled = call.tool.is_some_and(|tool| tool.is_sink)
            && self.spared_from.is_some_and(|from| !is_spared(from));
        self.halted()
            .or_else(|| decided.and_then(|decided| CallResult::of_answer(&decided.answer)))
            .or_else(|| is_cancelled.then(|| CallResult::of(Reason::EarlierCallFailed)))
    }

    /// Takes note of what a call's end means for the calls after it.
    pub fn note(&mut self, has_effect: bool, decided: Option<&Decided>, result: &CallResult) {
        if matches!(result.reason, Some(Reason::StoreUnavailable | Reason::Interrupted)) {
            self.halt.get_or_insert_with(|| result.clone());
        }
        if has_effect && result.reason.is_some_and(|reason| reason != Reason::EarlierCallFailed) {
            let decline = decided.filter(|decided| decided.answer.verdict == Verdict::Decline);
            let spared_from = decline.map_or(u64::MAX, |decided| decided.decision);
            self.spared_from = self.spared_from.max(Some(spared_from));
        }
    }

    /// Ends the next call.
    pub fn end(&mut self, mut call: Call<'_>, result: Box<CallResult>) {
        self.note(call.tool.is_none_or(|tool| tool.has_effect), call.decided.as_deref(), &result);
        if call.link_is(|link| &link.is_stopped) {
            self.stops_at = Some(self.next() + 1);
        }
        self.outcomes.push(Some(call.finish(result)));
    }

    /// Makes sure that the ledger will have the next `calls` as started before they are. `work` is
    /// the longest that they can take.
    pub fn begin(&mut self, calls: &mut [Call], work: Duration) {
        let Some(lease) = self.context.lease else { return };
        self.begun = self.next() + calls.len();
        calls.iter_mut().for_each(|call| call.is_running = true);
        let (started, busy_until_ms) = self.recorded;
        // If a crash comes before its question, the model must hear that this call did not run.
        let will_ask = self.begun > started && matches!(calls, [call] if self.will_ask(call));
        self.context.is_start_unrecorded = will_ask;
        if self.begun <= started
            && clock::after(work.saturating_add(STORE_TIMEOUT / 2)) < busy_until_ms
        {
            return;
        }
        let tenth = self.next() + self.calls.len().div_ceil(MAX_CHECKPOINTS);
        let end = if will_ask { self.next() } else { tenth.clamp(self.begun, self.calls.len()) };
        self.recorded = (end, busy_until(work));
        let (running, results) = (self.next()..self.recorded.0, self.results());
        let checkpoint = Checkpoint { lease, results, running, busy_until_ms: self.recorded.1 };
        self.context.checkpoint = Some(Box::new(checkpoint));
    }

    /// Whether the call will ask, unless a permit spares it.
    fn will_ask(&self, call: &Call) -> bool {
        let exposed = self.snapshot().exposed();
        let asks = |tool: Tool| why_ask(tool.risk(tool.waiver.is_some()), exposed).is_some();
        call.decided.is_none() && call.tool.is_some_and(asks)
    }

    /// Becomes the turn's driver, or with `None` leaves the turn to others.
    pub fn hold(&mut self, lease: Option<Lease>) {
        self.presence.take().into_iter().for_each(Presence::leave);
        // A conversation has a lease of its own, which covers its turns.
        let vouched_for = lease.filter(|_| !self.guard.settings.is_conversation);
        (self.context.lease, self.presence) = (lease, vouched_for.map(Presence::new));
    }

    /// Goes on from a request that has just been decided.
    pub fn resume(&mut self, claimed: TurnRecord, decisions: Vec<Decided>) {
        let (index, busy_until_ms) = (decisions[0].request.0.binding.index, claimed.lapses_at_ms);
        self.resume_at(index, claimed, decisions);
        self.recorded = (index + 1, busy_until_ms);
    }

    /// Goes on from the call at `index`, which the ledger has as not started.
    pub fn resume_at(&mut self, index: usize, claimed: TurnRecord, decisions: Vec<Decided>) {
        self.context.snapshot = Some(claimed.snapshot);
        self.hold(Some(claimed.lease()));
        if self.outcomes.is_empty() {
            self.outcomes.extend(claimed.view().outcomes.into_iter().take(index).map(Some));
        }
        let earlier = claimed.slots.into_iter().filter_map(|slot| match slot.state {
            SlotState::Held { decided, .. } => decided.map(|decided| *decided),
            _ => None,
        });
        let by_position = |decided: Decided| (decided.request.0.binding.index, decided);
        self.decided = earlier.chain(decisions).map(by_position).collect();
        (self.is_owed, self.requests) = (claimed.is_owed, claimed.requests);
        (self.stops_at, self.spared_from) = (claimed.stops_at, claimed.spared_from);
    }

    /// The whole turn for the ledger, with its next call about to ask.
    pub fn record(&self, lease: Lease) -> TurnRecord {
        let slots = self.calls.iter().enumerate().map(|(index, call)| {
            let state = match self.outcomes.get(index) {
                Some(Some(outcome)) => SlotState::Ended(*outcome.result.clone()),
                _ => SlotState::Held {
                    arguments: call.arguments.clone().filter(|_| index < lease.turn.steps),
                    decided: self.decided.get(&index).cloned().map(Box::new),
                },
            };
            Slot {
                call_id: call.id.clone(),
                tool: call.tool.clone(),
                caller: call.caller.clone(),
                state,
            }
        });
        TurnRecord {
            snapshot: lease.turn,
            claims: lease.claims,
            lapses_at_ms: 0,
            is_owed: self.is_owed,
            stops_at: self.stops_at,
            spared_from: self.spared_from,
            requests: self.requests.clone(),
            slots: slots.collect(),
        }
    }

    /// Gives the next call and those after it `result`, and the first of them `request`.
    pub fn leave(&mut self, result: &CallResult, mut request: Option<ApprovalRequest>) -> Turn {
        for OwnedCall { id, tool, caller, .. } in &self.calls[self.next()..] {
            let outcome = Outcome::new(id, tool, caller.as_deref(), result.clone());
            self.outcomes.push(Some(Outcome { approval: request.take(), ..outcome }));
        }
        self.take_turn()
    }

    /// Gives up the turn, with the outcomes that it has.
    pub fn take_turn(&mut self) -> Turn {
        self.hold(None);
        let is_stopped =
            self.stops_at.is_some() || self.guard.is_interrupted(self.context.interrupts);
        Turn::new(mem::take(&mut self.outcomes).into_iter().flatten().collect(), is_stopped)
    }

    /// Saves the ends of a turn in which every call has ended.
    pub async fn finish(&mut self) -> Turn {
        // A conversation saves them itself, together with its log.
        let lease = self.context.lease.filter(|_| !self.guard.settings.is_conversation);
        let Some(lease) = lease else { return self.take_turn() };
        let (results, was_owed) = (self.results(), self.is_owed);
        let save = Arc::new(move |state: &mut State| {
            let is_closed = !state.ledger.is_held(lease);
            let turn = state.ledger.turn_mut(lease);
            let is_taken = turn.is_some_and(|turn| {
                let is_owed = mem::take(&mut turn.is_owed);
                is_closed && turn.stops_at.is_some() && was_owed && !is_owed
            });
            state.ledger.end(lease.turn, &results);
            is_taken
        });
        let (state, later) = (&self.guard.state, Arc::clone(&save));
        let saved = state.update(move |state| save(state)).await.ok();
        if saved.is_none() {
            state.update_later(move |state| _ = later(state));
        }
        Turn { is_replay: saved == Some(true), ..self.take_turn() }
    }

    /// Gives up the lease without waiting for the store. The calls that have not begun never will.
    pub fn abandon(&mut self) {
        let Some(lease) = self.context.lease.take() else { return };
        let (mut results, state) = (self.results(), &self.guard.state);
        let has_no_end = |index: &usize| self.outcomes.get(*index).is_none_or(Option::is_none);
        results.extend((0..self.begun).filter(has_no_end).map(|at| (at, lease.turn.unknown(at))));
        state.update_later(move |state| {
            state.ledger.end(lease.turn, &results);
            state.ledger.abandon(lease);
        });
        self.presence = None;
        let closed = state.in_memory().map(|mut state| state.ledger.sweep(clock::now()));
        self.guard.report_closed(&closed.unwrap_or_default());
    }

    fn results(&self) -> Vec<(usize, CallResult)> {
        let outcomes = self.outcomes.iter().enumerate();
        outcomes.filter_map(|(at, outcome)| Some((at, *outcome.as_ref()?.result.clone()))).collect()
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.abandon();
    }
}
