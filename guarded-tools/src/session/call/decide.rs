//! The stage that decides whether a call runs, asks or is refused.

use super::identity::Call;
use super::request::Refused;
use super::validate::Valid;
use crate::contain::catch;
use crate::rules::{Why, why_ask};
use crate::session::state::ToolState;

/// Why a call needs a human's yes.
#[derive(Clone, Copy)]
pub(super) struct NeedsYes {
    pub why: Why,
    /// Whether the state may spare the question when the start is recorded: the call may fit a
    /// permit, or be the first plan.
    pub may_be_spared: bool,
}

#[inline]
pub(super) fn decide(
    call: &Call,
    input: &mut Valid,
    state: &ToolState,
) -> Result<Option<NeedsYes>, Refused> {
    let (tool, exposed) = (input.tool, call.snapshot().exposed());
    let replaces_plan = match &state.plans {
        Some(plans) if tool.declares_plan => plans.would_replace()?,
        Some(plans) if call.edit().is_none() => {
            plans.after(tool.name(), &input.arguments()?).map(|_| false)?
        }
        _ => false,
    };
    if let Some(decided) = &call.decided {
        // A decision stands also where a permit has come since: it may be an edit.
        return Ok(Some(NeedsYes { why: decided.request.why(), may_be_spared: false }));
    }
    if tool.declares_plan {
        return Ok(exposed.then_some(NeedsYes { why: Why::NewPlan, may_be_spared: !replaces_plan }));
    }
    // A waiver's condition is only called when a question depends on it.
    let Some(why) = why_ask(tool.risk(false), exposed) else { return Ok(None) };
    let why = if is_waived(input)? { why_ask(tool.risk(true), exposed) } else { Some(why) };
    Ok(why.map(|why| NeedsYes { why, may_be_spared: state.has_permit && tool.takes_permits() }))
}

/// A condition that panics is not met.
fn is_waived(input: &mut Valid) -> Result<bool, Refused> {
    if input.tool.waiver_condition.is_none() {
        return Ok(input.tool.waiver.is_some());
    }
    // This settles the computed defaults, so that the condition sees what will run.
    input.arguments()?;
    Ok(catch(|| input.typed().meets_waiver()).unwrap_or(false))
}
