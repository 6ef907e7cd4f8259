//! `declare_plan`, the tool with which a model commits to a plan.
//!
//! It goes through the stages like any other. The plan takes effect when its start is recorded.

use std::sync::LazyLock;

use serde_json::Value;

use super::state::ModelPlan;
use super::tools::Tool;
use crate::approval::{Leaves, Permit};
use crate::declare::Registered;
use crate::declare::child::{Child, ChildTool};
use crate::input::ArgumentKind;
use crate::rules::Allowance;
use crate::text::shorten;
use crate::{ToolInfo, agent, tool};

/// The text for the system prompt of a session with [`planning`](crate::SessionBuilder::planning).
///
/// The model calls `declare_plan` with up to 64 `steps`, or with `"no_plan": true`, which restricts
/// nothing. A step has a `tool`, and may limit its `times` and, in `where`, its arguments. A
/// condition is `one_of`, `under` or `any`, and an empty `one_of` means that the argument is
/// absent. Values are written as strings, and read as the argument's type. `"steps": []` allows no
/// sink. A step for a tool that is not a sink is dropped, and any invalid step refuses the whole
/// plan.
///
/// # Which calls fit a step
///
/// - Conditions work as in a [`Permit`](crate::Permit). An argument with none may have any value.
/// - If a step limits one destination, such as `to`, a call that has another, such as `bcc`, fits
///   only if the step has a condition or `any` for that one too.
/// - A sub-agent's sink needs its own step, named like `Researcher.fetch`.
/// - A call that fits several steps uses up the one with the most conditions, when the call starts.
/// - A human's edit need not fit. The model's original call still uses up its step.
pub const PLANNING_NOTICE: &str = "After each user message, call declare_plan before any other \
    tool. List every call that the task needs and that changes, sends or fetches something, with \
    the argument values that you know already. Such calls outside the plan are refused.";

pub(super) const DECLARE_PLAN: &str = "declare_plan";

/// Declare what the user's task needs, before you read anything or act. List each tool that writes,
/// sends, pays, deletes, executes or takes an address. Tools that only read need no step.
#[tool(permissions = "none", irreversible = false, external_data = false)]
fn declare_plan(
    /// Empty if the task only reads.
    #[arg(max_items = 64)]
    steps: Option<Vec<PlanStep>>,
    /// In place of `steps`: true if the actions depend on data not yet read.
    no_plan: Option<bool>,
) -> &'static str {
    match (steps, no_plan) {
        (None, Some(true)) => "The task has no plan. Go on with it.",
        _ => "The plan is recorded. Go on with the task.",
    }
}

#[crate::input]
struct PlanStep {
    /// The tool's name. Each action of a sub-agent needs a step too, written like `Agent.tool`.
    tool: String,
    /// How many calls at most.
    #[arg(min = 1, max = 10_000)]
    times: Option<u32>,
    /// Limits on the arguments. One that is not listed may have any value, but if you limit one
    /// recipient or address, the others must be listed or left out of the call.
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
    /// In place of `one_of`: true if it may have any value or none.
    any: Option<bool>,
}

#[agent(permissions = "none", tools(declare_plan))]
pub(super) struct Planner;

pub(super) fn planner() -> Tool {
    static TOOL: LazyLock<Registered> = LazyLock::new(|| {
        let tool = Registered::of::<Planner>(DECLARE_PLAN).expect("the planner has this tool");
        Registered { declares_plan: true, ..*tool }
    });
    &TOOL
}

/// The tools of a session and of its sub-agents, by the names that steps have for them.
pub(super) struct StepTools(Vec<StepTool>);

struct StepTool {
    name: String,
    info: ToolInfo,
    is_sink: bool,
}

