//! What a session consists of, and the few things that every stage does with it.

use std::sync::Arc;
use std::time::Duration;

use super::audit::{Details, Event, EventKind, Subject};
use super::contain::{Fault, catch};
use super::interrupts::Interrupts;
use super::persist::{Keeper, STORE_TIMEOUT, Unsaved};
use super::planner::{DECLARE_PLAN, StepTools, planner};
use super::rules::Allowance;
use super::settings::Settings;
use super::state::{Closed, Planning, Stage, State, ToolFacts};
use super::tools::{Tool, Toolbox};
use crate::declare::Grant;
use crate::sys::{clock, random};
use crate::{Agent, ToolInfo};

/// What some models write before a tool's name.
const NAMESPACES: [&str; 2] = ["functions.", "default_api."];

pub(super) type Catalogue = Box<dyn Fn(&str) -> (Option<ToolFacts>, Duration) + Send>;

/// A session without its agent's type.
pub(crate) struct Guard {
    agent: Arc<dyn Toolbox>,
    pub grant: &'static Grant,
    pub settings: Settings,
    pub keeper: Keeper,
    pub interrupts: Interrupts,
    /// Makes idempotency keys unique, also when a stored session's id is used again.
    pub nonce: u128,
}

impl Guard {
    pub fn new<A: Agent>(agent: A, settings: Settings, keeper: Keeper) -> Self {
        let (agent, interrupts) = (Arc::new(agent), Interrupts::default());
        Self { agent, grant: A::GRANT, settings, keeper, interrupts, nonce: random() }
    }

    /// The tools to offer the model.
    pub fn tools(&self) -> Vec<ToolInfo> {
        let mut tools = self.agent.list();
        tools.retain(|tool| self.tool(tool.name()).is_some());
        tools.extend((self.settings.planning != Planning::Off).then(|| planner().info));
        tools
    }

    /// The tools that a step of a plan can name.
    pub(super) fn step_tools(&self) -> StepTools {
        StepTools::new(&self.agent.declared(), |name| self.tool(name).is_some())
    }

    /// The agent's tool of this name, if the session offers it.
    #[inline]
    pub fn tool(&self, name: &str) -> Option<Tool<'_>> {
        let is_shadowed = self.settings.planning != Planning::Off && name == DECLARE_PLAN;
        self.agent.find(name).filter(|_| self.settings.offers(name) && !is_shadowed)
    }

    /// The tool that a model means by this name. `declare_plan` is always found, since another
    /// replica may have switched planning on.
    #[inline]
    pub fn look_up(&self, sent: &str) -> Option<Tool<'_>> {
        let namespaces = if self.settings.lenient { &NAMESPACES[..] } else { &[] };
        let name = namespaces.iter().find_map(|prefix| sent.strip_prefix(prefix)).unwrap_or(sent);
        self.tool(name).or_else(|| (name == DECLARE_PLAN).then(planner))
    }

    /// What the state needs to know of a tool, and its time-out, for a change that cannot borrow
    /// the session.
    pub(super) fn catalogue(&self) -> Catalogue {
        let (agent, planning, timeout) =
            (Arc::clone(&self.agent), self.settings.planning, self.settings.timeout);
        Box::new(move |name| {
            let own =
                agent.find(name).filter(|_| planning == Planning::Off || name != DECLARE_PLAN);
            let tool = own.or_else(|| (name == DECLARE_PLAN).then(planner));
            (
                tool.map(|tool| tool.facts()),
                tool.and_then(|tool| tool.info.decl.timeout).unwrap_or(timeout),
            )
        })
    }

    #[inline]
    pub fn timeout(&self, tool: Option<ToolInfo>) -> Duration {
        tool.and_then(|tool| tool.decl.timeout).unwrap_or(self.settings.timeout)
    }

    /// Every look at the ledger first closes the turns whose time is up.
    pub async fn with_ledger<T: Send + 'static>(
        &self,
        change: impl Fn(&mut State) -> T + Send + 'static,
    ) -> Result<T, Unsaved> {
        let swept = move |state: &mut State| (state.ledger.sweep(clock::now()), change(state));
        let (closed, value) = self.keeper.update(swept).await?;
        self.report_closed(&closed);
        Ok(value)
    }

    /// `describe` is only called if there is an observer. Fails if either of them panics.
    pub fn report<'s>(
        &self,
        kind: EventKind,
        describe: impl FnOnce() -> (Subject<'s>, Details),
    ) -> Result<(), Fault> {
        let Some(observer) = &self.settings.observer else { return Ok(()) };
        catch(|| {
            let (subject, details) = describe();
            observer(&Event::new(kind, self.grant.name, self.keeper.id(), subject, details));
        })
    }

    /// A plan's steps for the observer.
    pub fn describe_plan(&self, steps: &[Allowance]) -> Vec<String> {
        steps.iter().map(|step| step.describe(self.settings.observe_values)).collect()
    }

    pub fn report_closed(&self, closed: &[Closed]) {
        for Closed { turn, calls, is_certain, .. } in closed {
            let kind = if *is_certain { EventKind::Ended } else { EventKind::Unconfirmed };
            for &index in calls {
                let slot = &turn.slots[index];
                let _ = self.report(kind, || {
                    let idempotency_key = Some(turn.snapshot.idempotency_key(index));
                    let subject =
                        Subject { tool: &slot.tool, call_id: &slot.call_id, idempotency_key };
                    let details =
                        Details { approval_id: slot.approval_id.clone(), ..Details::default() };
                    match &slot.stage {
                        Stage::Ended(result) if *is_certain => {
                            (subject, details.ended(result, self.settings.observe_values))
                        }
                        _ => (subject, details),
                    }
                });
            }
        }
    }
}

/// By when a driver that starts work of this length now will have written to the ledger again.
pub(super) fn busy_until(work: Duration) -> u64 {
    clock::after(work.saturating_add(STORE_TIMEOUT))
}
