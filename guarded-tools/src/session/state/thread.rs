//! What a session remembers if it is a conversation's. The rules for it are in `conversation/`.

use super::turn::TurnSnapshot;
use crate::approval::{Answer, ApprovalRequest};
use crate::digest::Digest;

#[derive(Clone, Debug, Default)]
pub(crate) struct Thread {
    /// How many entries the log has.
    pub entries: u64,
    /// About how large they are.
    pub bytes: u64,
    /// The last of them, as text. The save of this state appends them, and takes them out.
    pub unsaved: Vec<String>,
    pub phase: Phase,
    /// Whoever asks the model or runs its calls. There is one at a time.
    pub driver: Option<Driver>,
    /// Set if the log has texts that wait behind a round.
    pub queued: Option<Speaker>,
    /// Of the latest text, until the model has replied.
    pub unanswered: Option<Digest>,
    pub halt: Option<Halt>,
    /// The model's replies since someone spoke.
    pub requests: usize,
    /// In, out and cached, over the whole conversation.
    pub tokens: [u64; 3],
    /// What became of the requests of the turn under way.
    pub settled: Vec<Settled>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Nobody has spoken yet.
    #[default]
    Empty,
    /// The model is to be asked.
    Due,
    /// This turn is in the ledger, and the log lacks its results.
    Calling(TurnSnapshot),
    Answered,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Driver {
    /// Random.
    pub id: u128,
    /// When it counts as gone.
    pub lapses_at_ms: u64,
    /// Whether it must start nothing more, and leave.
    pub is_cancelled: bool,
}

/// Of several queued texts, the greatest speaker counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Speaker {
    Outsider,
    User,
}

/// Why the model is not asked again, as its last turn has shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Steps,
    HandOff,
}

/// A request that no longer waits.
#[derive(Clone, Debug)]
pub(crate) struct Settled {
    /// The position of its call.
    pub index: usize,
    pub request: String,
    pub closure: Closure,
    /// When it stopped waiting, if that is known.
    pub at_ms: Option<u64>,
}

/// Why a request no longer waits.
#[derive(Clone, Debug)]
pub(crate) enum Closure {
    Answered(Answer),
    Expired,
    /// By a message or a stop, or because its approver had gone.
    Withdrawn,
}

impl Settled {
    /// `None` if nobody decided the request.
    pub fn answer(&self) -> Option<&Answer> {
        match &self.closure {
            Closure::Answered(answer) => Some(answer),
            Closure::Expired | Closure::Withdrawn => None,
        }
    }

    pub fn new(request: &ApprovalRequest, closure: Closure, at_ms: Option<u64>) -> Self {
        Self { index: request.0.binding.index, request: request.id().to_owned(), closure, at_ms }
    }
}
