//! Waits for the session's approver, and keeps the request's lease alive meanwhile.

use crate::Reason;
use crate::approval::{ApprovalRequest, Decision};
use crate::contain::{Fault, within};
use crate::session::guard::Guard;
use crate::session::persist::SHORT_LEASE;
use crate::session::state::Lease;
use crate::sys::{Timer, clock, race};

/// The approver's decision, or why the wait for it has ended. Without an approver, every request is
/// deferred. `interrupts` is their count when the turn began.
pub(super) async fn consult(
    guard: &Guard,
    request: &ApprovalRequest,
    lease: Lease,
    interrupts: u64,
) -> Result<Decision, Reason> {
    let Some(approver) = &guard.settings.approver else { return Ok(Decision::defer()) };
    // A sub-agent's wait for a human does not count against the calls that delegate.
    let _pauses: Vec<_> = guard.ancestors().map(|call| call.pauses.begin()).collect();
    let request = with_evidence(guard, request);
    let answered = async {
        match within(guard.settings.approval_ttl, async { approver(request).await }).await {
            Ok(decision) => Ok(decision),
            Err(fault @ Fault::Panicked(_)) => Ok(unavailable(format!("the approver {fault}"))),
            Err(Fault::TimedOut(_)) => Err(Reason::ApprovalExpired),
        }
    };
    let interrupted = async {
        guard.interrupted(interrupts).await;
        Err(Reason::Interrupted)
    };
    race(interrupted, race(answered, async { Err(keep_alive(guard, lease).await) })).await
}

/// A sub-agent's history goes on from its parent's. Only the topmost one has the user's words.
fn with_evidence(guard: &Guard, request: &ApprovalRequest) -> ApprovalRequest {
    let histories: Vec<_> = guard.lineage().map(|guard| guard.settings.history.as_ref()).collect();
    if histories.last().is_some_and(Option::is_none) {
        return request.clone();
    }
    let texts = histories.into_iter().rev().flatten().flat_map(|read| read());
    request.with_evidence(&texts.collect::<Vec<_>>())
}

/// Ends when the request no longer waits.
async fn keep_alive(guard: &Guard, lease: Lease) -> Reason {
    loop {
        // The lease outlasts one renewal that fails.
        Timer::new(SHORT_LEASE / 3).await;
        let renewed = guard.state.update(move |state| {
            state.may_start(lease.turn.number, 0, false)?;
            let is_held = state.ledger.renew(lease, |_| clock::after(SHORT_LEASE));
            is_held.then_some(()).ok_or(Reason::ApprovalExpired)
        });
        if let Ok(Err(reason)) = renewed.await {
            return reason;
        }
    }
}

pub(super) fn unavailable(error: String) -> Decision {
    let mut decision = Decision::unavailable();
    decision.answer.error = Some(error);
    decision
}
