//! What the observer gets.

use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;

use crate::output::CallResult;
use crate::rules::Why;
use crate::sys::clock;
use crate::text::{Revealed, shorten};
use crate::{Reason, Status};

/// One line of the audit log. It serializes as a flat object, without the absent fields.
///
/// Arguments, previews, outputs and visible errors are in it only after
/// [`observe_values`](crate::SessionBuilder::observe_values). Names and ids that the model chose
/// are shortened.
#[derive(Clone, Debug, Serialize)]
pub struct Event {
    kind: EventKind,
    at_ms: u64,
    agent: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<String>,
    tool: String,
    call_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    idempotency_key: Option<String>,
    #[serde(flatten)]
    details: Details,
}

/// The fields that only some events have.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown_keys: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original_arguments: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permit_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Vec<String>>,
}

/// What an [`Event`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// The call waits for a human.
    Asked,
    /// A human approved the call, or a permit did. The call is still validated and authorized.
    Approved,
    /// A human said no.
    Declined,
    /// The tool is about to run.
    Started,
    /// The call has its final outcome, whether or not the tool ran. An expired request is reported
    /// when the session next makes, resolves or lists a request.
    Ended,
    /// The call has no result yet, and its caller has stopped waiting or is gone. An
    /// [`Ended`](Self::Ended) with the same idempotency key, earlier or later, says what happened.
    Unconfirmed,
    /// A permit was given.
    Permitted,
    /// A permit was revoked.
    Revoked,
    /// The host or the model has set a plan.
    Planned,
}

impl Event {
    pub(crate) fn new(
        kind: EventKind,
        agent: &'static str,
        session_id: Option<&str>,
        subject: Subject,
        details: Details,
    ) -> Self {
        Self {
            kind,
            at_ms: clock::now(),
            agent,
            session_id: session_id.map(str::to_owned),
            tool: Revealed(&shorten(subject.tool)).to_string(),
            call_id: Revealed(&shorten(subject.call_id)).to_string(),
            idempotency_key: subject.idempotency_key,
            details,
        }
    }

    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// When it happened.
    pub fn at(&self) -> SystemTime {
        clock::time(self.at_ms)
    }

    /// The agent's `name`, which is that of its type unless it declares one.
    pub fn agent(&self) -> &str {
        self.agent
    }

    /// The session's id in its store.
    pub fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }

    /// The tool's name as the model sent it, or that of a permit. Empty for the host's plan.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The provider's id for the call.
    pub fn call_id(&self) -> &str {
        &self.call_id
    }

    /// The call's [`CallInfo::id`](crate::CallInfo::id), which ties its events together. Absent if
    /// the store was down when the turn arrived.
    pub fn idempotency_key(&self) -> Option<&str> {
        self.idempotency_key.as_deref()
    }

    /// How the call [`Ended`](EventKind::Ended).
    pub fn status(&self) -> Option<Status> {
        self.details.status
    }

    /// Why the call ended without being done.
    pub fn reason(&self) -> Option<Reason> {
        self.details.reason
    }

    /// The text of the error, panic or time-out. An error that the model gets too is here only if
    /// values are observed.
    pub fn error(&self) -> Option<&str> {
        self.details.error.as_deref()
    }

    /// The first keys in the arguments that the tool does not declare.
    pub fn unknown_keys(&self) -> &[String] {
        &self.details.unknown_keys
    }

    /// The id of the call's approval request.
    pub fn approval_id(&self) -> Option<&str> {
        self.details.approval_id.as_deref()
    }

    /// Why a human is [`Asked`](EventKind::Asked).
    pub fn why(&self) -> Option<Why> {
        self.details.why
    }

    /// The session's [sources](crate#source) when a human is [`Asked`](EventKind::Asked).
    pub fn sources(&self) -> &[String] {
        &self.details.sources
    }

    /// Who decided or gave the permit, from [`Decision::by`](crate::Decision::by) or
    /// [`Permit::by`](crate::Permit::by).
    pub fn by(&self) -> Option<&str> {
        self.details.by.as_deref()
    }

    /// The remark from [`Decision::message`](crate::Decision::message).
    pub fn message(&self) -> Option<&str> {
        self.details.message.as_deref()
    }

    /// The validated arguments of a call that is asked about or started, if values are observed.
    pub fn arguments(&self) -> Option<&Value> {
        self.details.arguments.as_ref()
    }

    /// The preview that a human is shown, if values are observed.
    pub fn preview(&self) -> Option<&str> {
        self.details.preview.as_deref()
    }

    /// The text that the model gets, if values are observed.
    pub fn output(&self) -> Option<&str> {
        self.details.output.as_deref()
    }

    /// Whether a human replaced the call's arguments with [`Decision::edit`](crate::Decision::edit).
    pub fn edited(&self) -> bool {
        self.details.edited
    }

    /// What the model had sent, on the start of a call that was edited, if values are observed.
    pub fn original_arguments(&self) -> Option<&Value> {
        self.details.original_arguments.as_ref()
    }

    /// The id of the permit that is given or revoked, or under which the call runs.
    pub fn permit_id(&self) -> Option<&str> {
        self.details.permit_id.as_deref()
    }

    /// What a new permit allows, in words. The values in its conditions are there only if values
    /// are observed.
    pub fn permit(&self) -> Option<&str> {
        self.details.permit.as_deref()
    }

    /// The steps of a new plan, each in the words of [`permit`](Self::permit). Absent if the model
    /// has said that its task cannot be planned.
    pub fn plan(&self) -> Option<&[String]> {
        self.details.plan.as_deref()
    }
}

/// The call or the tool that an event is about.
#[derive(Default)]
pub(crate) struct Subject<'a> {
    pub tool: &'a str,
    pub call_id: &'a str,
    pub idempotency_key: Option<String>,
}

impl Details {
    pub fn ended(self, result: &CallResult, with_values: bool) -> Self {
        Self {
            status: Some(result.status()),
            reason: result.reason,
            error: result
                .error
                .as_deref()
                .filter(|_| with_values || !result.is_error_visible)
                .map(Into::into),
            output: with_values.then(|| result.text.clone()),
            ..self
        }
    }
}
