//! The state of one session.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::ledger::Ledger;
use super::permits::{PermitClaim, Permits};
use super::plans::{ModelPlan, Planning, Plans};
use super::thread::Thread;
use super::turn::TurnSnapshot;
use super::user_text::UserText;
use crate::Reason;
use crate::approval::PermitInfo;
use crate::digest::Digest;
use crate::output::CallResult;
use crate::rules::Arguments;
use crate::session::tools::Tool;

/// Sources past this many go unnamed. The session is exposed from the first.
const MAX_SOURCES: usize = 32;
const MAX_DECLINED: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct State {
    /// What has brought in external data, in order. It never shrinks.
    pub sources: Vec<String>,
    pub only: Option<BTreeSet<String>>,
    /// The tools that are handed off.
    pub shut: BTreeSet<String>,
    pub turns: u64,
    /// The turns up to this number start nothing more.
    pub interrupted_through: u64,
    /// Set from a stop until the user speaks. No sink starts then, but for those of the turn with
    /// this number that stand before this position: the human decided on them with the stop.
    pub stop: Option<(u64, usize)>,
    /// The sinks that still run although nobody waits for them, by idempotency key, each with the
    /// time at which its process counts as gone.
    pub unfinished: BTreeMap<String, u64>,
    /// The calls since the user spoke.
    pub steps: usize,
    /// By tool, the turn of its first forbidden field since the user spoke.
    pub tries: BTreeMap<String, u64>,
    /// The calls that were declined since the user spoke.
    pub declined: VecDeque<Digest>,
    pub user_text: UserText,
    pub permits: Permits,
    pub plans: Plans,
    pub ledger: Ledger,
    /// Set once the session is a conversation's.
    pub thread: Option<Box<Thread>>,
}

/// What the state holds that bears on a call of one tool.
#[derive(Clone, Default)]
pub(crate) struct ToolState {
    /// Whether the tool is a source that the session has yet to record.
    pub is_new_source: bool,
    pub has_permit: bool,
    /// Set if they have a say in the call.
    pub plans: Option<Box<Plans>>,
}

/// All that changes when a call starts. It happens as a whole or not at all.
#[derive(Default)]
pub(crate) struct Start {
    pub source: Option<&'static str>,
    /// The sink that spends a step of each plan.
    pub step: Option<(String, Arguments)>,
    /// Whether the call starts also if it fits no step, as one does that a human has edited.
    pub is_step_optional: bool,
    /// Set if only a permit lets the call run.
    pub permit: Option<PermitClaim>,
    /// The plan that the call declares, and whether it may replace one.
    pub plan: Option<(ModelPlan, bool)>,
}

/// Why a call cannot start.
pub(crate) enum Denied {
    Refused(CallResult),
    NeedsHuman,
}

impl State {
    /// Counts a new turn's steps.
    #[inline]
    pub fn arrive(&mut self, nonce: u128, calls: usize, max_steps: Option<usize>) -> TurnSnapshot {
        let steps = max_steps.map_or(calls, |max| max.saturating_sub(self.steps).min(calls));
        self.steps = self.steps.saturating_add(calls);
        self.turns = self.turns.saturating_add(1);
        TurnSnapshot { nonce, number: self.turns, sources: self.sources.len(), steps }
    }

    /// Whether the session lets this tool be called at all.
    #[inline]
    pub fn offers(&self, tool: Tool) -> Result<(), Reason> {
        let is_offered = match tool.declares_plan {
            true => self.plans.planning != Planning::Off,
            false => self.only.as_ref().is_none_or(|only| only.contains(tool.name())),
        };
        if !is_offered {
            Err(Reason::UnknownTool)
        } else if self.shut.contains(tool.name()) {
            Err(Reason::HandedOff)
        } else {
            Ok(())
        }
    }

