//! What the observer gets.

use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;

use super::contain::{Fault, catch};
use super::ending::Ending;
use super::ledger::{Closed, Stage};
use super::state::Arrival;
use super::{Decision, Session, Why, clock};
use crate::text::shorten;
use crate::{Agent, Reason, Status};

/// One line of the audit log. It serializes as a flat object, without the absent fields.
///
/// Arguments, previews and outputs are in it only after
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
pub(super) struct Details {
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
}

/// What an [`Event`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// The call waits for a human.
    Asked,
    /// A human said yes. The call is still validated and authorized again.
    Approved,
    /// A human said no.
    Declined,
    /// The tool is about to run.
    Started,
    /// The call has its final outcome, whether or not the tool ran.
    Ended,
}

impl Event {
    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// When it happened.
    pub fn at(&self) -> SystemTime {
        clock::time(self.at_ms)
    }

    /// The name of the agent's type.
    pub fn agent(&self) -> &str {
        self.agent
    }

    /// The session's id in its store.
    pub fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }

    /// The tool's name as the model sent it.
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

    /// The text of the error, panic or time-out.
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

    /// What had brought in external data when a human is [`Asked`](EventKind::Asked).
    pub fn sources(&self) -> &[String] {
        &self.details.sources
    }

    /// Who decided, from [`Decision::by`].
    pub fn by(&self) -> Option<&str> {
        self.details.by.as_deref()
    }

    /// The remark from [`Decision::message`].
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
}

impl Details {
    pub fn decided(approval_id: &str, decision: &Decision) -> Self {
        Self {
            approval_id: Some(approval_id.to_owned()),
            by: decision.by.clone(),
            message: decision.message.clone(),
            ..Self::default()
        }
    }

    pub fn ended(self, ending: &Ending, with_values: bool) -> Self {
        Self {
            status: Some(ending.status()),
            reason: ending.reason,
            error: ending.error.as_deref().map(str::to_owned),
            output: with_values.then(|| ending.text.clone()),
            ..self
        }
    }
}

/// Which call an event is about.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    pub index: usize,
    pub arrival: Option<Arrival>,
}

impl<A: Agent> Session<A> {
    /// `details` is only called if there is an observer. Fails if either of them panics.
    #[inline]
    pub(super) fn report(
        &self,
        kind: EventKind,
        call: &Subject,
        details: impl FnOnce() -> Details,
    ) -> Result<(), Fault> {
        let Some(observer) = &self.settings.observer else { return Ok(()) };
        catch(|| observer(&self.event(kind, call, details())))
    }

    pub(super) fn report_closed(&self, closed: Vec<Closed>) {
        for Closed { arrival, index, slot } in closed {
            let Stage::Ended(ending) = &slot.stage else { continue };
            let call =
                Subject { id: &slot.call_id, tool: &slot.tool, index, arrival: Some(arrival) };
            let details = Details { approval_id: slot.approval_id, ..Details::default() };
            let with_values = self.settings.observe_values;
            let _ = self.report(EventKind::Ended, &call, || details.ended(ending, with_values));
        }
    }

    fn event(&self, kind: EventKind, call: &Subject, details: Details) -> Event {
        Event {
            kind,
            at_ms: clock::now(),
            agent: A::GRANT.name,
            session_id: self.keeper.id().map(str::to_owned),
            tool: shorten(call.tool),
            call_id: shorten(call.id),
            idempotency_key: call.arrival.map(|turn| turn.call_info(call.index).id().to_owned()),
            details,
        }
    }
}
