//! What goes into a session, and what comes out.

use std::borrow::Cow;
use std::fmt;

use super::result::CallResult;
use crate::approval::ApprovalRequest;
use crate::{Media, Reason, Status};

/// One call as a model made it. Nothing in it is trusted.
#[derive(Clone, Debug, Eq)]
pub struct ToolCall {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) arguments: String,
    pub(crate) caller: Option<Box<str>>,
    /// What the model had read, unseen by the session, when it made the call.
    pub(crate) source: Option<&'static str>,
}

impl ToolCall {
    /// `id` is the provider's id for the call, and `arguments` is JSON text.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        let (id, name, arguments) = (id.into(), name.into(), arguments.into());
        Self { id, name, arguments, caller: None, source: None }
    }

    /// Marks the call as written after the model read external data from `source`. A session that
    /// is given the call records that first.
    pub(crate) fn after_reading(self, source: &'static str) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Attaches what a provider wants repeated on the call's result.
    pub(crate) fn with_caller(self, caller: Option<String>) -> Self {
        Self { caller: caller.map(Into::into), ..self }
    }

    /// What [`with_caller`](Self::with_caller) attached.
    pub(crate) fn caller(&self) -> Option<&str> {
        self.caller.as_deref()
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

/// Compares what the model wrote, and not what it had read by then.
impl PartialEq for ToolCall {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.name, &self.arguments, &self.caller)
            == (&other.id, &other.name, &other.arguments, &other.caller)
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
    pub(crate) tool: Cow<'static, str>,
    pub(crate) call_id: Box<str>,
    pub(crate) caller: Option<Box<str>>,
    pub(crate) result: Box<CallResult>,
    pub(crate) approval: Option<ApprovalRequest>,
}

impl Outcome {
    pub(crate) fn new(call_id: &str, tool: &str, caller: Option<&str>, result: CallResult) -> Self {
        let (tool, caller) = (tool.to_owned().into(), caller.map(Into::into));
        Self { tool, call_id: call_id.into(), caller, result: result.into(), approval: None }
    }

    /// What [`ToolCall::with_caller`] attached.
    pub(crate) fn caller(&self) -> Option<&str> {
        self.caller.as_deref()
    }

    /// How the call ended, or that it has not yet.
    #[inline]
    pub fn status(&self) -> Status {
        self.result.status()
    }

    /// Why the call is not [`Done`](Status::Done).
    pub fn reason(&self) -> Option<Reason> {
        self.result.reason
    }

    /// What the model gets: the tool's output, or else JSON with a `status` and a `reason`.
    #[inline]
    pub fn text(&self) -> &str {
        &self.result.text
    }

    /// The images and other media that the tool returned.
    pub fn media(&self) -> &[Media] {
        &self.result.media
    }

    /// The request that this call waits on. A call that is pending behind another has none.
    pub fn approval(&self) -> Option<&ApprovalRequest> {
        self.approval.as_ref()
    }

    /// The text of the error, panic or time-out. It is for the host: keep it from the model.
    pub fn error(&self) -> Option<&str> {
        self.result.error.as_deref()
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
            .field("media", &self.media())
            .field("error", &self.error())
            .field("approval", &self.approval())
            .finish()
    }
}

/// What became of one model turn. Two turns are equal if their outcomes are.
#[derive(Clone, Debug)]
pub struct Turn {
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) is_replay: bool,
    pub(crate) is_stopped: bool,
}

impl Turn {
    pub(crate) fn new(outcomes: Vec<Outcome>, is_stopped: bool) -> Self {
        Self { outcomes, is_replay: false, is_stopped }
    }

    /// Results for calls whose turn was lost with its future or its process, so that the history
    /// stays valid. Each is [`OutcomeUnknown`](Reason::OutcomeUnknown), since it may have run.
    ///
    /// ```
    /// use guarded_tools::{Reason, ToolCall, Turn};
    ///
    /// let turn = Turn::interrupted([ToolCall::new("call_1", "pay", "{}")]);
    /// assert_eq!(turn.outcomes()[0].reason(), Some(Reason::OutcomeUnknown));
    /// ```
    pub fn interrupted(calls: impl IntoIterator<Item = impl Into<ToolCall>>) -> Self {
        let lost = CallResult::of(Reason::OutcomeUnknown).because("the call's turn was lost");
        let outcomes = calls.into_iter().map(Into::into).map(|call: ToolCall| {
            Outcome::new(&call.id, &call.name, call.caller.as_deref(), lost.clone())
        });
        Self::new(outcomes.collect(), false)
    }

    /// One outcome for each call, in the order of the calls.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The request that the turn waits on, if any. A turn waits on one at a time.
    pub fn approval(&self) -> Option<&ApprovalRequest> {
        self.outcomes.iter().find_map(Outcome::approval)
    }

    /// Whether this is a copy of a turn that another caller has received. Either the request had
    /// already been decided or had expired, so that this [`resolve`](crate::Session::resolve)
    /// changed nothing, or an [`interrupt`](crate::Session::interrupt) in another process returned
    /// the turn.
    pub fn is_replay(&self) -> bool {
        self.is_replay
    }

    /// Whether an [`interrupt`](crate::Session::interrupt) or a [`stop`](crate::Decision::stop)
    /// ended it. A loop should then go back to the user.
    pub fn is_stopped(&self) -> bool {
        let is_interrupted = |outcome: &Outcome| outcome.reason() == Some(Reason::Interrupted);
        self.approval().is_none() && (self.is_stopped || self.outcomes.iter().any(is_interrupted))
    }
}

impl PartialEq for Turn {
    fn eq(&self, other: &Self) -> bool {
        self.outcomes == other.outcomes
    }
}

impl Eq for Turn {}
