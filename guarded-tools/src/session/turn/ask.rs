//! Puts a call's question to a human, and gets their answer or leaves the turn waiting.

use super::approver::{consult, unavailable};
use super::claim::{Claim, claim};
use super::look_ahead::look_ahead;
use super::progress::Progress;
use crate::Reason;
use crate::approval::{ApprovalRequest, Decision, Verdict};
use crate::audit::{Details, EventKind};
use crate::output::{CallResult, Turn};
use crate::session::call::{Call, NewRequest};
use crate::session::guard::{Guard, Origin};
use crate::session::persist::{SHORT_LEASE, SaveStatus, Unsaved};
use crate::session::state::{
    Decided, Lease, MAX_RESULT_BYTES, MAX_WAITING, NO_PLACE, SlotState, State, result_bytes,
};
use crate::sys::{clock, lock};

/// How often one call may ask. A preview that differs each time could else ask for ever.
const MAX_ASKS: usize = 4;

/// What came of a question.
pub(super) enum Asked {
    Decided(Decided),
    /// The call ends without a human's answer.
    Ended(CallResult),
    /// The turn is no longer ours to drive, and this is how it stands.
    Left(Turn),
}

pub(super) async fn ask(
    turn: &mut Progress<'_>,
    call: &mut Call<'_>,
    new: Box<NewRequest>,
) -> Asked {
    (turn.begun, call.is_running, call.decided, call.details) = (turn.next(), false, None, None);
    if let Some(result) = turn.halted().or_else(|| cannot_ask(turn)) {
        return Asked::Ended(result);
    }
    let answered = match record_request(turn, new).await {
        Ok(Ok(request)) => get_answer(turn, call, request).await,
        Ok(Err(result)) => return Asked::Ended(result),
        Err(unsaved) => Err(unsaved),
    };
    match answered {
        Ok(asked) => asked,
        Err(Unsaved { error, status }) => {
            withdraw(turn, call, CallResult::unsaved(&error), status).await
        }
    }
}

fn cannot_ask(turn: &Progress) -> Option<CallResult> {
    const TOO_LARGE: &str = "Nothing ran. The call needs a person's approval, and the results \
        before it in this turn are too large to keep meanwhile. Make it again, in a turn of its own.";
    let guard = turn.guard;
    let earlier = || turn.outcomes.iter().flatten().map(|outcome| result_bytes(&outcome.result));
    let (message, error) = if guard.lineage().any(|guard| guard.toolbox.grant.autonomous) {
        (None, "the agent is autonomous")
    } else if is_sub_agent(guard) && guard.settings.approver.is_none() {
        (None, "a sub-agent can only ask an approver, and there is none")
    } else if turn.requests.iter().filter(|(at, _)| *at == turn.next()).count() >= MAX_ASKS {
        (None, "the preview differs each time that it is made")
    } else if guard.state.id().is_some() && earlier().sum::<usize>() > MAX_RESULT_BYTES {
        (Some(TOO_LARGE), "the turn's earlier results are too large to store")
    } else {
        return None;
    };
    Some(CallResult::saying(Reason::ApprovalUnavailable, message).because(error))
}

fn is_sub_agent(guard: &Guard) -> bool {
    matches!(guard.origin, Origin::Delegate { .. })
}

