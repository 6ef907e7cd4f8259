//! `declare_plan`, the tool with which a model commits to a plan.
//!
//! It goes through the pipeline like any other. The plan takes effect when its start is recorded.

use serde_json::Value;

use super::approval::{Leaves, Permit};
use super::rules::Allowance;
use super::state::ModelPlan;
use super::tools::{Tool, Toolbox};
use crate::input::ArgumentKind;
use crate::{ToolInfo, agent, tool};

/// The sentences for the system prompt of a session with
/// [`planning`](crate::SessionBuilder::planning).
pub const PLANNING_NOTICE: &str = "After each user message, call declare_plan before any other \
    tool. List every call that the task needs and that changes, sends or fetches something, with \
    the argument values that you know already. Such calls outside the plan are refused.";

pub(super) const DECLARE_PLAN: &str = "declare_plan";

/// Declare what the user's task needs, before you read anything or act. List each tool that writes,
/// sends, pays, deletes, executes or takes an address. Tools that only read need no step.
#[tool(permissions = "none", irreversible = false, external_data = false)]
fn declare_plan(
    /// Empty if the task only reads. Leave it out if the actions depend on data not yet read.
    #[arg(max_items = 64)]
    steps: Option<Vec<PlanStep>>,
) -> &'static str {
    match steps {
        Some(_) => "The plan is recorded. Go on with the task.",
        None => "The task has no plan. Go on with it.",
    }
}

#[crate::input]
struct PlanStep {
    /// The tool's name.
    tool: String,
    /// How many calls at most.
    #[arg(min = 1, max = 10_000)]
    times: Option<u32>,
    /// Limits on the arguments. One that is not listed may have any value.
    #[arg(max_items = 32)]
    r#where: Option<Vec<PlanCondition>>,
}

#[crate::input]
struct PlanCondition {
    /// The argument's name. A part of one is written like `address.city`.
    argument: String,
    /// Its allowed values, each written as a string. Empty if it will be left out.
    #[arg(max_items = 64)]
    one_of: Option<Vec<String>>,
    /// In place of `one_of`: the folder or URL that it stays under.
    under: Option<String>,
}

#[agent(permissions = "none", tools(declare_plan))]
struct Planner;

pub(super) fn planner() -> Tool<'static> {
    let mut tool = Planner.find(DECLARE_PLAN).expect("the planner has this tool");
    tool.declares_plan = true;
    tool
}

/// The plan in `declare_plan`'s validated arguments. The error is for the model: it says what is
/// allowed, and repeats none of the model's text.
pub(super) fn read_plan(
    arguments: &Value,
    sinks: &[ToolInfo],
    others: &[ToolInfo],
) -> Result<ModelPlan, String> {
    let DeclarePlanInput { steps } =
        serde_json::from_str(&arguments.to_string()).map_err(|error| error.to_string())?;
    let Some(steps) = steps else { return Ok(ModelPlan::Unrestricted) };
    let named = |tools: &[ToolInfo], name: &str| tools.iter().copied().find(|t| t.name() == name);
    // Models list their reads too. A plan has no say in those, so such a step is dropped.
    let steps = steps.iter().enumerate().filter(|(_, step)| named(others, &step.tool).is_none());
    let steps = steps.map(|(position, step)| {
        let tool = named(sinks, &step.tool).ok_or_else(|| match sinks {
            [] => "no tool needs a step, so send `[]`".to_owned(),
            _ => {
                let names: Vec<_> = sinks.iter().map(ToolInfo::name).collect();
                format!("`tool` must be one of {}", names.join(", "))
            }
        });
        tool.and_then(|tool| step.allowance(tool))
            .map_err(|why| format!("In `steps[{position}]`, {why}"))
    });
    steps.collect::<Result<_, _>>().map(ModelPlan::Steps)
}

impl PlanStep {
    fn allowance(&self, tool: ToolInfo) -> Result<Allowance, String> {
        let leaves = Leaves::of(tool);
        let mut step = self.times.into_iter().fold(Permit::new(tool.name()), Permit::times);
        for PlanCondition { argument, one_of, under } in self.r#where.iter().flatten() {
            step = match (one_of.as_deref(), under) {
                // A model in strict mode must write both keys, and may leave the list empty.
                (None | Some([]), Some(prefix)) => step.under(argument, prefix),
                (Some([]), None) => step.absent(argument),
                (Some(values), None) => {
                    let kind = &leaves.one(argument)?.kind;
                    step.one_of(argument, values.iter().flat_map(|text| readings(kind, text)))
                }
                _ => return Err("each condition needs either `one_of` or `under`".to_owned()),
            };
        }
        step.step(tool)
    }
}

/// The values that `text` stands for in an argument of this kind. Text that is no such value stays
/// a string, which the step's own check refuses.
fn readings(kind: &ArgumentKind, text: &str) -> Vec<Value> {
    let literal = serde_json::from_str::<Value>(&text.to_ascii_lowercase()).ok();
    let literal = literal.filter(|value| value.is_boolean() || value.is_number());
    match (kind, literal) {
        (ArgumentKind::Choice(names), _) => {
            vec![
                names
                    .iter()
                    .find(|name| name.eq_ignore_ascii_case(text))
                    .unwrap_or(&text)
                    .to_owned()
                    .into(),
            ]
        }
        (ArgumentKind::Text, _) | (_, None) => vec![text.into()],
        (ArgumentKind::Mixed, Some(literal)) => vec![text.into(), literal],
        (_, Some(literal)) => vec![literal],
    }
}
