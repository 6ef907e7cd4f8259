//! The stage that records a call's start, in the state and for the observer.

use super::admit::TurnContext;
use super::hooks::Attempt;
use super::identity::Call;
use super::request::{Exit, NewRequest, Refused};
use super::validate::Valid;
use crate::Reason;
use crate::audit::{Details, EventKind};
use crate::declare::Run;
use crate::output::CallResult;
use crate::session::guard::describe_plan;
use crate::session::state::{Denied, Lease, ModelPlan, PermitClaim, Start, State, ToolState};
use crate::sys::{clock, lock};

/// `spared` is the question that the call has if the state does not spare it.
#[inline]
pub(super) fn record_start<'a>(
    call: &'a mut Call<'_>,
    turn: &'a TurnContext,
    state: &'a ToolState,
    input: &'a mut Valid<'_>,
    attempt: &'a mut Attempt,
    spared: Option<Box<NewRequest>>,
) -> Run<'a, Result<(), Exit>> {
    let (guard, tool) = (call.guard, input.tool);
    let is_new_source = state.is_new_source && !lock(&turn.exposed_to).contains(&tool.name());
    let writes =
        is_new_source || state.plans.is_some() || spared.is_some() || turn.is_start_unrecorded;
    // While a sink's hooks ran, another replica may have stopped the session.
    let has_hooks = tool.info.decl.has_authorize || tool.info.decl.has_preview;
    let asks_state = writes || tool.is_sink && has_hooks && guard.state.id().is_some();
    let asks_ancestors = tool.is_sink && guard.parent().is_some();
    if !asks_state && !asks_ancestors {
        return Run::Now(report_start(call, turn, input, attempt));
    }
    Run::later(async move {
        may_start(call, turn, attempt)?;
        if asks_state {
            let source = is_new_source.then_some(tool.name());
            let start = Start { source, ..changes(call, state, input, spared.as_deref())? };
            let unrecorded = turn.lease.filter(|_| turn.is_start_unrecorded);
            save(call, (start, unrecorded), writes, attempt, spared).await?;
            lock(&turn.exposed_to).extend(source);
        }
        if asks_ancestors {
            ask_ancestors(call, input, true).await?;
        }
        report_start(call, turn, input, attempt)
    })
}

#[inline(always)]
fn report_start(
    call: &mut Call,
    turn: &TurnContext,
    input: &Valid,
    attempt: &mut Attempt,
) -> Result<(), Exit> {
    may_start(call, turn, attempt)?;
    let reported = call.report(EventKind::Started, |all, with_values| Details {
        arguments: input.shown.as_deref().filter(|_| with_values).cloned(),
        original_arguments: input.original.as_deref().filter(|_| with_values).cloned(),
        ..all
    });
    reported.map_err(|fault| {
        CallResult::of(Reason::StoreUnavailable).because(format_args!("the observer {fault}"))
    })?;
    call.is_running = true;
    Ok(())
}

/// What the call's start changes in the plans and the permits.
pub(super) fn changes(
    call: &Call,
    state: &ToolState,
    input: &mut Valid,
    spared: Option<&NewRequest>,
) -> Result<Start, Refused> {
    if let Some(plan) = &input.plan {
        let plan = Some((ModelPlan::clone(plan), spared.is_none()));
        return Ok(Start { plan, ..Start::default() });
    }
    let (tool, agent) = (input.tool.name(), call.guard.toolbox.type_path);
    let step = state.plans.as_ref().map(|_| input.models_arguments()).transpose()?;
    let permit = spared.map(|request| PermitClaim {
        tool,
        declaration: request.binding.declaration,
        agent,
        arguments: request.arguments.clone(),
        preview: request.preview.clone(),
        declined_as: request.declined_as(),
        now: clock::now(),
    });
    let step = step.map(|arguments| (tool.to_owned(), arguments));
    Ok(Start { step, is_step_optional: call.edit().is_some(), permit, ..Start::default() })
}

/// Holds a sub-agent's sink to the stops and the plans of the sessions above it, where its step has
/// its agent's name before the tool's. With `spends`, the steps' uses are counted.
pub(super) async fn ask_ancestors(
    call: &Call<'_>,
    input: &mut Valid<'_>,
    spends: bool,
) -> Result<(), Exit> {
    let (agent, tool) = ((call.guard.toolbox.declared)(), input.tool.name());
    for parent in call.guard.ancestors() {
        let (turn, index) = (parent.turn.number, parent.index);
        // An agent that the parent does not declare can have no step.
        let name = (parent.guard.toolbox.declared)().step_name(&agent, tool);
        let name = name.unwrap_or_else(|| format!("an undeclared {}.{tool}", agent.grant.name));
        let step = Some((name, input.models_arguments()?));
        let start = Start { step, is_step_optional: call.edit().is_some(), ..Start::default() };
        let verdict = parent.guard.state.update_patiently(call.patience(), spends, move |state| {
            state.may_start(turn, index, true).map_err(CallResult::of)?;
            match if spends { state.start(&start) } else { state.forecast().start(&start) } {
                Err(Denied::Refused(result)) => Err(result),
                Ok(_) | Err(Denied::NeedsHuman) => Ok(()),
            }
        });
        verdict.await??;
    }
    Ok(())
}

#[inline(always)]
fn may_start(call: &Call, turn: &TurnContext, attempt: &mut Attempt) -> Result<(), Exit> {
    if call.guard.is_interrupted(turn.interrupts) {
        return Err(Reason::Interrupted.into());
    }
    Ok(attempt.deadline.check().map_err(|fault| CallResult::fault("the call", &fault, false))?)
}

/// With a lease, it also marks the call as running in the ledger.
async fn save(
    call: &mut Call<'_>,
    (start, lease): (Start, Option<Lease>),
    writes: bool,
    attempt: &mut Attempt,
    spared: Option<Box<NewRequest>>,
) -> Result<(), Exit> {
    let (turn, index) = (call.snapshot().number, call.sent.index);
    let is_sink = call.tool.is_some_and(|tool| tool.is_sink);
    let plan = start.plan.as_ref().map(|(plan, _)| plan.clone());
    let saved =
        call.guard.state.update_patiently(call.patience(), writes, move |state: &mut State| {
            let refused = |reason| Denied::Refused(CallResult::of(reason));
            state.may_start(turn, index, is_sink).map_err(refused)?;
            if lease.is_some_and(|lease| !state.ledger.is_held(lease)) {
                return Err(refused(Reason::ApprovalExpired));
            }
            let permit = state.start(&start)?;
            lease.into_iter().for_each(|lease| state.ledger.start(lease, index));
            Ok(permit)
        });
    let permit = match saved.await? {
        Ok(permit) => permit,
        Err(Denied::Refused(result)) => return Err(result.into()),
        Err(Denied::NeedsHuman) => return Err(Exit::Asks(spared.expect("only it needs a human"))),
    };
    if let Some(permit) = permit {
        attempt.approve(permit.allowance.preview);
        (call.details().permit_id, call.details().by) = (Some(permit.id), Some(permit.by));
        let _ = call.report(EventKind::Approved, |all, _| all);
    }
    if let Some(plan) = plan {
        let _ = call.report(EventKind::Planned, |all, with_values| match &plan {
            ModelPlan::Steps(steps) => {
                Details { plan: Some(describe_plan(steps, with_values)), ..all }
            }
            ModelPlan::Undeclared | ModelPlan::Unrestricted => all,
        });
    }
    Ok(())
}
