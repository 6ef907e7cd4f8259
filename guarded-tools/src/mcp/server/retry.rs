//! For a protocol in which the answer to a request arrives with the whole call, sent again.

use std::sync::Arc;

use serde_json::Value;

use crate::contain::catch;
use crate::output::CallResult;
use crate::session::call::{Call, Sent};
use crate::session::guard::Guard;
use crate::session::persist::{Storage, Stored};
use crate::session::state::State;
use crate::session::turn::drive::resolve;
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

/// Holds a call against the request that it claims to answer. A call that differs spends the
/// request. Each refusal is reported to the observer.
pub(super) async fn retry(guard: &Arc<Guard>, id: &str, tool: &str, arguments: Value) -> Retry {
    let recalled = id.to_owned();
    let found = match guard.with_ledger(move |state| state.ledger.recall(&recalled)).await {
        Ok(turn) => turn.and_then(|turn| turn.outcomes.into_iter().next()),
        Err(unsaved) => {
            return Retry::Refused(refuse(guard, tool, CallResult::unsaved(&unsaved.error)));
        }
    };
    let Some(recorded) = found else {
        let _ = refuse(guard, tool, unknown());
        return Retry::Unknown;
    };
    // If the call has asked anew since, this answer is not to its question.
    match recorded.approval().filter(|request| request.id() == id).cloned() {
        Some(request)
            if guard.look_up(tool).is_some_and(|tool| tool.info.name() == request.tool())
                && repeats(guard, &request, &arguments) =>
        {
            Retry::Waiting(request)
        }
        Some(request) => Retry::Refused(
            settle_one(guard, &request, Decision::unavailable().message(CHANGED)).await,
        ),
        None => Retry::Refused(refuse(
            guard,
            tool,
            match recorded.reason() {
                Some(Reason::ApprovalExpired | Reason::OutcomeUnknown) => *recorded.result,
                _ => CallResult::saying(Reason::ApprovalExpired, Some(USED)),
            },
        )),
    }
}

/// [`resolve`] for a turn of one call, with any error as a refusal.
pub(super) async fn settle_one(
    guard: &Arc<Guard>,
    request: &ApprovalRequest,
    decision: Decision,
) -> Outcome {
    only_outcome(guard, request, resolve(guard, request.id(), decision).await)
}

/// Approves the call, and for an hour those like it. If that permit cannot be given, such as
/// when 256 stand, the user's yes to this call still counts.
pub(super) async fn approve_with_permit(
    guard: &Arc<Guard>,
    request: &ApprovalRequest,
    by: &str,
) -> Outcome {
    let (yes, permit) = (Decision::approve().by(by), Permit::like(request));
    match resolve(guard, request.id(), yes.clone().permit(permit)).await {
        Err(error) if error.kind() == ErrorKind::InvalidPermit => {
            settle_one(guard, request, yes.message(error.to_string())).await
        }
        resolved => only_outcome(guard, request, resolved),
    }
}

fn only_outcome(
    guard: &Arc<Guard>,
    request: &ApprovalRequest,
    resolved: Result<Turn, Error>,
) -> Outcome {
    match resolved {
        Ok(mut turn) => turn.outcomes.swap_remove(0),
        Err(error) if error.kind() == ErrorKind::UnknownApproval => {
            refuse(guard, request.tool(), unknown())
        }
        Err(error) => refuse(guard, request.tool(), CallResult::unsaved(&error)),
    }
}

/// Ends a call that the server has given up on, since its code blocks a thread.
pub(super) fn blocked(guard: &Arc<Guard>, tool: &str) -> Outcome {
    let has_effect = guard.look_up(tool).is_some_and(|tool| tool.has_effect);
    let result = CallResult::of(if has_effect { Reason::OutcomeUnknown } else { Reason::TimedOut });
    refuse(guard, tool, result.because("the call blocked its thread past the time limit"))
}

fn refuse(guard: &Arc<Guard>, tool: &str, result: CallResult) -> Outcome {
    Call::new(guard, Sent { tool, ..Sent::default() }, None).finish(result.into())
}

fn repeats(guard: &Arc<Guard>, request: &ApprovalRequest, sent: &Value) -> bool {
    let Some(tool) = guard.tool(request.tool()) else { return false };
    let (shape, text) = (tool.info.decl.input, sent.to_string());
    let text = guard.settings.lenient.then(|| input::relax(shape, &text)).flatten().unwrap_or(text);
    let sent = serde_json::from_str(&text).unwrap_or_default();
    let chosen = |text: &str| {
        let mut arguments = catch(|| input::check(shape, text)).ok()?.ok()?.to_json(shape);
        input::remove_computed(shape, &mut arguments, &sent);
        Some(arguments)
    };
    chosen(&text).is_some_and(|now| Some(now) == chosen(&request.0.binding.replay))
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
    let storage = Storage::Stored(Stored::new(store, session, agent, None)?);
    let id = id.to_owned();
    let waits = move |state: &State| state.ledger.waiting_on(&id).is_some();
    match storage.read(waits).await.map_err(Error::from) {
        Err(error) if error.kind() == ErrorKind::SessionNotFound => Ok(false),
        result => result,
    }
}
