//! Waits for the session's approver, and keeps a stored request's lease alive meanwhile.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::Poll;

use crate::session::approval::{ApprovalRequest, Decision, Verdict};
use crate::session::contain::{Deadline, Fault};
use crate::session::guard::Guard;
use crate::session::interrupts::Watch;
use crate::session::persist::ASKER_LEASE;
use crate::session::span::CallSpan;
use crate::sys::{Timer, clock};

/// The approver's decision, or `None` if the request has expired or was settled elsewhere. Without
/// an approver, every request is deferred.
pub(super) async fn consult(
    guard: &Guard,
    request: &ApprovalRequest,
    watch: &Watch<'_>,
) -> Option<Decision> {
    let Some(approver) = &guard.settings.approver else { return Some(Decision::defer()) };
    let mut answer = pin!(async {
        let mut deadline = Deadline::new(guard.settings.approval_ttl);
        match deadline.run(&CallSpan::none(), || approver(request.clone())).await {
            Ok(decision) => Some(decision),
            Err(fault @ Fault::Panicked(_)) => Some(unavailable(format!("the approver {fault}"))),
            Err(Fault::TimedOut(_)) => None,
        }
    });
    let mut settled = pin!(keep_alive(guard, request));
    poll_fn(|cx| {
        if watch.poll(cx).is_ready() {
            return Poll::Ready(Some(interrupt()));
        }
        match answer.as_mut().poll(cx) {
            Poll::Pending => settled.as_mut().poll(cx).map(|()| None),
            answered => answered,
        }
    })
    .await
}

/// Ends when the request no longer waits.
async fn keep_alive(guard: &Guard, request: &ApprovalRequest) {
    if guard.keeper.id().is_none() {
        return pending().await;
    }
    loop {
        // The lease outlasts one renewal that fails.
        Timer::new(ASKER_LEASE / 3).await;
        let id = request.id().to_owned();
        let renew = guard
            .keeper
            .update(move |state| state.ledger.renew(&id, |_| clock::after(ASKER_LEASE)));
        if let Ok(false) = renew.await {
            return;
        }
    }
}

pub(super) fn unavailable(error: String) -> Decision {
    let mut decision = Decision::unavailable();
    decision.answer.error = Some(error);
    decision
}

pub(super) fn interrupt() -> Decision {
    Decision::new(Verdict::Interrupt).stop()
}
