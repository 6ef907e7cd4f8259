//! One turn as a session remembers it.

use crate::CallInfo;
use crate::Reason;
use crate::session::approval::{Answer, ApprovalRequest};
use crate::session::output::{CallResult, Outcome, Turn};

/// The session as a turn found it. The model wrote the turn then, so it is judged by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub slots: Vec<Slot>,
}

/// One call of a [`TurnRecord`].
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub call_id: String,
    pub tool: String,
    pub caller: Option<Box<str>>,
    pub approval_id: Option<String>,
    pub stage: Stage,
}

/// A call moves through these in order. It may skip some and never goes back, so it runs only once.
#[derive(Clone, Debug)]
pub(crate) enum Stage {
    Held {
        /// As they were sent, unless they are past a limit.
        arguments: Option<String>,
        /// Set if the call was settled together with an earlier one.
        decided: Option<Box<Decided>>,
    },
    Asked(ApprovalRequest),
    Running,
    Ended(CallResult),
}

/// What a human saw, and what they answered.
#[derive(Clone, Debug)]
pub(crate) struct Decided {
    pub request: ApprovalRequest,
    pub answer: Answer,
}

/// The right to write to a turn. It ends when the turn's next request is decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lease {
    /// The number alone would not do: it starts again in a session that takes a deleted one's id.
    pub turn: TurnSnapshot,
    pub claims: u64,
}

impl TurnSnapshot {
    pub fn exposed(&self) -> bool {
        self.sources > 0
    }

    pub fn within_steps(&self, index: usize) -> bool {
        index < self.steps
    }

    pub fn call_info(&self, index: usize) -> CallInfo {
        CallInfo::new(self.nonce, self.number, index)
    }

    pub fn idempotency_key(&self, index: usize) -> String {
        self.call_info(index).id().to_owned()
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
        self.slots.iter().find_map(Slot::request)
    }

    /// The turn as it stands, for someone who does not drive it.
    pub fn view(&self) -> Turn {
        let outcomes = self.slots.iter().enumerate().map(|(index, slot)| {
            let result = match &slot.stage {
                Stage::Held { .. } | Stage::Asked(_) => CallResult::of(Reason::ApprovalRequired),
                Stage::Running => self.snapshot.unknown(index),
                Stage::Ended(result) => result.clone(),
            };
            let outcome = Outcome::new(&slot.call_id, &slot.tool, slot.caller.as_deref(), result);
            Outcome { approval: slot.request().cloned(), ..outcome }
        });
        Turn::new(outcomes.collect())
    }

    pub fn has_ended(&self) -> bool {
        self.slots.iter().rev().all(|slot| matches!(slot.stage, Stage::Ended(_)))
    }
}

impl Slot {
    pub fn request(&self) -> Option<&ApprovalRequest> {
        match &self.stage {
            Stage::Asked(request) => Some(request),
            _ => None,
        }
    }
}
