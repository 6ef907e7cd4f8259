//! The host's plan and the model's. A plan only ever refuses.

use crate::Reason;
use crate::input;
use crate::output::CallResult;
use crate::rules::{Allowance, Arguments, Misfit};

#[derive(Clone, Debug, Default)]
pub(crate) struct Plans {
    pub planning: Planning,
    pub host: Option<Vec<Allowance>>,
    pub model: ModelPlan,
}

/// Whether the model must declare a plan. A later variant is stricter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Planning {
    #[default]
    Off,
    Replaceable,
    Fixed,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum ModelPlan {
    /// The model has declared none since the user spoke.
    #[default]
    Undeclared,
    /// The model has said that the task cannot be planned.
    Unrestricted,
    Steps(Vec<Allowance>),
}

impl Plans {
    /// Whether sources and sinks are refused until the model declares a plan.
    pub fn is_awaited(&self) -> bool {
        self.planning != Planning::Off && matches!(self.model, ModelPlan::Undeclared)
    }

    pub fn has_steps(&self) -> bool {
        self.host.is_some() || matches!(self.model, ModelPlan::Steps(_))
    }

    /// Whether a new plan of the model's would replace one. Fails if it may not.
    pub fn would_replace(&self) -> Result<bool, CallResult> {
        const FIXED: &str = "Nothing ran. The plan is fixed until the user speaks. Keep to it, or \
            tell the user what else the task needs.";
        match (&self.model, self.planning) {
            (ModelPlan::Undeclared, _) => Ok(false),
            (_, Planning::Fixed) => Err(CallResult::saying(Reason::OutsidePlan, Some(FIXED))),
            _ => Ok(true),
        }
    }

    /// The plans as they would be after a sink has started. It must fit both. A sub-agent's sink
    /// goes by the name that [`Child::step_name`](crate::declare::child::Child::step_name) gives.
    pub fn after(&self, tool: &str, arguments: &Arguments) -> Result<Self, CallResult> {
        const TELL: &str = "Tell the user if the task needs it.";
        const REPLAN: &str = "If the user's own task needs it, call `declare_plan` again with all \
            the steps that are left.";
        let outside = |why: String, advice: &str| {
            CallResult::saying(Reason::OutsidePlan, Some(&format!("Nothing ran. {why} {advice}")))
        };
        let mut rest = self.clone();
        if let Some(steps) = &mut rest.host {
            spend(steps, tool, arguments).map_err(|why| outside(why, TELL))?;
        }
        if let ModelPlan::Steps(steps) = &mut rest.model {
            // A sub-agent's model cannot change its parent's plan.
            let is_fixed = self.planning == Planning::Fixed || tool.contains('.');
            let advice = if is_fixed { TELL } else { REPLAN };
            spend(steps, tool, arguments).map_err(|why| outside(why, advice))?;
        }
        Ok(rest)
    }
}

/// Spends a use of the step with the most conditions that the call fits, which leaves the wider
/// steps to other calls. The error names tools and arguments, and never a step's values.
fn spend(steps: &mut [Allowance], tool: &str, arguments: &Arguments) -> Result<(), String> {
    let mut why = format!("The plan has no step for `{tool}`.");
    let mut best: Option<(usize, Allowance)> = None;
    let declared = input::arguments(arguments.shape);
    // A renamed argument would pass for absent, so a step must not outlive one that it names.
    let is_current =
        |step: &Allowance| step.paths().all(|path| declared.iter().any(|leaf| leaf.path == path));
    for (position, step) in steps.iter().enumerate() {
        if step.tool != tool || !is_current(step) {
            continue;
        }
        match step.after(arguments) {
            Ok(rest)
                if best
                    .as_ref()
                    .is_none_or(|(_, best)| rest.paths().count() > best.paths().count()) =>
            {
                best = Some((position, rest));
            }
            Ok(_) => {}
            Err(Misfit::UsedUp) => why = format!("The plan has no use of `{tool}` left."),
            Err(Misfit::Argument(path)) => {
                why = format!("`{path}` does not fit the plan for `{tool}`.")
            }
            Err(Misfit::Differs) => {
                why = format!("The arguments do not fit the plan for `{tool}`.")
            }
        }
    }
    let (position, rest) = best.ok_or(why)?;
    steps[position] = rest;
    Ok(())
}
