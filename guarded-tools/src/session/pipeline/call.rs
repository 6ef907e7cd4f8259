//! One call, and what the observer hears of it.

use std::borrow::Cow;
use std::time::Duration;

use super::draft::Draft;
use crate::CallInfo;
use crate::session::approval::Verdict;
use crate::session::audit::{Details, EventKind, Subject};
use crate::session::contain::{Deadline, Fault};
use crate::session::guard::Guard;
use crate::session::output::{CallResult, Outcome};
use crate::session::span::CallSpan;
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

pub(crate) struct Call<'a> {
    pub(super) guard: &'a Guard,
    pub(super) sent: Sent<'a>,
    pub(super) tool: Option<Tool<'a>>,
    /// `None` until the turn has arrived.
    pub(super) turn: Option<TurnSnapshot>,
    pub(super) approval: Approval,
    pub(super) span: CallSpan,
    /// What every further event of this call says.
    details: Option<Box<Details>>,
    /// Whether the call counts as started, so that dropping it owes the observer an end.
    pub(super) is_running: bool,
}

/// What a human has said of a call.
pub(super) enum Approval {
    None,
    /// They approved it together with an earlier call. It has yet to prove to be what they saw.
    Ahead(Box<Decided>),
    /// They approved its own request, and the claim has recorded its start.
    Claimed(Box<Decided>),
}

/// What the stages that call the user's code share.
pub(super) struct Attempt {
    pub info: CallInfo,
    /// One limit covers `authorize`, and `preview` or the body.
    pub deadline: Deadline,
}

/// Why a call does not get to the next stage. The boxes keep a call that goes well from moving much.
pub(super) enum Stop {
    Ends(Box<CallResult>),
    /// It ends with an error of a source's hook that the model will read, which is external data.
    Complains(Box<CallResult>),
    Asks(Box<Draft>),
}

pub(super) type Stage<T> = Result<T, Stop>;

impl From<CallResult> for Stop {
    fn from(result: CallResult) -> Self {
        Self::Ends(Box::new(result))
    }
}

impl Approval {
    pub fn decided(&self) -> Option<&Decided> {
        match self {
            Self::None => None,
            Self::Ahead(decided) | Self::Claimed(decided) => Some(decided),
        }
    }
}

impl<'a> Call<'a> {
    /// Looks the tool up.
    #[inline]
    pub fn new(guard: &'a Guard, sent: Sent<'a>, turn: Option<TurnSnapshot>) -> Self {
        Self::look_up(guard, sent, turn, |tool| CallSpan::new(guard.grant.name, tool))
    }

    /// A call to try something out on. It has no span, and must not be finished.
    pub fn trial(guard: &'a Guard, sent: Sent<'a>, turn: TurnSnapshot) -> Self {
        Self::look_up(guard, sent, Some(turn), |_| CallSpan::none())
    }

    #[inline]
    fn look_up(
        guard: &'a Guard,
        sent: Sent<'a>,
        turn: Option<TurnSnapshot>,
        span: impl FnOnce(Option<&'static str>) -> CallSpan,
    ) -> Self {
        let tool = guard.look_up(sent.tool);
        let span = span(tool.map(|tool| tool.info.name()));
        let (approval, details, is_running) = (Approval::None, None, false);
        Self { guard, sent, tool, turn, approval, span, details, is_running }
    }

    pub fn sent(&self) -> Sent<'a> {
        self.sent
    }

    /// Attaches a yes that was given together with an earlier call's decision.
    pub fn approve_ahead(&mut self, decided: Decided) {
        self.find_tool_of(&decided);
        self.approval = Approval::Ahead(Box::new(decided));
    }

    /// Attaches the yes to this call's own request.
    pub(super) fn claim(&mut self, decided: Decided) {
        self.find_tool_of(&decided);
        self.approval = Approval::Claimed(Box::new(decided));
        self.is_running = true;
    }

    /// The session that asked may have read the tool's name more leniently than this one.
    fn find_tool_of(&mut self, decided: &Decided) {
        self.tool = self.guard.look_up(decided.request.tool());
    }

    #[inline]
    pub(super) fn snapshot(&self) -> TurnSnapshot {
        self.turn.expect("a call that is admitted has arrived")
    }

    #[inline]
    pub(super) fn timeout(&self) -> Duration {
        self.guard.timeout(self.tool.map(|tool| tool.info))
    }

    /// Reports a human's decision. The call's later events repeat who made it.
    pub fn report_decision(&mut self, Decided { request, answer }: &Decided) {
        *self.details() = Details {
            approval_id: Some(request.id().to_owned()),
            by: answer.by.clone(),
            message: answer.message.clone(),
            edited: matches!(answer.verdict, Verdict::Edit(_)),
            ..Details::default()
        };
        let _ = match answer.verdict {
            Verdict::Approve | Verdict::Edit(_) => {
                self.report(EventKind::Approved, |details| details)
            }
            Verdict::Decline => self.report(EventKind::Declined, |details| details),
            Verdict::Unavailable | Verdict::Defer | Verdict::Interrupt => Ok(()),
        };
    }

    /// Records the call's end for the observer. Nothing more may be done with the call.
    #[inline]
    pub fn finish(&mut self, result: CallResult) -> Outcome {
        self.report_end(&result);
        self.outcome(result)
    }

    /// The outcome of a call whose end is someone else's to report.
    #[inline]
    pub fn outcome(&self, result: CallResult) -> Outcome {
        self.span.record(result.status(), result.reason);
        let Sent { id, tool: sent, caller, .. } = self.sent;
        let known = self.tool.map(|tool| tool.info.name()).filter(|name| *name == sent);
        let tool = known.map_or_else(|| Cow::Owned(sent.to_owned()), Cow::Borrowed);
        Outcome {
            tool,
            call_id: id.to_owned(),
            caller: caller.map(Into::into),
            result,
            approval: None,
        }
    }

    pub fn details(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    pub fn report(
        &self,
        kind: EventKind,
        add: impl FnOnce(Details) -> Details,
    ) -> Result<(), Fault> {
        self.guard.report(kind, || {
            let idempotency_key = self.turn.map(|turn| turn.idempotency_key(self.sent.index));
            let subject = Subject { tool: self.sent.tool, call_id: self.sent.id, idempotency_key };
            (subject, add(self.details.as_deref().cloned().unwrap_or_default()))
        })
    }

    #[inline]
    fn report_end(&mut self, result: &CallResult) {
        self.is_running = false;
        let with_values = self.guard.settings.observe_values;
        let _ = self.report(EventKind::Ended, |details| details.ended(result, with_values));
    }
}

impl Drop for Call<'_> {
    #[inline]
    fn drop(&mut self) {
        if let (true, Some(turn)) = (self.is_running, self.turn) {
            let unknown = turn.unknown(self.sent.index);
            self.span.record(unknown.status(), unknown.reason);
            self.report_end(&unknown);
        }
    }
}
