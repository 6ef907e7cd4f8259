//! Checks a human's decision, and claims its request in one change of the state.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::progress::busy_until;
use crate::approval::{Answer, ApprovalRequest, Decision, Given, PermitInfo, Verdict};
use crate::audit::EventKind;
use crate::output::{CallResult, Turn};
use crate::session::call::stages::try_edit;
use crate::session::call::{Call, Sent};
use crate::session::grants::{check_permit, invalid_permit, report_permit};
use crate::session::guard::Guard;
use crate::session::persist::Unsaved;
use crate::session::state::{
    Closure, Decided, Lease, Settled, SlotState, State, TurnRecord, TurnSnapshot,
};
use crate::sys::clock;
use crate::{Error, ErrorKind};

/// What came of a decision.
pub(super) enum Claim {
    /// It was the first, and its caller drives the turn from here. The request's own decision comes
    /// before those about later calls.
    First(Box<TurnRecord>, Vec<Decided>),
    /// Another was first, or the request had lapsed. This is the turn, if it is remembered.
    Late(Option<Turn>),
}

/// The inner error is for a decision that cannot be carried out. The request then still waits.
pub(super) async fn claim(
    guard: &Arc<Guard>,
    id: &str,
    decision: Decision,
) -> Result<Result<Claim, Error>, Unsaved> {
    let id = id.to_owned();
    let found = guard.with_ledger(move |state| {
        let turn = state.ledger.waiting_on(&id);
        let waiting = turn.and_then(|turn| Some((turn.request()?.clone(), turn.lease())));
        waiting.ok_or_else(|| state.ledger.recall(&id))
    });
    let (request, lease) = match found.await? {
        Ok(waiting) => waiting,
        Err(turn) => return Ok(Ok(Claim::Late(turn))),
    };
    let (decisions, permits) = match check(guard, &request, lease, &decision).await {
        Ok(checked) => checked,
        Err(error) => return Ok(Err(error)),
    };
    let is_stop = decisions.iter().any(|decided| decided.answer.stop);

    let (given, remembers_declines) = (permits.clone(), guard.settings.remember_declines);
    let timeout = guard.timeout(guard.look_up(request.tool()));
    let claimed = guard.with_ledger(move |state| {
        if state.ledger.waiting_on(request.id()).is_none() {
            return Ok(Claim::Late(state.ledger.recall(request.id())));
        }
        state.permits.add(&given, clock::now())?;
        record_noes(state, lease, &decisions, remembers_declines);
        if let Some(thread) = &mut state.thread {
            thread.settled.extend(decisions.iter().map(|Decided { request, answer, .. }| {
                Settled::new(request, Closure::Answered(answer.clone()), Some(clock::now()))
            }));
        }
        let next = CallResult::of_answer(&decisions[0].answer)
            .map_or(SlotState::Running, SlotState::Ended);
        let turn = state.ledger.claim(request.id(), next, busy_until(timeout));
        Ok(Claim::First(Box::new(turn.expect("the request waits")), decisions.clone()))
    });
    let claim = claimed.await?.map_err(invalid_permit);
    if let Ok(Claim::First(..)) = claim {
        permits.iter().for_each(|permit| report_permit(guard, EventKind::Permitted, permit));
        if is_stop {
            stop_ancestors(guard).await;
        }
    }
    Ok(claim)
}

/// Records the declines and the first stop among the decisions.
fn record_noes(state: &mut State, lease: Lease, decisions: &[Decided], remembers_declines: bool) {
    for Decided { request, answer, .. } in decisions {
        if answer.verdict == Verdict::Decline && remembers_declines {
            let (tool, preview) = (request.tool(), request.raw_preview());
            let digests = request.0.binding.declined_as(tool, request.arguments(), preview);
            digests.into_iter().for_each(|digest| state.decline(digest));
        }
    }
    let stops = decisions.iter().filter(|decided| decided.answer.stop);
    let stops_at = stops.map(|decided| decided.request.0.binding.index + 1).min();
    if let (Some(at), Some(turn)) = (stops_at, state.ledger.turn_mut(lease)) {
        turn.stops_at = Some(turn.stops_at.map_or(at, |earlier| earlier.min(at)));
        state.stop.get_or_insert((lease.turn.number, at));
    }
}

/// A human who stops a sub-agent has stopped the sessions above it too.
async fn stop_ancestors(guard: &Guard) {
    for call in guard.ancestors() {
        call.is_stopped.store(true, SeqCst);
        let stop = (call.turn.number, call.index + 1);
        let _ = call.guard.state.insist(move |state| _ = state.stop.get_or_insert(stop)).await;
    }
}

/// Gives what the decision says of each call, and its permits.
async fn check(
    guard: &Arc<Guard>,
    request: &ApprovalRequest,
    lease: Lease,
    decision: &Decision,
) -> Result<(Vec<Decided>, Vec<PermitInfo>), Error> {
    let (mut parts, mut seen) = (vec![(request, decision)], BTreeSet::new());
    for (id, also) in &decision.also {
        let following = request.following().iter().find(|following| following.id() == id);
        let unknown = || invalid("an id in `also` is none of the request's `following`");
        parts.push((following.ok_or_else(unknown)?, also));
        if !seen.insert(id) {
            return Err(invalid("`also` has the same id twice"));
        } else if !also.also.is_empty() {
            return Err(invalid("a decision in `also` cannot have an `also` of its own"));
        }
    }
    let (mut given, mut decisions) = (Given::new(decision), Vec::new());
    for (request, part) in parts {
        check_one(guard, request, lease.turn, part, &mut given).await?;
        let by = part.answer.by.clone().or_else(|| decision.answer.by.clone());
        let (request, answer) = (request.clone(), Answer { by, ..part.answer.clone() });
        decisions.push(Decided { request, answer, decision: lease.claims });
    }
    Ok((decisions, given.permits().map_err(invalid)?))
}

/// Checks what a decision says of one call, and adds its permits and its edit to `given`.
async fn check_one(
    guard: &Arc<Guard>,
    request: &ApprovalRequest,
    turn: TurnSnapshot,
    decision: &Decision,
    given: &mut Given,
) -> Result<(), Error> {
    let Decision { answer, permits, .. } = decision;
    if answer.verdict == Verdict::Defer {
        return Err(invalid("`defer` stands alone, with no `also` or `permit`"));
    } else if !answer.verdict.is_yes() && !permits.is_empty() {
        return Err(invalid("only an approval or an edit can give a permit"));
    } else if guard.tool_of(request).is_none() {
        // The call will expire, and the human meant their permits for the tool as it was.
        return Ok(());
    }
    given.grant(decision, |permit| check_permit(guard, permit))?;
    let Verdict::Edit(arguments) = &answer.verdict else { return Ok(()) };

    let sent = Sent { index: request.0.binding.index, tool: request.tool(), ..Sent::default() };
    let edited = try_edit(&mut Call::without_span(guard, sent, Some(turn)), arguments).await;
    let refused = |why| invalid(&format!("the edit of request {} is refused: {why}", request.id()));
    given.edit(request, edited.map_err(refused)?);
    Ok(())
}

fn invalid(why: &str) -> Error {
    Error::new(ErrorKind::InvalidDecision, format!("the decision cannot be carried out: {why}"))
}
