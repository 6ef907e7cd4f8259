//! Which call this is, and what the observer hears of it.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crate::Reason;
use crate::approval::Verdict;
use crate::audit::{Details, EventKind, Subject};
use crate::contain::{CallSpan, Fault};
use crate::output::{CallResult, Outcome, ToolCall};
use crate::session::guard::{Guard, RunningCall};
use crate::session::persist::STORE_TIMEOUT;
use crate::session::state::{Decided, TurnSnapshot};
use crate::session::tools::Tool;

/// A call as the model sent it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sent<'a> {
    /// Its position in its turn.
    pub index: usize,
    pub id: &'a str,
    pub tool: &'a str,
    pub caller: Option<&'a str>,
    /// `None` if they were too large to keep.
    pub arguments: Option<&'a str>,
}

/// A [`Sent`] that owns its text.
pub(crate) struct OwnedCall {
    pub id: String,
    pub tool: String,
    pub caller: Option<Box<str>>,
    pub arguments: Option<String>,
}

pub(crate) struct Call<'a> {
    pub guard: &'a Arc<Guard>,
    pub sent: Sent<'a>,
    pub tool: Option<Tool>,
    /// `None` until the turn has arrived.
    pub turn: Option<TurnSnapshot>,
    /// What a human has said of it.
    pub decided: Option<Box<Decided>>,
    pub span: CallSpan,
    /// What every further event of this call says.
    pub details: Option<Box<Details>>,
    /// Set if its tool takes a `CallInfo`.
    pub link: Option<Arc<RunningCall>>,
    /// Whether the call counts as started, so that dropping it owes the observer an end.
    pub is_running: bool,
    /// Whether it goes on in the background, which will report its end.
    pub is_detached: bool,
}

impl OwnedCall {
    pub fn new(call: ToolCall, guard: &Guard) -> Self {
        let fits = |arguments: &String| arguments.len() <= guard.settings.max_input_bytes;
        let arguments = Some(call.arguments).filter(fits);
        Self { id: call.id, tool: call.name, caller: call.caller, arguments }
    }

    pub fn sent(&self, index: usize) -> Sent<'_> {
        let (caller, arguments) = (self.caller.as_deref(), self.arguments.as_deref());
        Sent { index, id: &self.id, tool: &self.tool, caller, arguments }
    }
}

impl Sent<'_> {
    pub fn without_arguments(&self) -> OwnedCall {
        let (id, tool) = (self.id.to_owned(), self.tool.to_owned());
        OwnedCall { id, tool, caller: self.caller.map(Into::into), arguments: None }
    }
}

impl<'a> Call<'a> {
    /// Looks the tool up.
    #[inline]
    pub fn new(guard: &'a Arc<Guard>, sent: Sent<'a>, turn: Option<TurnSnapshot>) -> Self {
        let mut call = Self::without_span(guard, sent, turn);
        call.span = CallSpan::new(guard.toolbox.grant.name, call.tool.map(|tool| tool.name()));
        call
    }

    /// For a call that is only tried out, or that has its span already.
    #[inline]
    pub fn without_span(guard: &'a Arc<Guard>, sent: Sent<'a>, turn: Option<TurnSnapshot>) -> Self {
        Self {
            guard,
            sent,
            tool: guard.look_up(sent.tool),
            turn,
            decided: None,
            span: CallSpan::none(),
            details: None,
            link: None,
            is_running: false,
            is_detached: false,
        }
    }

    #[inline]
    pub fn snapshot(&self) -> TurnSnapshot {
        self.turn.expect("a call that is admitted has arrived")
    }

    /// How long the call waits for a store that is down. A request that was taken cannot be decided
    /// again, so giving up at once would lose the human's yes. The turn's lease leaves this much time.
    #[inline]
    pub fn patience(&self) -> Duration {
        if self.decided.is_some() { STORE_TIMEOUT / 2 } else { Duration::ZERO }
    }

    /// Whether a sub-agent has set this flag of the call.
    #[inline]
    pub fn link_is(&self, flag: impl Fn(&RunningCall) -> &AtomicBool) -> bool {
        self.link.as_deref().is_some_and(|link| flag(link).load(SeqCst))
    }

    /// The arguments that a human has put in place of the model's.
    #[inline]
    pub fn edit(&self) -> Option<&str> {
        match &self.decided.as_ref()?.answer.verdict {
            Verdict::Edit(arguments) => Some(arguments),
            _ => None,
        }
    }

    /// Attaches a human's decision and reports it. The call's later events repeat who made it.
    pub fn decide(&mut self, decided: Decided) {
        let Decided { request, answer, .. } = &decided;
        // The session that asked may have read the tool's name more leniently than this one.
        self.tool = self.guard.look_up(request.tool());
        *self.details() = Details {
            approval_id: Some(request.id().to_owned()),
            by: answer.by.clone(),
            message: answer.message.clone(),
            edited: matches!(answer.verdict, Verdict::Edit(_)),
            ..Details::default()
        };
        let _ = match answer.verdict {
            Verdict::Approve | Verdict::Edit(_) => self.report(EventKind::Approved, |all, _| all),
            Verdict::Decline => self.report(EventKind::Declined, |all, _| all),
            Verdict::Unavailable | Verdict::Defer => Ok(()),
        };
        self.decided = Some(Box::new(decided));
    }

    /// Records the call's end for the observer. Nothing more may be done with the call.
    #[inline(always)]
    pub fn finish(&mut self, result: Box<CallResult>) -> Outcome {
        self.report_end(&result);
        self.span.record(result.status(), result.reason);
        let Sent { id, tool: sent, caller, .. } = self.sent;
        // The tool's name is all of what was sent, or what follows a namespace.
        let known = self.tool.map(|tool| tool.name()).filter(|name| name.len() == sent.len());
        let tool = known.map_or_else(|| Cow::Owned(sent.to_owned()), Cow::Borrowed);
        let (call_id, caller) = (id.into(), caller.map(Into::into));
        Outcome { tool, call_id, caller, result, approval: None }
    }

    pub fn details(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    /// `add` gets the details that all of the call's events have, and whether values are observed.
    #[inline]
    pub fn report(
        &self,
        kind: EventKind,
        add: impl Fn(Details, bool) -> Details,
    ) -> Result<(), Fault> {
        self.guard.report(kind, |with_values| {
            let idempotency_key = self.turn.map(|turn| turn.idempotency_key(self.sent.index));
            let subject = Subject { tool: self.sent.tool, call_id: self.sent.id, idempotency_key };
            (subject, add(self.details.as_deref().cloned().unwrap_or_default(), with_values))
        })
    }

    pub fn report_unconfirmed(&self, result: &CallResult) {
        let error = || result.error.as_deref().map(Into::into);
        let _ = self.report(EventKind::Unconfirmed, |all, _| Details { error: error(), ..all });
    }

    #[inline(always)]
    fn report_end(&mut self, result: &CallResult) {
        self.is_running = false;
        if let Some(link) = self.link.take()
            && matches!(result.reason, Some(Reason::TimedOut | Reason::OutcomeUnknown))
        {
            link.abandoned.raise();
        }
        if !self.is_detached {
            let _ =
                self.report(EventKind::Ended, |all, with_values| all.ended(result, with_values));
        }
    }
}

impl Drop for Call<'_> {
    #[inline]
    fn drop(&mut self) {
        if let (true, Some(turn)) = (self.is_running, self.turn) {
            let unknown = turn.unknown(self.sent.index);
            self.span.record(unknown.status(), unknown.reason);
            self.report_end(&unknown);
        } else if let Some(link) = &self.link {
            link.abandoned.raise();
        }
    }
}
