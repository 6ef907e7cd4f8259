//! What a conversation does next.

use std::sync::Arc;

use super::change::{Change, Limits};
use super::settled::take_back;
use crate::ApprovalRequest;
use crate::conversation::history::Entry;
use crate::conversation::step::StopReason;
use crate::session::state::{Halt, Phase, SlotState, State, Thread, TurnRecord, TurnSnapshot};
use crate::sys::clock;

pub(super) const MAX_HISTORY_BYTES: u64 = 256 << 20;

pub(crate) enum Next {
    /// Another drives, or a sink whose driver has gone is still running.
    Wait,
    AskModel,
    /// Run the calls of the turn that was just stored.
    Run(TurnSnapshot, Arc<Entry>),
    /// Take the call at this position through its stages again.
    AskAnew(Box<TurnRecord>, usize),
    /// Carry out the caller's decision.
    Resolve(TurnSnapshot),
    /// The lease is given back.
    Rest(Rest),
}

/// A step, without what it needs from the log.
pub(crate) enum Rest {
    Answer,
    Question(ApprovalRequest),
    Stopped(StopReason),
    Full,
}

impl Change<'_> {
    /// Takes the lease, mends what an earlier driver left, and says what to do. With `is_patient`,
    /// it waits for a sink that still runs rather than log it as unknown.
    pub fn advance(&mut self, me: u128, is_patient: bool) -> Next {
        if !self.take_lease(me) {
            return Next::Wait;
        }
        let is_cancelled = !self.may_go_on(me);
        if let Phase::Calling(turn) = self.thread.phase {
            if let Some(is_left_to_host) = self.question(turn).map(|turn| turn.is_owed) {
                // Otherwise an approver had it, in a process or a future that is gone.
                if !is_left_to_host {
                    return self.ask_anew(turn);
                }
            } else if is_patient && self.is_unfinished(turn) {
                self.thread.driver = None;
                return Next::Wait;
            } else {
                self.log_results(turn);
            }
        }
        // In a sub-agent, the call that started it may have been cancelled.
        let is_orphan = self.guard.is_interrupted(u64::MAX);
        if is_cancelled || is_orphan {
            let is_stop = is_orphan || self.state.stop.is_some();
            return self.leave(Rest::Stopped(if is_stop {
                StopReason::Stop
            } else {
                StopReason::NewMessage
            }));
        }
        self.hear_queued();
        match rest(self.state, &self.thread, self.limits) {
            Some(rest) => self.leave(rest),
            None => Next::AskModel,
        }
    }

    /// Takes back the request that the turn waits on, so that its call can ask again.
    pub(super) fn ask_anew(&mut self, turn: TurnSnapshot) -> Next {
        let turn = self.state.ledger.find(turn).expect("the turn is in the ledger");
        let request = turn.request().expect("the turn waits").clone();
        let (index, arguments) = (request.0.binding.index, Some(request.0.binding.replay.clone()));
        turn.slots[index].state = SlotState::Held { arguments, decided: None };
        turn.requests.retain(|(at, _)| *at != index);
        (turn.claims, turn.is_owed) = (turn.claims.wrapping_add(1), false);
        self.thread.settled.extend(take_back(&request, Some(clock::now())));
        Next::AskAnew(Box::new(turn.clone()), index)
    }

    pub(super) fn leave(&mut self, rest: Rest) -> Next {
        self.thread.driver = None;
        Next::Rest(rest)
    }
}

/// The step that the conversation is at, if there is nothing to do. It ignores the driver.
pub(crate) fn rest(state: &State, thread: &Thread, limits: Limits) -> Option<Rest> {
    let stopped = |reason| Some(Rest::Stopped(reason));
    let [input, output, _] = thread.tokens;
    match thread.phase {
        Phase::Empty => return stopped(StopReason::Empty),
        Phase::Answered if thread.queued.is_none() => return Some(Rest::Answer),
        Phase::Calling(turn) if turn.number > state.interrupted_through => {
            let turn = state.ledger.open().find(|open| open.snapshot == turn && open.is_owed);
            return turn.and_then(TurnRecord::request).cloned().map(Rest::Question);
        }
        _ if state.stop.is_some() => return stopped(StopReason::Stop),
        Phase::Due if thread.queued.is_none() => {}
        _ => return None,
    }
    match thread.halt {
        Some(Halt::HandOff) => stopped(StopReason::HandOff),
        Some(Halt::Steps) => stopped(StopReason::MaxSteps),
        None if thread.requests >= limits.max_requests => stopped(StopReason::MaxRequests),
        None if input.saturating_add(output) >= limits.max_tokens => stopped(StopReason::MaxTokens),
        None => (thread.bytes > MAX_HISTORY_BYTES).then_some(Rest::Full),
    }
}
