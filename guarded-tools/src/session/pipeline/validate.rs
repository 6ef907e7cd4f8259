//! The stage that turns a call's text into its typed input.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use super::call::{Approval, Call, Stage};
use crate::Reason;
use crate::declare::Input;
use crate::digest::Digest;
use crate::input;
use crate::session::approval::ApprovalRequest;
use crate::session::contain::{Fault, catch};
use crate::session::output::CallResult;
use crate::session::planner::read_plan;
use crate::session::rules::Arguments;
use crate::session::state::ModelPlan;
use crate::session::tools::Tool;

/// How many sessions may stand above a sub-agent's.
const MAX_DEPTH: u8 = 8;

/// Input that has passed every check. It travels in a box, which is quicker to hand on.
pub(crate) struct Valid<'a> {
    pub tool: Tool<'a>,
    pub typed: Input<'a>,
    text: Cow<'a, str>,
    /// Made on demand, since most calls are shown to nobody.
    shown: Option<Arc<Value>>,
    /// Set for `declare_plan`.
    pub plan: Option<Box<ModelPlan>>,
    /// What the model had sent, if a human has edited the call.
    pub original: Option<Arc<Value>>,
}

impl<'a> Valid<'a> {
    /// The arguments as requests, permits, plans and the audit see them: validated, trimmed and with
    /// defaults. The typed input is made anew from these, so that they are exactly what runs.
    pub(super) fn arguments(&mut self) -> Stage<Arguments> {
        let shape = self.tool.info.decl.input;
        if self.shown.is_none() {
            let checked = catch(|| input::check(shape, &self.text)).map_err(check_panicked)?;
            let checked = checked.map_err(|refusal| CallResult::invalid(&refusal))?;
            self.shown = Some(Arc::new(checked.to_json(shape)));
            self.typed = catch(|| self.tool.build(checked)).map_err(check_panicked)?;
        }
        Ok(Arguments { shape, json: self.shown.clone().unwrap_or_default() })
    }

    /// The digests under which a decline is remembered: without computed defaults, and as shown.
    pub(super) fn digests(&mut self) -> Stage<[Digest; 2]> {
        let Arguments { shape, json } = self.arguments()?;
        // Of the texts that pass the check, only an empty one is not JSON.
        let sent = serde_json::from_str(&self.text).unwrap_or_default();
        let mut chosen = Value::clone(&json);
        input::remove_computed(shape, &mut chosen, &sent);
        Ok([&chosen, &json].map(|arguments| Digest::of_call(self.tool.info.name(), arguments)))
    }

    pub(super) fn declaration(&self) -> Stage<Digest> {
        Ok(catch(|| Digest::of_declaration(self.tool.info)).map_err(check_panicked)?)
    }

    #[inline]
    pub fn edited_arguments(&self) -> Option<Arc<Value>> {
        self.original.as_ref().and(self.shown.clone())
    }
}

impl<'a> Call<'a> {
    #[inline]
    pub(super) fn validate(&mut self) -> Stage<Box<Valid<'a>>> {
        if let Approval::Claimed(decided) = &self.approval {
            return self.revalidate(&decided.request.clone());
        }
        let settings = &self.guard.settings;
        // Such a call will be refused for its step, so its text is not worth reading.
        let steps = self.turn.map(|turn| turn.steps).or(settings.max_steps);
        if steps.is_some_and(|steps| self.sent.index >= steps) {
            return Err(CallResult::of(Reason::StepLimit).into());
        }
        if settings.depth() > MAX_DEPTH {
            const TOO_DEEP: &str = "Nothing ran. Sub-agents are nested too deeply. Answer now.";
            return Err(CallResult::saying(Reason::StepLimit, Some(TOO_DEEP)).into());
        }
        let tool = self.tool.ok_or_else(|| CallResult::of(Reason::UnknownTool))?;
        if let Approval::Ahead(decided) = &self.approval {
            return self.read(tool, decided.request.0.binding.replay.clone().into());
        }
        let text = self.within_limit(self.sent.arguments)?;
        let relax = || input::relax(tool.info.decl.input, text);
        let relaxed = settings.lenient.then(relax).flatten();
        self.read(tool, relaxed.map_or(text.into(), Cow::Owned))
    }

    pub(super) fn validate_edit(
        &mut self,
        tool: Tool<'a>,
        arguments: &str,
    ) -> Stage<Box<Valid<'a>>> {
        let text = self.within_limit(Some(arguments))?;
        let mut input = self.read(tool, text.to_owned().into())?;
        input.arguments()?;
        Ok(input)
    }

    /// The input of a call that a human has approved, if it is still the call that they saw.
    fn revalidate(&mut self, ApprovalRequest(request): &ApprovalRequest) -> Stage<Box<Valid<'a>>> {
        let changed = || CallResult::of(Reason::ApprovalExpired).because("the tool has changed");
        let tool = self.tool.ok_or_else(changed)?;
        if catch(|| Digest::of_declaration(tool.info)).ok() != Some(request.binding.declaration) {
            return Err(changed().into());
        }
        let mut input = self.read(tool, request.binding.replay.clone().into())?;
        // A record from an earlier version has the arguments as their types print them.
        let is_as_shown = *input.arguments()?.json == request.arguments
            || catch(|| input.typed.printed()).is_ok_and(|printed| printed == request.arguments);
        if is_as_shown { Ok(input) } else { Err(changed().into()) }
    }

    #[inline]
    fn within_limit<'t>(&self, text: Option<&'t str>) -> Stage<&'t str> {
        let limit = self.guard.settings.max_input_bytes;
        Ok(text.filter(|text| text.len() <= limit).ok_or_else(|| CallResult::too_large(limit))?)
    }

    #[inline]
    fn read(&mut self, tool: Tool<'a>, text: Cow<'a, str>) -> Stage<Box<Valid<'a>>> {
        let typed = match catch(|| tool.read(&text)).map_err(check_panicked)? {
            Some(typed) => typed,
            None => self.check(tool, &text)?,
        };
        let mut input =
            Box::new(Valid { tool, typed, text, shown: None, plan: None, original: None });
        if input.tool.declares_plan {
            input.plan = Some(Box::new(self.plan_in(&input.arguments()?.json)?));
        } else if self.guard.settings.observe_values {
            input.arguments()?;
        }
        Ok(input)
    }

    /// For the arguments that the direct reader gave up on.
    fn check(&mut self, tool: Tool<'a>, text: &str) -> Stage<Input<'a>> {
        let check = || input::check(tool.info.decl.input, text).map(|checked| tool.build(checked));
        catch(check).map_err(check_panicked)?.map_err(|refusal| {
            let result = CallResult::invalid(&refusal);
            self.details().unknown_keys = refusal.unknown_keys;
            result.into()
        })
    }

    fn plan_in(&self, arguments: &Value) -> Result<ModelPlan, CallResult> {
        read_plan(arguments, &self.guard.step_tools()).map_err(|why| {
            let message = format!("The plan is not recorded. {why}. Correct it and call again.");
            CallResult::saying(Reason::InvalidValue, Some(&message))
        })
    }
}

fn check_panicked(fault: Fault) -> CallResult {
    CallResult::fault("a check of the input", &fault, false)
}