    /// Whether an interrupt, a stop or an unfinished sink keeps a turn's call from starting.
    #[inline]
    pub fn may_start(&self, turn: u64, index: usize, is_sink: bool) -> Result<(), Reason> {
        let is_stopped =
            self.stop.is_some_and(|(spared, before)| turn != spared || index >= before);
        if turn <= self.interrupted_through || is_sink && is_stopped {
            Err(Reason::Interrupted)
        } else if is_sink && !self.unfinished.is_empty() {
            Err(Reason::EarlierCallRunning)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub fn of_tool(&self, tool: Tool) -> ToolState {
        let is_planned = tool.declares_plan || tool.is_sink && self.plans.has_steps();
        ToolState {
            is_new_source: tool.info.decl.authority.external_data
                && self.is_new_source(tool.name()),
            has_permit: tool.is_sink && self.permits.has_one_for(tool.name()),
            plans: is_planned.then(|| Box::new(self.plans.clone())),
        }
    }

    /// Notes a forbidden field. The calls of one turn share a try, since the model wrote them all
    /// before it saw a correction.
    pub fn forbidden_field(&mut self, tool: &str, turn: &TurnSnapshot) -> Result<(), Reason> {
        if turn.number <= *self.tries.entry(tool.to_owned()).or_insert(turn.number) {
            return Ok(());
        }
        self.shut.insert(tool.to_owned());
        Err(Reason::HandedOff)
    }

    pub fn reopen(&mut self, tool: &str) {
        self.shut.remove(tool);
        self.tries.remove(tool);
    }

    pub fn narrow(&mut self, names: &BTreeSet<String>) {
        self.only = Some(self.only.as_ref().map_or_else(|| names.clone(), |only| only & names));
    }

    fn is_new_source(&self, source: &str) -> bool {
        self.sources.len() < MAX_SOURCES && !self.sources.iter().any(|known| known == source)
    }

    pub fn expose(&mut self, source: &str) {
        if self.is_new_source(source) {
            self.sources.push(source.to_owned());
        }
    }

    pub fn decline(&mut self, call: Digest) {
        if self.declined.contains(&call) {
            return;
        }
        if self.declined.len() >= MAX_DECLINED {
            self.declined.pop_front();
        }
        self.declined.push_back(call);
    }

    pub fn was_declined(&self, digests: &[Digest]) -> bool {
        digests.iter().any(|digest| self.declined.contains(digest))
    }

    /// Resets all that lasts until the user speaks.
    pub fn reset_limits(&mut self) {
        (self.steps, self.stop, self.plans.model) = (0, None, ModelPlan::Undeclared);
        self.unfinished.clear();
        self.tries.clear();
        self.declined.clear();
    }

    /// Records a call's start, and gives the permit that it runs under, if any.
    pub fn start(&mut self, start: &Start) -> Result<Option<PermitInfo>, Denied> {
        let plans = start.step.as_ref().map(|(tool, arguments)| self.plans.after(tool, arguments));
        let plans = plans.filter(|plans| plans.is_ok() || !start.is_step_optional);
        let plans = plans.transpose().map_err(Denied::Refused)?;
        let fit = start.permit.as_ref().map(|call| {
            let fit = self.permits.fit(call).filter(|_| !self.was_declined(&call.declined_as));
            fit.ok_or(Denied::NeedsHuman)
        });
        let fit = fit.transpose()?;
        if let Some((plan, may_replace)) = &start.plan {
            if self.plans.would_replace().map_err(Denied::Refused)? && !may_replace {
                return Err(Denied::NeedsHuman);
            }
            self.plans.model = plan.clone();
        }
        if let Some(plans) = plans {
            self.plans = plans;
        }
        if let Some(source) = start.source {
            self.expose(source);
        }
        Ok(fit.map(|fit| self.permits.spend(fit)))
    }

    /// A copy of what decides whether a call asks, on which later calls can be tried out.
    pub fn forecast(&self) -> Self {
        Self {
            only: self.only.clone(),
            shut: self.shut.clone(),
            declined: self.declined.clone(),
            permits: self.permits.clone(),
            plans: self.plans.clone(),
            ..Self::default()
        }
    }
}
