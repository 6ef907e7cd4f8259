//! Drives a turn's calls in order: a sink runs alone, and neighbours that only read run together.

use std::sync::Arc;
use std::time::Duration;

use super::ask::{Asked, ask};
use super::claim::{Claim, claim};
use super::progress::Progress;
use crate::approval::{Decision, Verdict};
use crate::output::{CallResult, Outcome, ToolCall, Turn};
use crate::session::call::stages::{self, MAX_CONCURRENT};
use crate::session::call::{Call, Exit, NewRequest, OwnedCall, Sent, TurnContext};
use crate::session::guard::Guard;
use crate::session::state::{Slot, SlotState, TurnRecord};
use crate::{Error, ErrorKind};

/// A turn of one call, which needs no more than its stages unless it asks.
pub(crate) async fn call(guard: &Arc<Guard>, tool: &str, arguments: &str) -> Outcome {
    let mut context = TurnContext::new(guard, 1);
    let sent = Sent { tool, arguments: Some(arguments), ..Sent::default() };
    let mut call = Call::new(guard, sent, None);
    let request = match stages::run(&mut call, &mut context).await {
        Exit::Ends(result) => return call.finish(result),
        Exit::Asks(request) => request,
    };
    let asking = async {
        let calls = [call.sent.without_arguments()];
        let mut turn = Progress::new(guard, &calls, context);
        match run_alone(&mut turn, call, Some(request)).await {
            Some(left) => left,
            None => turn.finish().await,
        }
    };
    Box::pin(asking).await.outcomes.swap_remove(0)
}

/// Fails if external data that the model has read cannot be recorded. `source` names what has put
/// such data in the reply, whether or not it has calls.
pub(crate) fn call_all(
    guard: &Arc<Guard>,
    mut source: Option<&'static str>,
    calls: impl IntoIterator<Item = impl Into<ToolCall>>,
) -> impl Future<Output = Result<Turn, (Error, Turn)>> + Send {
    let calls = calls.into_iter().map(Into::into).map(|call: ToolCall| {
        source = source.or(call.source);
        OwnedCall::new(call, guard)
    });
    let calls: Vec<_> = calls.collect();
    let context = TurnContext::new(guard, calls.len());
    async move {
        let mut turn = Progress::new(guard, &calls, context);
        if let Some(source) = source {
            // If the store is down, this value still records the source with its next change.
            guard.state.update_later(move |state| state.expose(source));
            if let Err(unsaved) = guard.expose(source.to_owned()).await {
                turn.halt = Some(CallResult::unsaved(&unsaved.error));
                return Err((unsaved.error, drive(&mut turn).await));
            }
        }
        Ok(drive(&mut turn).await)
    }
}

pub(crate) async fn resolve(
    guard: &Arc<Guard>,
    id: &str,
    decision: Decision,
) -> Result<Turn, Error> {
    if decision.answer.verdict == Verdict::Defer {
        let message = "`defer` is for an approver: this request is waiting already";
        return Err(Error::new(ErrorKind::InvalidDecision, message));
    }
    let context = TurnContext::new(guard, 0);
    let (claimed, decisions) = match claim(guard, id, decision).await?? {
        Claim::First(claimed, decisions) => (claimed, decisions),
        Claim::Late(Some(turn)) => return Ok(Turn { is_replay: true, ..turn }),
        Claim::Late(None) => {
            let message = "this session has no such approval request, or no longer remembers it";
            return Err(Error::new(ErrorKind::UnknownApproval, message));
        }
    };
    let calls = held_calls(&claimed);
    let mut turn = Progress::new(guard, &calls, context);
    turn.resume(*claimed, decisions);
    Ok(drive(&mut turn).await)
}

/// The turn's calls, with the arguments of those that are held.
pub(super) fn held_calls(turn: &TurnRecord) -> Vec<OwnedCall> {
    let calls = turn.slots.iter().map(|Slot { call_id, tool, caller, state }| {
        let arguments =
            if let SlotState::Held { arguments, .. } = state { arguments.clone() } else { None };
        OwnedCall { id: call_id.clone(), tool: tool.clone(), caller: caller.clone(), arguments }
    });
    calls.collect()
}

/// Takes the turn to its end, or to a request that the host must resolve.
pub(super) async fn drive(turn: &mut Progress<'_>) -> Turn {
    while turn.next() < turn.calls.len() {
        if turn.runs_alone(turn.next()) || turn.halted().is_some() {
            let call = turn.call(turn.next());
            if let Some(left) = run_alone(turn, call, None).await {
                return left;
            }
        } else {
            run_reads(turn).await;
        }
    }
    turn.finish().await
}

/// Ends the next call, or gives the turn if it has passed to someone else. `request` is the call's
/// question, if it has been through its stages already.
async fn run_alone(
    turn: &mut Progress<'_>,
    mut call: Call<'_>,
    mut request: Option<Box<NewRequest>>,
) -> Option<Turn> {
    let result = loop {
        if let Some(request) = request {
            match Box::pin(ask(turn, &mut call, request)).await {
                Asked::Decided(decided) => call.decide(decided),
                Asked::Ended(result) => break result.into(),
                Asked::Left(left) => return Some(left),
            }
        }
        if let Some(result) = turn.refusal(&call) {
            break result.into();
        }
        let timeout = call.guard.timeout(call.tool);
        turn.begin(std::slice::from_mut(&mut call), timeout);
        match stages::run(&mut call, &mut turn.context).await {
            Exit::Ends(result) => break result,
            Exit::Asks(question) => request = Some(question),
        }
    };
    turn.end(call, result);
    None
}

/// Runs all the calls up to the next one that runs alone.
async fn run_reads(turn: &mut Progress<'_>) {
    let first = turn.next();
    let count = (first..turn.calls.len()).take_while(|&index| !turn.runs_alone(index)).count();
    let mut calls: Vec<_> = (first..first + count).map(|index| turn.call(index)).collect();
    // A name that is no tool's may have been meant as a sink's.
    let may_be_sinks: Vec<_> = calls.iter().map(|call| call.tool.is_none()).collect();

    let within_steps = turn.context.snapshot.map_or(0, |turn| turn.steps.saturating_sub(first));
    let slowest = |batch: &[Call]| batch.iter().map(|call| call.guard.timeout(call.tool)).max();
    let batches = calls[..within_steps.min(count)].chunks(MAX_CONCURRENT).filter_map(slowest);
    let work = batches.fold(Duration::ZERO, Duration::saturating_add);
    turn.begin(&mut calls, work);

    stages::run_together(calls, &mut turn.context, &mut turn.outcomes).await;
    for (index, may_be_sink) in (first..).zip(may_be_sinks) {
        let failed = turn.outcomes[index].as_ref().filter(|outcome| outcome.reason().is_some());
        if let Some(result) = failed.map(|outcome| outcome.result.clone()) {
            turn.note(may_be_sink, None, &result);
        }
    }
}
