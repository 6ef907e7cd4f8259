//! The stages of a call, in order, for `call`, `call_all`, `resolve` and MCP alike.

use std::slice;
use std::time::Duration;

use super::admit::{StateQuery, TurnContext, admit, refused};
use super::body::run_body;
use super::decide::{NeedsYes, decide};
use super::hooks::{Attempt, authorize, new_request};
use super::identity::Call;
use super::request::{Exit, NewRequest, Refused};
use super::start::{ask_ancestors, changes, record_start};
use super::validate::{Valid, validate, validate_edit};
use crate::declare::Run;
use crate::output::{CallResult, Outcome};
use crate::rules::Arguments;
use crate::session::state::{Denied, State, ToolState};
use crate::sys::{clock, join_into};

/// `.await` on a [`Run`], without moving a result that is there already through a future.
macro_rules! wait {
    ($run:expr) => {
        match $run {
            Run::Now(value) => value,
            Run::Later(future) => future.await,
        }
    };
}

/// How many neighbours that only read run at once.
pub(crate) const MAX_CONCURRENT: usize = 32;

/// Takes a call through every stage, up to its end or its question for a human.
pub(crate) async fn run(call: &mut Call<'_>, turn: &mut TurnContext) -> Exit {
    let mut input = validate(call);
    let mut query = StateQuery::new(call, &input);
    let queries = slice::from_mut(&mut query);
    if let Err(refusal) = wait!(admit(call.guard, turn, queries, call.patience())) {
        return Exit::Ends(refusal);
    }
    proceed(call, turn, &mut input, &query).await.map_or_else(|exit| exit, Exit::Ends)
}

/// The stages that follow validation and the state's answer.
async fn proceed<'a>(
    call: &mut Call<'a>,
    turn: &TurnContext,
    input: &mut Result<Valid<'a>, Refused>,
    query: &StateQuery,
) -> Result<Box<CallResult>, Exit> {
    call.turn = turn.snapshot;
    let state = query.answer.as_ref().map_err(|reason| refused(call, *reason))?;
    let input = input.as_mut().map_err(|refusal| refusal.clone())?;
    let mut attempt = Attempt::new(call, input.tool, turn.interrupts);
    let needs_yes = decide(call, input, state)?;
    if input.tool.is_sink && call.guard.parent().is_some() {
        Box::pin(ask_ancestors(call, input, false)).await?;
    }
    let spared = match needs_yes {
        None => wait!(authorize(call, input, &mut attempt)).map(|()| None)?,
        Some(needs_yes) => Box::pin(get_yes(call, needs_yes, input, &mut attempt)).await?,
    };
    wait!(record_start(call, turn, state, input, &mut attempt, spared))?;
    Ok(wait!(run_body(call, input, &mut attempt)))
}

/// Authorizes a call that needs a yes, and leaves with its question unless a human has said yes to
/// the very same one. A question that the state may spare is returned.
async fn get_yes<'a>(
    call: &mut Call<'a>,
    NeedsYes { why, may_be_spared }: NeedsYes,
    input: &mut Valid<'a>,
    attempt: &mut Attempt,
) -> Result<Option<Box<NewRequest>>, Exit> {
    let edit = call.edit().map(str::to_owned);
    let mut edited = edit.map(|arguments| validate_edit(call, &arguments)).transpose()?;
    authorize(call, edited.as_mut().unwrap_or(input), attempt).await?;
    let request = new_request(call, why, input, attempt).await?;
    let is_as_shown = call.decided.as_ref().is_some_and(|decided| {
        decided.request.raw_preview() == request.preview.as_deref()
            && clock::now() < decided.request.0.expires_at_ms
    });
    match edited {
        _ if may_be_spared => return Ok(Some(request)),
        _ if !is_as_shown => return Err(Exit::Asks(request)),
        None => attempt.approve(request.preview.map(Into::into)),
        Some(edited) => {
            *input = edited;
            input.original = Some(request.arguments.json);
        }
    }
    Ok(None)
}

/// Runs neighbours that only read, after one look at the state for all of them. Each outcome is
/// appended to `outcomes` as soon as it comes.
pub(crate) async fn run_together(
    mut calls: Vec<Call<'_>>,
    turn: &mut TurnContext,
    outcomes: &mut Vec<Option<Outcome>>,
) {
    let Some(guard) = calls.first().map(|call| call.guard) else { return };
    let inputs: Vec<_> = calls.iter_mut().map(validate).collect();
    let queries = calls.iter().zip(&inputs).map(|(call, input)| StateQuery::new(call, input));
    let mut queries: Vec<_> = queries.collect();
    if let Err(refusal) = admit(guard, turn, &mut queries, Duration::ZERO).await {
        return outcomes.extend(calls.iter_mut().map(|call| Some(call.finish(refusal.clone()))));
    }
    let (turn, mut waiting) = (&*turn, calls.into_iter().zip(inputs).zip(&queries));
    while waiting.len() > 0 {
        let mut batch = Vec::new();
        for ((mut call, mut input), query) in waiting.by_ref().take(MAX_CONCURRENT) {
            batch.push(async move {
                match proceed(&mut call, turn, &mut input, query).await {
                    Ok(result) | Err(Exit::Ends(result)) => call.finish(result),
                    Err(Exit::Asks(_)) => unreachable!("only a call that runs alone asks"),
                }
            });
        }
        join_into(batch, outcomes).await;
    }
}

/// Counts a later call's start on a `forecast` of the state. If it `may_ask`, its hooks run, and this
/// gives the question that it would have.
pub(crate) async fn foresee(
    call: &mut Call<'_>,
    interrupts: u64,
    forecast: &mut State,
    may_ask: bool,
) -> Option<NewRequest> {
    let mut input = validate(call).ok()?;
    forecast.offers(input.tool).ok()?;
    let state: ToolState = forecast.of_tool(input.tool);
    let needs_yes = decide(call, &mut input, &state).ok()?.filter(|_| may_ask);
    let mut request = None;
    if let Some(NeedsYes { why, .. }) = needs_yes {
        let mut attempt = Attempt::new(call, input.tool, interrupts);
        authorize(call, &mut input, &mut attempt).await.ok()?;
        request = Some(*new_request(call, why, &mut input, &mut attempt).await.ok()?);
    }
    if needs_yes.is_some_and(|needs_yes| needs_yes.may_be_spared) {
        let start = changes(call, &state, &mut input, request.as_ref()).ok()?;
        let Err(Denied::NeedsHuman) = forecast.start(&start) else { return None };
    }
    forecast.start(&changes(call, &state, &mut input, None).ok()?).ok()?;
    request.filter(|request| !forecast.was_declined(&request.declined_as()))
}

/// A human's edit of this call as it would run, if it passes every check. The error is for the host.
pub(crate) async fn try_edit(call: &mut Call<'_>, arguments: &str) -> Result<Arguments, String> {
    let mut input = validate_edit(call, arguments).map_err(|refusal| refusal.for_host())?;
    let mut attempt = Attempt::new(call, input.tool, call.guard.state.interrupts().count());
    let authorized = authorize(call, &mut input, &mut attempt).await;
    authorized.and_then(|()| input.arguments()).map_err(|refusal| refusal.for_host())
}
