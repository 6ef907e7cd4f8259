//! For a protocol in which the answer to a request arrives with the whole call, sent again.

use std::sync::Arc;

use serde_json::Value;

use crate::session::contain::catch;
use crate::session::guard::Guard;
use crate::session::output::CallResult;
use crate::session::persist::{Keeper, Stored};
use crate::session::pipeline::{Call, Sent};
use crate::session::state::{Claim, State};
use crate::store::DynStore;
use crate::{ApprovalRequest, Decision, Error, ErrorKind, Outcome, Permit, Reason, Turn, input};

/// What a repeated call turns out to be.
pub(super) enum Retry {
    /// The very call that this request waits with.
    Waiting(ApprovalRequest),
    Refused(Outcome),
    /// The session knows no such request.
    Unknown,
}

const CHANGED: &str = "Nothing ran. The approval was for another call. Call again to ask anew.";
const USED: &str = "Nothing ran this time. The approval was answered before and works only once. \
    Check what happened before you call again.";

impl Guard {
    /// Holds a call against the request that it claims to answer. A call that differs spends the
    /// request. Each refusal is reported to the observer.
    pub(super) async fn retry(&self, id: &str, tool: &str, arguments: Value) -> Retry {
        let id = id.to_owned();
        let found = match self
            .with_ledger(move |state| state.ledger.recall(&id))
            .await
            .map_err(Error::from)
        {
            Ok(Claim::Lost(turn)) => turn.outcomes.into_iter().next(),
            Ok(Claim::Won(()) | Claim::Unknown) => None,
            Err(error) => return Retry::Refused(self.refuse(tool, CallResult::unsaved(&error))),
        };
        let Some(recorded) = found else {
            let _ = self.refuse(tool, unknown());
            return Retry::Unknown;
        };
        match recorded.approval().cloned() {
            Some(request)
                if self.look_up(tool).is_some_and(|tool| tool.info.name() == request.tool())
                    && self.repeats(&request, &arguments) =>
            {
                Retry::Waiting(request)
            }
            Some(request) => Retry::Refused(
                self.settle_one(&request, Decision::unavailable().message(CHANGED)).await,
            ),
            None => Retry::Refused(self.refuse(
                tool,
                match recorded.reason() {
                    Some(Reason::ApprovalExpired | Reason::OutcomeUnknown) => recorded.result,
                    _ => CallResult::saying(Reason::ApprovalExpired, Some(USED)),
                },
            )),
        }
    }

    /// [`resolve`](Self::resolve) for a turn of one call, with any error as a refusal.
    pub(super) async fn settle_one(
        &self,
        request: &ApprovalRequest,
        decision: Decision,
    ) -> Outcome {
        self.only_outcome(request, self.resolve(request.id(), decision).await)
    }

    /// Approves the call, and for an hour those like it. If that permit cannot be given, such as
    /// when 256 stand, the user's yes to this call still counts.
    pub(super) async fn approve_with_permit(&self, request: &ApprovalRequest, by: &str) -> Outcome {
        let (yes, permit) = (Decision::approve().by(by), Permit::like(request).by(by));
        match self.resolve(request.id(), yes.clone().permit(permit)).await {
            Err(error) if error.kind() == ErrorKind::InvalidPermit => {
                self.settle_one(request, yes.message(error.to_string())).await
            }
            resolved => self.only_outcome(request, resolved),
        }
    }

    fn only_outcome(&self, request: &ApprovalRequest, resolved: Result<Turn, Error>) -> Outcome {
        match resolved {
            Ok(mut turn) => turn.outcomes.swap_remove(0),
            Err(error) if error.kind() == ErrorKind::UnknownApproval => {
                self.refuse(request.tool(), unknown())
            }
            Err(error) => self.refuse(request.tool(), CallResult::unsaved(&error)),
        }
    }

    /// Ends a call that the server has given up on, since its code blocks a thread.
    pub(super) fn blocked(&self, tool: &str) -> Outcome {
        let is_sink = self.look_up(tool).is_some_and(|tool| tool.is_sink);
        let result = CallResult::failed(Reason::TimedOut, is_sink);
        self.refuse(tool, result.because("the call blocked its thread past the time limit"))
    }

    fn refuse(&self, tool: &str, result: CallResult) -> Outcome {
        Call::new(self, Sent { tool, ..Sent::default() }, None).finish(result)
    }

    fn repeats(&self, request: &ApprovalRequest, sent: &Value) -> bool {
        let Some(tool) = self.tool(request.tool()) else { return false };
        let (shape, text) = (tool.info.decl.input, sent.to_string());
        let text =
            self.settings.lenient.then(|| input::relax(shape, &text)).flatten().unwrap_or(text);
        let sent = serde_json::from_str(&text).unwrap_or_default();
        let chosen = |text: &str| {
            let mut arguments = catch(|| input::check(shape, text)).ok()?.ok()?.to_json(shape);
            input::remove_computed(shape, &mut arguments, &sent);
            Some(arguments)
        };
        chosen(&text).is_some_and(|now| Some(now) == chosen(&request.0.binding.replay))
    }
}

fn unknown() -> CallResult {
    CallResult::of(Reason::ApprovalExpired).because("the session has no such approval request")
}

/// Whether a request still waits in a stored session, which another replica may have settled.
pub(super) async fn waits_in(
    store: Arc<dyn DynStore>,
    session: String,
    agent: &'static str,
    id: &str,
) -> Result<bool, Error> {
    let keeper = Keeper::Stored(Stored::new(store, session, agent, None)?);
    let id = id.to_owned();
    let waits = move |state: &mut State| state.ledger.asked(&id).is_some();
    match keeper.update(waits).await.map_err(Error::from) {
        Err(error) if error.kind() == ErrorKind::SessionNotFound => Ok(false),
        result => result,
    }
}