/// Puts the turn in the ledger with the request. After an error, the request may be waiting there.
async fn record_request(
    turn: &mut Progress<'_>,
    new: Box<NewRequest>,
) -> Result<Result<ApprovalRequest, CallResult>, Unsaved> {
    let (guard, snapshot, index) = (turn.guard, turn.snapshot(), turn.next());
    let prepared = async {
        // Only the user of the topmost session can name a sub-agent's destinations.
        let top = guard.lineage().last().unwrap_or(guard);
        let (logged, mut users_text) = (top.settings.logged_text.as_deref(), None);
        if guard.parent().is_some() || logged.is_some() {
            let text = users_text.insert(top.state.read(|state| state.user_text.clone()).await?);
            logged.into_iter().for_each(|logged| text.push(&lock(logged).0));
        }
        Ok::<_, Unsaved>((users_text, look_ahead(turn).await?))
    };
    let (users_text, following) = match prepared.await {
        Ok(prepared) => prepared,
        Err(unsaved) => return Ok(Err(CallResult::unsaved(&unsaved.error))),
    };
    let earlier_lease = turn.context.lease;
    let lease = earlier_lease.unwrap_or(Lease { turn: snapshot, claims: 0 });
    // The lease comes first, so that a drop during the save withdraws the request.
    turn.hold(Some(lease));
    turn.requests.push((index, new.id.clone()));
    let (mut record, expires_at) = (turn.record(lease), clock::after(guard.settings.approval_ttl));
    record.is_owed |= guard.settings.approver.is_none();
    record.lapses_at_ms = match guard.settings.approver {
        Some(_) => expires_at.min(clock::after(SHORT_LEASE)),
        None => expires_at,
    };

    let saved = guard.with_ledger(move |state: &mut State| {
        state.may_start(snapshot.number, index, false).map_err(CallResult::of)?;
        if earlier_lease.is_some() && !state.ledger.is_held(lease) {
            return Err(CallResult::of(Reason::ApprovalExpired));
        } else if state.was_declined(&new.declined_as()) {
            return Err(CallResult::of(Reason::UserDeclined));
        } else if state.ledger.waiting().count() >= MAX_WAITING {
            return Err(CallResult::of(Reason::ApprovalUnavailable).because(NO_PLACE));
        }
        let known = (&*state.sources, users_text.as_ref().unwrap_or(&state.user_text));
        let later =
            following.iter().map(|new| new.complete(known, snapshot, expires_at, Vec::new()));
        let request = new.complete(known, snapshot, expires_at, later.collect());
        let mut record = record.clone();
        record.slots[index].state = SlotState::Asked(request.clone());
        state.ledger.ask(record);
        Ok(request)
    });
    let refusal = match saved.await {
        Ok(Err(refusal)) => refusal,
        Err(Unsaved { error, status: SaveStatus::NotSent }) => CallResult::unsaved(&error),
        made => return made,
    };
    turn.hold(earlier_lease);
    turn.requests.pop();
    Ok(Err(refusal))
}

/// After an error, the request may still be waiting in the store.
async fn get_answer(
    turn: &mut Progress<'_>,
    call: &mut Call<'_>,
    request: ApprovalRequest,
) -> Result<Asked, Unsaved> {
    let (guard, lease) = (turn.guard, turn.context.lease.expect("a turn that asks has a lease"));
    report_asked(call, &request);
    let mut decision = match consult(guard, &request, lease, turn.context.interrupts).await {
        Ok(decision) => decision,
        Err(reason) => {
            return Ok(withdraw(turn, call, CallResult::of(reason), SaveStatus::NotSent).await);
        }
    };
    if decision.answer.verdict == Verdict::Defer && is_sub_agent(guard) {
        decision = unavailable("a sub-agent's request cannot be deferred".to_owned());
    } else if matches!(&decision, Decision { answer, permits, also } if answer.verdict == Verdict::Defer && permits.is_empty() && also.is_empty())
    {
        return defer(turn, call, request, lease).await;
    }
    loop {
        let stop = decision.answer.stop;
        match claim(guard, request.id(), decision).await? {
            Ok(Claim::First(claimed, decisions)) => {
                turn.resume(*claimed, decisions);
                let decided = turn.decided.remove(&turn.next());
                return Ok(Asked::Decided(decided.expect("the call has been decided")));
            }
            Ok(Claim::Late(Some(recorded))) => return Ok(adopt(turn, call, recorded)),
            // Someone else settled it, so long ago that the turn is forgotten.
            Ok(Claim::Late(None)) => {
                return Ok(leave_unconfirmed(turn, call, lease.turn.unknown(turn.next())));
            }
            // An approver's decision that cannot be carried out counts as `unavailable`.
            Err(error) => decision = unavailable(error.to_string()),
        }
        decision.answer.stop = stop;
    }
}

