//! One turn as a session remembers it.

use std::sync::Arc;

use crate::Reason;
use crate::approval::{Answer, ApprovalRequest};
use crate::declare::{CallInfo, Cancellation};
use crate::output::{CallResult, Outcome, Turn};

/// The session as a turn found it. The model wrote the turn then, so it is judged by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TurnSnapshot {
    pub nonce: u128,
    pub number: u64,
    /// How many sources there were.
    pub sources: usize,
    /// How many of its calls are within the step limit.
    pub steps: usize,
}

/// A turn that has asked for approval.
#[derive(Clone, Debug)]
pub(crate) struct TurnRecord {
    pub snapshot: TurnSnapshot,
    /// How many of its requests have been decided.
    pub claims: u64,
    /// When its request expires, or when whoever drives the turn counts as gone.
    pub lapses_at_ms: u64,
    /// Whether the host has got the turn as pending, and not yet with its results.
    pub is_owed: bool,
    /// The position of the first call that a stop cancels.
    pub stops_at: Option<usize>,
    /// Set once a sink has not succeeded. Later sinks then run only with a yes from the decision
    /// of this number, or from a later one.
    pub spared_from: Option<u64>,
    /// The id of each request that it has made, with the position of its call.
    pub requests: Vec<(usize, String)>,
    pub slots: Vec<Slot>,
}

/// One call of a [`TurnRecord`].
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub call_id: String,
    pub tool: String,
    pub caller: Option<Box<str>>,
    pub state: SlotState,
}

/// Only the holder of the turn's [`Lease`] starts its calls, so each runs at most once.
#[derive(Clone, Debug)]
pub(crate) enum SlotState {
    Held {
        /// `None` if they are past a limit, and while a driver has them in memory.
        arguments: Option<String>,
        /// Set if the call was settled together with an earlier one.
        decided: Option<Box<Decided>>,
    },
    Asked(ApprovalRequest),
    /// The call may have started.
    Running,
    Ended(CallResult),
}

/// What a human saw, and what they answered.
#[derive(Clone, Debug)]
pub(crate) struct Decided {
    pub request: ApprovalRequest,
    pub answer: Answer,
    /// Which of the turn's decisions it was part of.
    pub decision: u64,
}

/// The right to write to a turn. It ends when the turn's next request is decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lease {
    /// The number alone would not do: it starts again in a session that takes a deleted one's id.
    pub turn: TurnSnapshot,
    pub claims: u64,
}

impl TurnSnapshot {
    #[inline]
    pub fn exposed(&self) -> bool {
        self.sources > 0
    }

    #[inline]
    pub fn call_info(&self, index: usize, link: Option<Arc<dyn Cancellation>>) -> CallInfo {
        CallInfo::new(self.nonce, self.number, index, link)
    }

    pub fn idempotency_key(&self, index: usize) -> String {
        self.call_info(index, None).id().to_owned()
    }

    /// The result of a call that has started and has no recorded end.
    pub fn unknown(&self, index: usize) -> CallResult {
        CallResult::unknown(&self.idempotency_key(index))
    }
}

impl TurnRecord {
    pub fn lease(&self) -> Lease {
        Lease { turn: self.snapshot, claims: self.claims }
    }

    /// The request that the turn waits on.
    pub fn request(&self) -> Option<&ApprovalRequest> {
        let (index, _) = self.requests.last()?;
        match &self.slots.get(*index)?.state {
            SlotState::Asked(request) => Some(request),
            _ => None,
        }
    }

    /// The id of the latest request for the call at `index`.
    pub fn request_id(&self, index: usize) -> Option<&str> {
        self.requests.iter().rfind(|(at, _)| *at == index).map(|(_, id)| &**id)
    }

    /// The turn as it stands, for someone who does not drive it. Its calls are pending only if it
    /// has a request to resolve.
    pub fn view(&self) -> Turn {
        const MAY_STILL_RUN: &str =
            "The call has not started yet, but it still may. Do not repeat it without checking.";
        let held = match self.request() {
            Some(_) => CallResult::of(Reason::ApprovalRequired),
            None => CallResult::saying(Reason::OutcomeUnknown, Some(MAY_STILL_RUN)),
        };
        let outcomes = self.slots.iter().enumerate().map(|(index, slot)| {
            let (result, approval) = match &slot.state {
                SlotState::Held { .. } => (held.clone(), None),
                SlotState::Asked(request) => (held.clone(), Some(request.clone())),
                SlotState::Running => (self.snapshot.unknown(index), None),
                SlotState::Ended(result) => (result.clone(), None),
            };
            let outcome = Outcome::new(&slot.call_id, &slot.tool, slot.caller.as_deref(), result);
            Outcome { approval, ..outcome }
        });
        Turn::new(outcomes.collect(), self.stops_at.is_some())
    }

    /// Ends the calls that have no end, and gives their positions.
    pub fn end_all(&mut self, not_started: &CallResult) -> Vec<usize> {
        let mut calls = Vec::new();
        for (index, slot) in self.slots.iter_mut().enumerate() {
            slot.state = SlotState::Ended(match slot.state {
                SlotState::Held { .. } | SlotState::Asked(_) => not_started.clone(),
                SlotState::Running => self.snapshot.unknown(index),
                SlotState::Ended(_) => continue,
            });
            calls.push(index);
        }
        calls
    }

    pub fn has_ended(&self) -> bool {
        self.slots.iter().rev().all(|slot| matches!(slot.state, SlotState::Ended(_)))
    }
}

impl Slot {
    /// A known end is never replaced by `outcome_unknown`, whichever is saved last.
    pub fn end(&mut self, result: &CallResult) {
        if !result.is_unknown()
            || !matches!(&self.state, SlotState::Ended(old) if !old.is_unknown())
        {
            self.state = SlotState::Ended(result.clone());
        }
    }
}
