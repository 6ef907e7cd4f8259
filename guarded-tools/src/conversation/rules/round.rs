//! Ends a round: each call gets its one true result, and the texts that waited take their place.

use super::change::Change;
use super::settled::all_closed;
use crate::conversation::history::{Ended, Entry};
use crate::output::CallResult;
use crate::session::state::{
    Halt, Ledger, Phase, Slot, SlotState, Speaker, TurnRecord, TurnSnapshot,
};
use crate::sys::clock;
use crate::{Reason, Status};

const NOT_STARTED: &str = "Nothing ran. The turn was cut short before this call started. Make the \
    call again if it is still needed.";

/// Puts what a driver has seen of its turn's calls in the ledger. It is harmless to repeat.
pub(crate) fn record_results(ledger: &mut Ledger, turn: TurnSnapshot, results: &[CallResult]) {
    let Some(turn) = ledger.find(turn) else { return };
    for (slot, result) in turn.slots.iter_mut().zip(results) {
        // The ledger knows better whether a call that the driver lost sight of has started.
        let is_vague = result.is_unknown() && !matches!(slot.state, SlotState::Running);
        if result.status() != Status::Pending && !is_vague {
            slot.end(result);
        }
    }
}

impl Change<'_> {
    /// The turn, if it waits on a request that has not been withdrawn.
    pub(super) fn question(&mut self, turn: TurnSnapshot) -> Option<&mut TurnRecord> {
        let stands = turn.number > self.state.interrupted_through;
        self.state.ledger.find(turn).filter(|turn| stands && turn.request().is_some())
    }

    /// Whether one of the turn's sinks goes on in the background.
    pub(super) fn is_unfinished(&mut self, turn: TurnSnapshot) -> bool {
        let calls = self.state.ledger.find(turn).map_or(0, |turn| turn.slots.len());
        let unfinished = &self.state.unfinished;
        !unfinished.is_empty()
            && (0..calls).any(|index| unfinished.contains_key(&turn.idempotency_key(index)))
    }

    /// Moves the turn from the ledger to the log. Nobody may be driving it.
    pub(super) fn log_results(&mut self, turn: TurnSnapshot) {
        let was_stopped = turn.number <= self.state.interrupted_through;
        let not_started =
            CallResult::saying(Reason::Interrupted, (!was_stopped).then_some(NOT_STARTED));
        let record = self.state.ledger.find(turn).expect("the turn is in the ledger");
        let requests = all_closed(&self.thread, record, Some(clock::now()));
        self.thread.settled.clear();
        let closed = self.state.ledger.take(turn, &not_started).expect("the turn is in the ledger");
        let slots = closed.turn.slots.iter().cloned().enumerate();
        let ended = slots.map(|(index, Slot { tool, state, .. })| {
            let SlotState::Ended(result) = state else { unreachable!("every call has ended") };
            let is_sink = self.guard.look_up(&tool).is_none_or(|tool| tool.is_sink);
            let idempotency_key = is_sink.then(|| turn.idempotency_key(index));
            Ended { result, is_sink, idempotency_key, requests: Vec::new() }
        });
        let mut ended: Vec<_> = ended.collect();
        for settled in requests {
            if let Some(ended) = ended.get_mut(settled.index) {
                ended.requests.push(settled);
            }
        }
        if ended.iter().any(|ended| ended.result.reason == Some(Reason::HandedOff)) {
            self.thread.halt = Some(Halt::HandOff);
        }
        self.thread.phase = Phase::Due;
        self.append(Entry::Results(ended));
        self.effects.closed.push(closed);
    }

    /// Lets the model hear the texts that were queued, unless a turn is still under way.
    pub(super) fn hear_queued(&mut self) {
        if !matches!(self.thread.phase, Phase::Calling(_))
            && let Some(speaker) = self.thread.queued.take()
        {
            self.append(Entry::Heard);
            self.hear(speaker);
        }
    }

    /// Resets what this speaker may reset.
    pub(super) fn hear(&mut self, speaker: Speaker) {
        (self.thread.phase, self.thread.requests, self.state.steps) = (Phase::Due, 0, 0);
        self.thread.halt.take_if(|halt| speaker == Speaker::User || *halt == Halt::Steps);
        if speaker == Speaker::User {
            // The text ended the stop when it came, so this one came after it.
            let stop = self.state.stop;
            self.state.reset_limits();
            self.state.stop = stop;
        }
    }
}
