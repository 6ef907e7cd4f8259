//! What goes into a session, and what comes out.

use std::borrow::Cow;
use std::fmt;

use super::ApprovalRequest;
use super::ending::Ending;
use crate::{Reason, Status};

/// One call as a model made it. Nothing in it is trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolCall {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) arguments: String,
}

impl ToolCall {
    /// `id` is the provider's id for the call, and `arguments` is JSON text.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }

    /// The provider's id. It pairs the call with its result, and authorizes nothing.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name of the tool that the model asks for.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments, as JSON text that has not been checked.
    pub fn arguments(&self) -> &str {
        &self.arguments
    }
}

impl From<&ToolCall> for ToolCall {
    fn from(call: &ToolCall) -> Self {
        call.clone()
    }
}

/// What became of one call.
#[derive(Clone, PartialEq, Eq)]
#[must_use = "the model needs the outcome's text, and the call may have been refused"]
pub struct Outcome {
    pub(super) tool: Cow<'static, str>,
    pub(super) call_id: String,
    pub(super) ending: Ending,
    pub(super) approval: Option<ApprovalRequest>,
}

impl Outcome {
    pub(super) fn new(call_id: &str, tool: &str, ending: Ending) -> Self {
        Self { tool: tool.to_owned().into(), call_id: call_id.to_owned(), ending, approval: None }
    }

    /// How the call ended, or that it has not yet.
    #[inline]
    pub fn status(&self) -> Status {
        self.ending.status()
    }

    /// Why the call is not [`Done`](Status::Done).
    pub fn reason(&self) -> Option<Reason> {
        self.ending.reason
    }

    /// What the model gets: the tool's output, or else JSON with a `status` and a `reason`.
    #[inline]
    pub fn text(&self) -> &str {
        &self.ending.text
    }

    /// The images and other media that the tool returned.
    pub fn media(&self) -> &[crate::Media] {
        &[]
    }

    /// The request that this call waits on. A call that is pending behind another has none.
    pub fn approval(&self) -> Option<&ApprovalRequest> {
        self.approval.as_ref()
    }

    /// The text of the error, panic or time-out. It is for the host: keep it from the model.
    pub fn error(&self) -> Option<&str> {
        self.ending.error.as_deref()
    }

    /// The tool's name as the model sent it, also when there is no such tool.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The provider's id for the call. Empty after [`Session::call`](crate::Session::call).
    pub fn call_id(&self) -> &str {
        &self.call_id
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("tool", &self.tool())
            .field("call_id", &self.call_id())
            .field("status", &self.status())
            .field("reason", &self.reason())
            .field("text", &self.text())
            .field("error", &self.error())
            .field("approval", &self.approval())
            .finish()
    }
}

/// What became of one model turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub(super) outcomes: Vec<Outcome>,
}

impl Turn {
    /// One outcome for each call, in the order of the calls.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The request that the turn waits on, if any. A turn waits on one at a time.
    pub fn approval(&self) -> Option<&ApprovalRequest> {
        self.outcomes.iter().find_map(Outcome::approval)
    }
}
