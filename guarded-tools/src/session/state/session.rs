//! The state of one session.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::ledger::Ledger;
use super::permits::{PermitClaim, Permits};
use super::plans::{ModelPlan, Plans};
use super::turn::{Lease, TurnSnapshot};
use super::user_text::UserText;
use crate::Reason;
use crate::digest::Digest;
use crate::session::approval::PermitInfo;
use crate::session::output::CallResult;
use crate::session::rules::Arguments;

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
}

/// All that changes when a call starts. It happens as a whole or not at all.
#[derive(Default)]
pub(crate) struct Start {
    pub source: Option<&'static str>,
    /// The call's place in the ledger, if it is held there.
    pub held: Option<(Lease, usize)>,
    /// The sink that spends a step of each plan.
    pub step: Option<(&'static str, Arguments)>,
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

    /// Whether [`expose`](Self::expose) would change anything.
    pub fn is_new_source(&self, source: &str) -> bool {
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

    pub fn was_declined(&self, digests: [Digest; 2]) -> bool {
        digests.iter().any(|digest| self.declined.contains(digest))
    }

    pub fn user_message(&mut self, text: &str) {
        self.steps = 0;
        self.tries.clear();
        self.declined.clear();
        self.plans.model = ModelPlan::Undeclared;
        self.user_text.push(text);
    }

    /// Records a call's start, and gives the permit that it runs under, if any.
    pub fn start(&mut self, start: &Start) -> Result<Option<PermitInfo>, Denied> {
        let plans = start.step.as_ref().map(|(tool, arguments)| self.plans.after(tool, arguments));
        let plans = plans.transpose().map_err(Denied::Refused)?;
        let fit = start.permit.as_ref().map(|call| {
            let fit = self.permits.fit(call).filter(|_| !self.was_declined(call.declined_as));
            fit.ok_or(Denied::NeedsHuman)
        });
        let fit = fit.transpose()?;
        if let Some((_, may_replace)) = start.plan
            && self.plans.would_replace().map_err(Denied::Refused)?
            && !may_replace
        {
            return Err(Denied::NeedsHuman);
        }
        // This is the last step that can fail, and the first that changes anything.
        if let Some((lease, index)) = start.held {
            let refused = |reason| Denied::Refused(CallResult::of(reason));
            self.ledger.start(lease, index).map_err(refused)?;
        }

        if let Some(plans) = plans {
            self.plans = plans;
        }
        if let Some((plan, _)) = &start.plan {
            self.plans.model = plan.clone();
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
