//! For a protocol in which the answer to a request arrives with the whole call, sent again.

use std::sync::Arc;

use serde_json::Value;

use super::call::Call;
use super::contain::catch;
use super::ending::Ending;
use super::keeper::{Keeper, Stored};
use super::ledger::Claim;
use super::{ApprovalRequest, Decision, Outcome, Session};
use crate::store::DynStore;
use crate::{Agent, Error, ErrorKind, Reason, input};

/// What a repeated call turns out to be.
pub(crate) enum Retry {
    /// The very call that this request waits with.
    Waiting(ApprovalRequest),
    Refused(Outcome),
    /// The session knows no such request.
    Unknown,
}

const CHANGED: &str = "Nothing ran. The approval was for another call. Call again to ask anew.";
const USED: &str = "Nothing ran this time. The approval was answered before and works only once. \
    Check what happened before you call again.";

impl<A: Agent> Session<A> {
    /// Holds a call against the request that it claims to answer. A call that differs spends the
    /// request. Each refusal is reported to the observer.
    pub(crate) async fn retry(&self, id: &str, tool: &str, arguments: Value) -> Retry {
        let found = match self.with_ledger(|state| state.ledger.recall(id)).await {
            Ok(Claim::Lost(turn)) => turn.outcomes.into_iter().next(),
            Ok(Claim::Won(_) | Claim::Unknown) => None,
            Err(error) => return Retry::Refused(self.refuse(tool, Ending::unsaved(error))),
        };
        let Some(recorded) = found else {
            let _ = self.refuse(tool, unknown());
            return Retry::Unknown;
        };
        match recorded.approval {
            Some(request) if request.tool() == tool && self.repeats(&request, &arguments) => {
                Retry::Waiting(request)
            }
            Some(request) => Retry::Refused(
                self.settle(&request, Decision::unavailable().message(CHANGED)).await,
            ),
            None => Retry::Refused(self.refuse(
                tool,
                match recorded.reason() {
                    Some(Reason::ApprovalExpired | Reason::OutcomeUnknown) => recorded.ending,
                    _ => Ending::saying(Reason::ApprovalExpired, Some(USED)),
                },
            )),
        }
    }

    /// [`resolve`](Self::resolve) for a turn of one call, with any error as a refusal.
    pub(crate) async fn settle(&self, request: &ApprovalRequest, decision: Decision) -> Outcome {
        match self.resolve(request.id(), decision).await {
            Ok(mut turn) => turn.outcomes.swap_remove(0),
            Err(error) if error.kind() == ErrorKind::UnknownApproval => {
                self.refuse(request.tool(), unknown())
            }
            Err(error) => self.refuse(request.tool(), Ending::unsaved(error)),
        }
    }

    /// Ends a call that the server has given up on, since its code blocks a thread.
    pub(crate) fn blocked(&self, tool: &str) -> Outcome {
        let is_sink = self.entry(tool).is_some_and(|entry| entry.is_sink);
        let ending = Ending::failed(Reason::TimedOut, is_sink);
        self.refuse(tool, ending.because("the call blocked its thread past the time limit"))
    }

    fn refuse(&self, tool: &str, ending: Ending) -> Outcome {
        Call::new(self, 0, "", tool).finish(ending)
    }

    fn repeats(&self, request: &ApprovalRequest, sent: &Value) -> bool {
        let Some(entry) = self.entry(request.tool()) else { return false };
        let shape = entry.info.decl.input;
        let validated = catch(|| {
            let node = input::check(shape, &sent.to_string()).ok()?;
            Some((entry.prepare)(node).arguments())
        });
        let Ok(Some(mut now)) = validated else { return false };
        let mut shown = request.arguments().clone();
        input::remove_computed(shape, &mut now, sent);
        input::remove_computed(shape, &mut shown, sent);
        now == shown
    }
}

fn unknown() -> Ending {
    Ending::of(Reason::ApprovalExpired).because("the session has no such approval request")
}

/// Whether a request still waits in a stored session, which another replica may have settled.
pub(crate) async fn waits_in(
    store: Arc<dyn DynStore>,
    session: String,
    agent: &'static str,
    id: &str,
) -> Result<bool, Error> {
    let keeper = Keeper::Stored(Stored::new(store, session, agent)?);
    match keeper.update(|state| state.ledger.waiting().any(|request| request.id() == id)).await {
        Err(error) if error.kind() == ErrorKind::SessionNotFound => Ok(false),
        result => result,
    }
}