/// Leaves the turn to whoever resolves `request`.
async fn defer(
    turn: &mut Progress<'_>,
    call: &Call<'_>,
    request: ApprovalRequest,
    lease: Lease,
) -> Result<Asked, Unsaved> {
    if turn.guard.settings.approver.is_some() {
        let deferred = turn.guard.state.update(move |state| {
            state.ledger.renew(lease, |_| u64::MAX);
            state.ledger.turn_mut(lease).into_iter().for_each(|turn| turn.is_owed = true);
        });
        deferred.await?;
    }
    // An interrupt leaves a turn alone while it has a driver, so the driver looks after letting go.
    turn.hold(None);
    if let Some(result) = turn.halted() {
        turn.hold(Some(lease));
        return Ok(withdraw(turn, call, result, SaveStatus::NotSent).await);
    }
    let pending = CallResult::of(Reason::ApprovalRequired);
    call.span.record(pending.status(), pending.reason);
    Ok(Asked::Left(turn.leave(&pending, Some(request))))
}

/// Ends the rest of the turn with `result`. The model hears that nothing ran only once the store has
/// confirmed that nothing can. `status` is that of the turn's last save.
async fn withdraw(
    turn: &mut Progress<'_>,
    call: &Call<'_>,
    mut result: CallResult,
    mut status: SaveStatus,
) -> Asked {
    let index = turn.next();
    // The second try learns whether a first one that failed went through all the same.
    for _ in 0..2 {
        let Some(lease) = turn.context.lease.filter(|_| status != SaveStatus::InFlight) else {
            break;
        };
        let ended = result.clone();
        match turn
            .guard
            .state
            .update(move |state| state.ledger.withdraw(lease, index, &ended))
            .await
        {
            Ok(Some(recorded)) => return adopt(turn, call, recorded),
            Ok(None) => {
                turn.hold(None);
                turn.halt = Some(result.clone());
                return Asked::Ended(result);
            }
            Err(unsaved) => {
                (status, result) = (unsaved.status, CallResult::unsaved(&unsaved.error))
            }
        }
    }
    turn.abandon();
    const MAY_STILL_RUN: &str = "The call has not run yet, but its request for approval could not \
        be withdrawn, so it still may. Do not repeat it without checking.";
    let unknown = CallResult::saying(Reason::OutcomeUnknown, Some(MAY_STILL_RUN));
    leave_unconfirmed(turn, call, CallResult { error: result.error, ..unknown })
}

/// Someone else has ended the turn or drives it, and reports its calls.
fn adopt(turn: &mut Progress, call: &Call, mut recorded: Turn) -> Asked {
    // The ledger may have cut the outputs that came before.
    let own = turn.take_turn().outcomes;
    recorded.outcomes.splice(..own.len(), own);
    let result = &recorded.outcomes[call.sent.index].result;
    call.span.record(result.status(), result.reason);
    Asked::Left(recorded)
}

/// Gives the rest of the turn a result that says that its ends are not known here.
fn leave_unconfirmed(turn: &mut Progress, call: &Call, result: CallResult) -> Asked {
    call.span.record(result.status(), result.reason);
    call.report_unconfirmed(&result);
    (turn.next() + 1..turn.calls.len()).for_each(|at| turn.call(at).report_unconfirmed(&result));
    Asked::Left(turn.leave(&result, None))
}

fn report_asked(call: &mut Call, request: &ApprovalRequest) {
    call.details().approval_id = Some(request.id().to_owned());
    let _ = call.report(EventKind::Asked, |all, with_values| Details {
        why: Some(request.why()),
        sources: request.sources().to_vec(),
        arguments: with_values.then(|| request.arguments().clone()),
        preview: request.preview().filter(|_| with_values).map(Into::into),
        ..all
    });
}
