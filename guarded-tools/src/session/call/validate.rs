//! The stage that turns a call's text into its typed input.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use super::identity::Call;
use super::request::Refused;
use crate::approval::ApprovalRequest;
use crate::contain::{Fault, catch};
use crate::declare::{Input, Prepared};
use crate::digest::Digest;
use crate::output::CallResult;
use crate::rules::Arguments;
use crate::session::planner::read_plan;
use crate::session::state::ModelPlan;
use crate::session::tools::Tool;
use crate::{Reason, input};

/// How many sessions may stand above a sub-agent's.
const MAX_DEPTH: usize = 8;

/// Input that has passed every check.
pub(crate) struct Valid<'a> {
    pub tool: Tool,
    /// `None` only while a hook has it on another thread.
    pub typed: Option<Input>,
    text: Cow<'a, str>,
    /// Made on demand, since most calls are shown to nobody.
    pub shown: Option<Arc<Value>>,
    /// Set for `declare_plan`.
    pub plan: Option<Box<ModelPlan>>,
    /// What the model had sent, if a human has edited the call.
    pub original: Option<Arc<Value>>,
}

impl Valid<'_> {
    #[inline]
    pub fn typed(&self) -> &dyn Prepared {
        self.typed.as_deref().expect("a call whose hook does not return has ended")
    }

    /// The arguments as requests, permits, plans and the audit see them: validated, trimmed and with
    /// defaults. The typed input is made anew from these, so that they are exactly what runs.
    pub fn arguments(&mut self) -> Result<Arguments, Refused> {
        let shape = self.tool.info.decl.input;
        if self.shown.is_none() {
            let checked = catch(|| input::check(shape, &self.text)).map_err(check_panicked)?;
            let checked = checked.map_err(|refusal| CallResult::invalid(&refusal))?;
            self.shown = Some(Arc::new(checked.to_json(shape)));
            self.typed = Some(catch(|| (self.tool.prepare)(checked)).map_err(check_panicked)?);
        }
        Ok(Arguments { shape, json: self.shown.clone().unwrap_or_default() })
    }

    /// The arguments as the model wrote them, also if a human has edited the call.
    pub fn models_arguments(&mut self) -> Result<Arguments, Refused> {
        let arguments = self.arguments()?;
        Ok(Arguments { json: self.original.clone().unwrap_or(arguments.json), ..arguments })
    }

    /// The digest of the call without its computed defaults.
    pub fn digest(&mut self) -> Result<Digest, Refused> {
        let Arguments { shape, json } = self.arguments()?;
        // Of the texts that pass the check, only an empty one is not JSON.
        let sent = serde_json::from_str(&self.text).unwrap_or_default();
        let mut chosen = Value::clone(&json);
        input::remove_computed(shape, &mut chosen, &sent);
        Ok(Digest::of_call(self.tool.name(), &chosen))
    }

    pub fn declaration(&self) -> Result<Digest, Refused> {
        Ok(catch(|| Digest::of_declaration(self.tool.info)).map_err(check_panicked)?)
    }
}

#[inline]
pub(super) fn validate<'a>(call: &mut Call<'a>) -> Result<Valid<'a>, Refused> {
    if let Some(decided) = &call.decided {
        return validate_again(call, &decided.request.clone());
    }
    let settings = &call.guard.settings;
    // Such a call will be refused for its step, so its text is not worth reading.
    let steps = call.turn.map(|turn| turn.steps).or(settings.max_steps);
    if steps.is_some_and(|steps| call.sent.index >= steps) {
        return Err(Reason::StepLimit.into());
    }
    if call.guard.parent().is_some() && call.guard.ancestors().count() > MAX_DEPTH {
        const TOO_DEEP: &str = "Nothing ran. Sub-agents are nested too deeply. Answer now.";
        return Err(CallResult::saying(Reason::StepLimit, Some(TOO_DEEP)).into());
    }
    let tool = call.tool.ok_or(Reason::UnknownTool)?;
    let text = within_limit(call, call.sent.arguments)?;
    let relaxed = settings.lenient.then(|| input::relax(tool.info.decl.input, text)).flatten();
    read(call, tool, relaxed.map_or(text.into(), Cow::Owned))
}

pub(super) fn validate_edit<'a>(
    call: &mut Call<'a>,
    arguments: &str,
) -> Result<Valid<'a>, Refused> {
    let tool = call.tool.ok_or(Reason::UnknownTool)?;
    let mut input = read(call, tool, within_limit(call, Some(arguments))?.to_owned().into())?;
    input.arguments()?;
    Ok(input)
}

/// The input of a call that a human has approved, if it is still the call that they saw.
fn validate_again<'a>(
    call: &mut Call<'a>,
    request: &ApprovalRequest,
) -> Result<Valid<'a>, Refused> {
    let changed = || CallResult::of(Reason::ApprovalExpired).because("the tool has changed");
    let tool = call.guard.tool_of(request).ok_or_else(changed)?;
    let mut input = read(call, tool, request.0.binding.replay.clone().into())?;
    // A record of format 1 can have the arguments as their types print them.
    let is_as_shown = *input.arguments()?.json == *request.arguments()
        || catch(|| input.typed().printed()).is_ok_and(|printed| printed == *request.arguments());
    if is_as_shown { Ok(input) } else { Err(changed().into()) }
}

#[inline]
fn within_limit<'t>(call: &Call, text: Option<&'t str>) -> Result<&'t str, Refused> {
    let limit = call.guard.settings.max_input_bytes;
    Ok(text.filter(|text| text.len() <= limit).ok_or_else(|| CallResult::too_large(limit))?)
}

#[inline]
fn read<'a>(call: &mut Call<'a>, tool: Tool, text: Cow<'a, str>) -> Result<Valid<'a>, Refused> {
    let typed = match catch(|| (tool.direct)(&text)).map_err(check_panicked)? {
        Some(typed) => Some(typed),
        None => Some(check(call, tool, &text)?),
    };
    // Made in each branch, so that the usual one builds it in place.
    let input = move || Valid { tool, typed, text, shown: None, plan: None, original: None };
    if tool.declares_plan || call.guard.observes_values() {
        read_in_full(call, input())
    } else {
        Ok(input())
    }
}

/// Makes the input's arguments, and the plan if it declares one.
fn read_in_full<'a>(call: &Call, mut input: Valid<'a>) -> Result<Valid<'a>, Refused> {
    let arguments = input.arguments()?;
    if input.tool.declares_plan {
        let plan = read_plan(&arguments.json, &call.guard.step_tools()).map_err(|why| {
            let message = format!("The plan is not recorded. {why}. Correct it and call again.");
            CallResult::saying(Reason::InvalidValue, Some(&message))
        });
        input.plan = Some(Box::new(plan?));
    }
    Ok(input)
}

/// For the arguments that the direct reader gave up on.
fn check(call: &mut Call, tool: Tool, text: &str) -> Result<Input, Refused> {
    let checked = catch(|| input::check(tool.info.decl.input, text).map(tool.prepare));
    checked.map_err(check_panicked)?.map_err(|refusal| {
        let result = CallResult::invalid(&refusal);
        call.details().unknown_keys = refusal.unknown_keys;
        result.into()
    })
}

fn check_panicked(fault: Fault) -> CallResult {
    CallResult::fault("a check of the input", &fault, false)
}