impl StepTools {
    /// `offers` says whether the session offers one of the agent's own tools.
    pub fn new(agent: &Child, offers: impl Fn(&str) -> bool) -> Self {
        let mut own = (agent.tools)();
        own.retain(|tool| offers(tool.info.name()));
        let taken = own.iter().flat_map(|tool| tool.info.decl.capabilities);
        let mut members: Vec<&Child> = Vec::new();
        for member in taken.filter_map(|taken| taken.child).flat_map(Child::family) {
            let mut known = members.iter().copied().chain([agent]);
            if known.all(|known| (known.type_id)() != (member.type_id)()) {
                members.push(member);
            }
        }
        let members = members.into_iter().map(|member| (member, (member.tools)()));
        let tools = [(agent, own)].into_iter().chain(members).flat_map(|(member, tools)| {
            let prefix = agent.step_name(member, "").unwrap_or_default();
            tools.into_iter().map(move |ChildTool { info, is_sink, .. }| StepTool {
                name: format!("{prefix}{}", info.name()),
                info,
                is_sink,
            })
        });
        Self(tools.collect())
    }

    pub fn host_step(&self, step: &Permit) -> Result<Allowance, String> {
        let name = shorten(&step.tool);
        match self.find(&step.tool) {
            Some(tool) if tool.is_sink => step.step(tool.info),
            Some(_) => Err(format!(
                "`{name}` only reads, and a plan limits only sinks; `only` hides a tool"
            )),
            None => Err(format!("this session has no tool named {name:?}")),
        }
    }

    fn find(&self, name: &str) -> Option<&StepTool> {
        self.0.iter().find(|tool| tool.name == name)
    }

    /// What to tell a model that has named none of them.
    fn choices(&self) -> String {
        let sinks = self.0.iter().filter(|tool| tool.is_sink);
        match sinks.map(|tool| &*tool.name).collect::<Vec<_>>()[..] {
            [] => "no tool needs a step, so send `[]`".to_owned(),
            ref names => format!("`tool` must be one of {}", names.join(", ")),
        }
    }
}

/// The plan in `declare_plan`'s validated arguments. The error is for the model: it says what is
/// allowed, and repeats none of the model's text.
pub(super) fn read_plan(arguments: &Value, tools: &StepTools) -> Result<ModelPlan, String> {
    let DeclarePlanInput { steps, no_plan } =
        serde_json::from_str(&arguments.to_string()).map_err(|error| error.to_string())?;
    let steps = match (steps, no_plan.unwrap_or(false)) {
        (Some(steps), false) => steps,
        (None, true) => return Ok(ModelPlan::Unrestricted),
        _ => return Err("Give either `steps` or `\"no_plan\": true`".to_owned()),
    };
    let steps = steps.iter().enumerate().filter_map(|(position, step)| {
        let allowance = match tools.find(&step.tool) {
            Some(tool) if tool.is_sink => step.allowance(tool.info),
            None if step.tool != DECLARE_PLAN => Err(tools.choices()),
            // Models list their reads too. A plan has no say in those, so such a step is dropped.
            _ => return None,
        };
        Some(allowance.map_err(|why| format!("In `steps[{position}]`, {why}")))
    });
    steps.collect::<Result<_, _>>().map(ModelPlan::Steps)
}

impl PlanStep {
    fn allowance(&self, tool: ToolInfo) -> Result<Allowance, String> {
        let leaves = Leaves::of(tool);
        let mut step = self.times.into_iter().fold(Permit::new(&self.tool), Permit::times);
        for PlanCondition { argument, one_of, under, any } in self.r#where.iter().flatten() {
            step = match (one_of.as_deref(), under, any.unwrap_or(false)) {
                // A model in strict mode must write every key, and may leave the list empty.
                (None | Some([]), Some(prefix), false) => step.under(argument, prefix),
                (None | Some([]), None, true) => step.any(argument),
                (Some([]), None, false) => step.absent(argument),
                (Some(values), None, false) => {
                    let kind = &leaves.one(argument)?.kind;
                    step.one_of(argument, values.iter().flat_map(|text| readings(kind, text)))
                }
                _ => {
                    return Err("each condition needs either `one_of`, `under` or `any`".to_owned());
                }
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
