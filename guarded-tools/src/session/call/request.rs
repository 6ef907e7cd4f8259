//! A call's question for a human, and the two ways in which a call leaves its stages.

use std::sync::Arc;

use crate::approval::{ApprovalRequest, Binding, Request, Shown};
use crate::digest::Digest;
use crate::output::CallResult;
use crate::rules::{Arguments, Why};
use crate::session::persist::Unsaved;
use crate::session::state::{TurnSnapshot, UserText};
use crate::{Reason, input};

/// How a call ends that does not get to its body.
pub(crate) type Refused = Box<CallResult>;

/// How a call leaves its stages. It is two words, since each stage's future passes it on.
pub(crate) enum Exit {
    Ends(Box<CallResult>),
    Asks(Box<NewRequest>),
}

impl<T: Into<Refused>> From<T> for Exit {
    fn from(refused: T) -> Self {
        Self::Ends(refused.into())
    }
}

impl From<Reason> for Refused {
    fn from(reason: Reason) -> Self {
        Box::new(CallResult::of(reason))
    }
}

impl From<Unsaved> for Refused {
    fn from(unsaved: Unsaved) -> Self {
        Box::new(CallResult::unsaved(&unsaved.error))
    }
}

/// The part of an approval request that comes from the call and the tool's own code.
pub(crate) struct NewRequest {
    pub id: String,
    pub call_id: String,
    pub tool: &'static str,
    pub why: Why,
    pub preview: Option<String>,
    pub arguments: Arguments,
    pub binding: Binding,
}

impl NewRequest {
    /// Adds what the session knows.
    pub fn complete(
        &self,
        (sources, user_text): (&[String], &UserText),
        turn: TurnSnapshot,
        expires_at_ms: u64,
        following: Vec<ApprovalRequest>,
    ) -> ApprovalRequest {
        let Arguments { shape, json } = &self.arguments;
        ApprovalRequest(Arc::new(Request {
            id: self.id.clone(),
            call_id: self.call_id.clone(),
            tool: self.tool.to_owned(),
            why: self.why,
            sources: sources.iter().take(turn.sources).cloned().collect(),
            preview: self.preview.clone().map(Shown::lines),
            destinations: user_text.judge(&input::destinations(shape, json)),
            arguments: (**json).clone(),
            idempotency_key: turn.idempotency_key(self.binding.index),
            expires_at_ms,
            following,
            evidence: None,
            binding: self.binding.clone(),
        }))
    }

    /// The digests under which a decline of this call would be remembered. Formats 1 and 2 hold
    /// declines without their previews.
    pub fn declined_as(&self) -> Vec<Digest> {
        let digests = |preview| self.binding.declined_as(self.tool, &self.arguments.json, preview);
        [self.preview.as_deref(), None].map(digests).concat()
    }
}
