//! The stage that decides whether a call runs, asks or is refused.

use super::call::{Approval, Call, Stage};
use super::validate::Valid;
use crate::session::approval::Verdict;
use crate::session::contain::catch;
use crate::session::rules::{Why, why_ask};
use crate::session::state::Admission;
use crate::session::tools::Waiver;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// It needs no human, or has their yes.
    Runs,
    /// It runs if the state agrees when its start is recorded, and else asks. That is so for a call
    /// that may fit a permit, and for a plan that should be the first.
    Tries(Why),
    Asks(Why),
}

impl<'a> Call<'a> {
    #[inline]
    pub(super) fn decide(&mut self, input: &mut Valid<'a>, admission: &Admission) -> Stage<Route> {
        let edit = self.edit().is_some();
        let replaces_plan = match &admission.plans {
            Some(plans) if input.tool.declares_plan => plans.would_replace()?,
            Some(plans) if !edit => {
                plans.after(input.tool.info.name(), &input.arguments()?).map(|_| false)?
            }
            _ => false,
        };
        match &self.approval {
            Approval::Claimed(_) => return self.apply_edit(input).map(|_| Route::Runs),
            // A decision stands also where a permit has come since: it may be an edit.
            Approval::Ahead(decided) => return Ok(Route::Asks(decided.request.why())),
            Approval::None => {}
        }
        let exposed = self.snapshot().exposed();
        if input.tool.declares_plan {
            return Ok(match (exposed, replaces_plan) {
                (false, _) => Route::Runs,
                (true, false) => Route::Tries(Why::NewPlan),
                (true, true) => Route::Asks(Why::NewPlan),
            });
        }
        let waived = is_waived(input, exposed)?;
        Ok(match why_ask(input.tool.risk(waived), exposed) {
            None => Route::Runs,
            Some(why) if admission.has_permit && input.tool.takes_permits => Route::Tries(why),
            Some(why) => Route::Asks(why),
        })
    }

    /// Puts a human's arguments in place of the model's. Returns whether there were any.
    pub(super) fn apply_edit(&mut self, input: &mut Valid<'a>) -> Stage<bool> {
        let Some(arguments) = self.edit().map(str::to_owned) else { return Ok(false) };
        let original = input.arguments()?.json;
        *input = *self.validate_edit(input.tool, &arguments)?;
        input.original = Some(original);
        Ok(true)
    }

    #[inline]
    fn edit(&self) -> Option<&str> {
        match &self.approval.decided()?.answer.verdict {
            Verdict::Edit(arguments) => Some(arguments),
            _ => None,
        }
    }
}

/// A condition is only called when a question depends on it. One that panics is not met.
#[inline]
fn is_waived(input: &mut Valid, exposed: bool) -> Stage<bool> {
    Ok(match input.tool.waiver {
        Waiver::Conditional if why_ask(input.tool.risk(false), exposed).is_some() => {
            // This settles the computed defaults, so that the condition sees what will run.
            input.arguments()?;
            catch(|| input.typed.meets_waiver()).unwrap_or(false)
        }
        waiver => waiver == Waiver::Whole,
    })
}
