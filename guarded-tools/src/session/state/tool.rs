//! What the state says to a call of a tool, before its arguments matter.

use super::plans::{Planning, Plans};
use super::session::State;
use crate::Reason;

/// What the state needs to know about a tool.
#[derive(Clone, Copy)]
pub(crate) struct ToolFacts {
    pub name: &'static str,
    pub is_source: bool,
    pub is_sink: bool,
    pub declares_plan: bool,
}

/// What a call that is let in needs to know of the state.
#[derive(Default)]
pub(crate) struct Admission {
    /// Whether the tool is a source that the session has yet to record.
    pub is_new_source: bool,
    pub has_permit: bool,
    /// Set if they have a say in this call.
    pub plans: Option<Box<Plans>>,
}

impl ToolFacts {
    /// Whether its calls can run beside their neighbours.
    pub fn only_reads(&self) -> bool {
        !self.is_sink && !self.declares_plan
    }

    /// Whether the session lets this tool be called at all.
    #[inline]
    pub fn is_open(&self, state: &State) -> Result<(), Reason> {
        let is_offered = match self.declares_plan {
            true => state.plans.planning != Planning::Off,
            false => state.only.as_ref().is_none_or(|only| only.contains(self.name)),
        };
        if !is_offered {
            Err(Reason::UnknownTool)
        } else if state.shut.contains(self.name) {
            Err(Reason::HandedOff)
        } else {
            Ok(())
        }
    }

    /// Lets a new call in.
    #[inline]
    pub fn admit(&self, state: &State) -> Result<Admission, Reason> {
        let admission = self.readmit(state)?;
        if (self.is_source || self.is_sink) && state.plans.is_awaited() {
            return Err(Reason::PlanRequired);
        }
        Ok(admission)
    }

    /// Lets an approved call in. It fitted the plan when it asked, so it needs no new one if the user
    /// has spoken since.
    #[inline]
    pub fn readmit(&self, state: &State) -> Result<Admission, Reason> {
        self.is_open(state)?;
        let is_planned = self.declares_plan || self.is_sink && state.plans.has_steps();
        Ok(Admission {
            is_new_source: self.is_source && state.is_new_source(self.name),
            has_permit: self.is_sink && state.permits.has_one_for(self.name),
            plans: is_planned.then(|| Box::new(state.plans.clone())),
        })
    }
}
