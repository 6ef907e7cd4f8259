//! A request before the session's state has had its say.

use std::sync::Arc;

use serde_json::Value;

use crate::digest::Digest;
use crate::session::approval::{ApprovalRequest, Binding, Request};
use crate::session::rules::Why;
use crate::session::state::{State, TurnSnapshot};

/// All of an approval request that the call and the tool's own code have a part in.
pub(crate) struct Draft {
    pub id: String,
    pub call_id: String,
    pub tool: &'static str,
    pub why: Why,
    pub preview: Option<String>,
    /// The path and the text of each.
    pub destinations: Vec<(String, String)>,
    pub arguments: Arc<Value>,
    pub binding: Binding,
    /// The digests under which a decline of this call would be remembered.
    pub declined_as: [Digest; 2],
}

impl Draft {
    pub fn request(
        &self,
        state: &State,
        turn: TurnSnapshot,
        expires_at_ms: u64,
        following: Vec<ApprovalRequest>,
    ) -> ApprovalRequest {
        ApprovalRequest(Arc::new(Request {
            id: self.id.clone(),
            call_id: self.call_id.clone(),
            tool: self.tool.to_owned(),
            why: self.why,
            sources: state.sources.iter().take(turn.sources).cloned().collect(),
            preview: self.preview.clone(),
            destinations: state.user_text.judge(&self.destinations),
            arguments: Value::clone(&self.arguments),
            idempotency_key: turn.idempotency_key(self.binding.index),
            expires_at_ms,
            following,
            binding: self.binding.clone(),
        }))
    }

    /// Whether a human who saw `request` has seen all of this.
    pub fn was_shown_as(&self, ApprovalRequest(request): &ApprovalRequest) -> bool {
        self.binding.declaration == request.binding.declaration
            && *self.arguments == request.arguments
            && self.preview == request.preview
    }
}
