//! What a session consists of, and how a sub-agent's session hangs on the call that started it.

use std::future::pending;
use std::iter::successors;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::persist::{Storage, Unsaved, vouch_for_drivers};
use super::planner::{DECLARE_PLAN, Planner, StepTools, planner};
use super::settings::{Observer, Settings};
use super::state::{Closed, Planning, SlotState, State, TurnSnapshot};
use super::tools::{Tool, Toolbox};
use crate::approval::ApprovalRequest;
use crate::audit::{Details, Event, EventKind, Subject};
use crate::contain::{Fault, Pauses, catch};
use crate::declare::{Cancellation, ErasedAgent, ToolInfo};
use crate::digest::Digest;
use crate::rules::Allowance;
use crate::sys::{Signal, clock, race, random};

/// What some models write before a tool's name.
const NAMESPACES: [&str; 2] = ["functions.", "default_api."];

/// A session without its agent's type.
pub(crate) struct Guard {
    pub toolbox: Toolbox,
    pub settings: Settings,
    pub state: Storage,
    pub origin: Origin,
    /// Makes idempotency keys unique, also when a stored session's id is used again.
    pub nonce: u128,
    /// Those of this session and of the ones above it, each with whether it gets values.
    observers: Vec<(Arc<Observer>, bool)>,
}

/// Who started a session.
#[derive(Clone, Default)]
pub(crate) enum Origin {
    #[default]
    Host,
    /// A tool did, without a `Delegate`. Nothing is known of what its model had read.
    Tool,
    /// A tool did, through a `Delegate`. `parent` is `None` for a call outside any session.
    Delegate { parent: Option<Arc<RunningCall>>, is_exposed: bool },
}

impl Origin {
    /// What may have put external data into the session's task.
    #[inline]
    pub fn source(&self) -> Option<&'static str> {
        match self {
            Self::Host | Self::Delegate { is_exposed: false, .. } => None,
            Self::Tool | Self::Delegate { is_exposed: true, .. } => Some("the parent session"),
        }
    }
}

/// A call whose tool has a `CallInfo`, through which it can be cancelled and start sub-agents.
pub(crate) struct RunningCall {
    pub guard: Arc<Guard>,
    pub tool: Tool,
    pub turn: TurnSnapshot,
    pub index: usize,
    /// How many interrupts there had been when its turn began.
    pub interrupts: u64,
    /// Raised when nobody waits for the result any more.
    pub abandoned: Signal,
    /// The waits of its sub-agents for a human.
    pub pauses: Arc<Pauses>,
    /// Whether a sub-agent has brought in external data, which the call's output may then hold.
    pub is_source: AtomicBool,
    /// Whether a human has answered a sub-agent's request with `stop()`.
    pub is_stopped: AtomicBool,
}

impl Guard {
    pub fn new(toolbox: Toolbox, settings: Settings, state: Storage, origin: Origin) -> Self {
        let own = settings.observer.clone().map(|observer| (observer, settings.observe_values));
        let observers = Vec::from_iter(own);
        let mut guard = Self { toolbox, settings, state, origin, nonce: random(), observers };
        let above = guard.parent().map(|parent| parent.guard.observers.clone());
        guard.observers.extend(above.into_iter().flatten());
        guard
    }

    /// The tools to offer the model.
    pub fn tools(&self) -> Vec<ToolInfo> {
        let mut tools = (self.toolbox.list)();
        tools.retain(|tool| self.tool(tool.name()).is_some());
        tools.extend((self.settings.planning != Planning::Off).then(|| planner().info));
        tools
    }

    /// The tools that a step of a plan can name.
    pub(super) fn step_tools(&self) -> StepTools {
        StepTools::new(&(self.toolbox.declared)(), |name| self.tool(name).is_some())
    }

    /// The agent's tool of this name, if the session offers it.
    #[inline]
    pub fn tool(&self, name: &str) -> Option<Tool> {
        let is_shadowed = self.settings.planning != Planning::Off && name == DECLARE_PLAN;
        (self.toolbox.find)(name).filter(|_| self.settings.offers(name) && !is_shadowed)
    }

    /// The tool that a model means by this name. `declare_plan` is always found, since another
    /// replica may have switched planning on.
    #[inline]
    pub fn look_up(&self, sent: &str) -> Option<Tool> {
        let namespaces = if self.settings.lenient { &NAMESPACES[..] } else { &[] };
        let name = namespaces.iter().find_map(|prefix| sent.strip_prefix(prefix)).unwrap_or(sent);
        self.tool(name).or_else(|| (name == DECLARE_PLAN).then(planner))
    }

    /// The tool that a request is for, unless its declaration or its agent's type is another now.
    pub fn tool_of(&self, request: &ApprovalRequest) -> Option<Tool> {
        let binding = &request.0.binding;
        let types = binding.agent_type.as_deref().zip(self.toolbox.type_path);
        let is_same = |tool: &Tool| {
            declaration(tool) == Some(binding.declaration) && types.is_none_or(|(a, b)| a == b)
        };
        self.look_up(request.tool()).filter(is_same)
    }

    #[inline]
    pub fn timeout(&self, tool: Option<Tool>) -> Duration {
        tool.and_then(|tool| tool.info.decl.timeout).unwrap_or(self.settings.timeout)
    }

    /// The value whose fields are the tool's capabilities.
    #[inline]
    pub fn agent_of(&self, tool: Tool) -> &Arc<ErasedAgent> {
        static PLANNER: LazyLock<Arc<ErasedAgent>> = LazyLock::new(|| Arc::new(Planner));
        if tool.declares_plan { &PLANNER } else { &self.toolbox.agent }
    }

    /// The call that started this session as a sub-agent.
    #[inline]
    pub fn parent(&self) -> Option<&RunningCall> {
        match &self.origin {
            Origin::Delegate { parent, .. } => parent.as_deref(),
            Origin::Host | Origin::Tool => None,
        }
    }

    /// The parent, its parent, and so on.
    pub fn ancestors(&self) -> impl Iterator<Item = &RunningCall> + Send {
        successors(self.parent(), RunningCall::parent)
    }

    /// This session and those above it.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> + Send {
        successors(Some(self), Self::above)
    }

    fn above<'a>(guard: &&'a Self) -> Option<&'a Self> {
        guard.parent().map(|parent| &*parent.guard)
    }

    /// Whether a turn that began after so many interrupts must start nothing more.
    #[inline]
    pub fn is_interrupted(&self, interrupts: u64) -> bool {
        self.state.interrupts().count() > interrupts
            || self.parent().is_some_and(RunningCall::is_cancelled)
    }

    /// Ends when [`is_interrupted`](Self::is_interrupted) becomes true.
    pub async fn interrupted(&self, interrupts: u64) {
        let above = self.parent().map_or_else(|| Box::pin(pending()) as _, RunningCall::cancelled);
        race(self.state.interrupts().past(interrupts), above).await;
    }

    /// Records external data that no tool of this session brought in. The sessions above get it
    /// with the output of the call that delegates, so they are exposed too.
    pub async fn expose(&self, source: String) -> Result<(), Unsaved> {
        for call in self.ancestors() {
            let tool = call.tool.name();
            call.is_source.store(true, SeqCst);
            call.guard.state.insist(move |state| state.expose(tool)).await?;
        }
        self.state.update(move |state| state.expose(&source)).await
    }

    /// Every look at the ledger first closes the turns whose time is up.
    pub async fn with_ledger<T: Send + 'static>(
        &self,
        change: impl Fn(&mut State) -> T + Send + 'static,
    ) -> Result<T, Unsaved> {
        let swept = self.state.update(move |state| {
            vouch_for_drivers(&mut state.ledger);
            (state.ledger.sweep(clock::now()), change(state))
        });
        let (closed, value) = swept.await?;
        self.report_closed(&closed);
        Ok(value)
    }

    /// Tells the observers of this session and of those above it. `describe` is only called if
    /// there is one, with whether that one gets values. Fails if any of this panics.
    #[inline]
    pub fn report<'s>(
        &self,
        kind: EventKind,
        describe: impl Fn(bool) -> (Subject<'s>, Details),
    ) -> Result<(), Fault> {
        if self.observers.is_empty() { Ok(()) } else { self.tell_observers(kind, &describe) }
    }

    fn tell_observers<'s>(
        &self,
        kind: EventKind,
        describe: &dyn Fn(bool) -> (Subject<'s>, Details),
    ) -> Result<(), Fault> {
        let mut result = Ok(());
        for (observer, with_values) in &self.observers {
            result = result.and(catch(|| {
                let (subject, details) = describe(*with_values);
                let agent = self.toolbox.grant.name;
                observer(&Event::new(kind, agent, self.state.id(), subject, details));
            }));
        }
        result
    }

    #[inline]
    pub fn observes_values(&self) -> bool {
        self.observers.iter().any(|(_, with_values)| *with_values)
    }

    pub fn report_closed(&self, closed: &[Closed]) {
        for Closed { turn, calls, is_certain } in closed {
            let kind = if *is_certain { EventKind::Ended } else { EventKind::Unconfirmed };
            for &index in calls {
                let slot = &turn.slots[index];
                let _ = self.report(kind, |with_values| {
                    let idempotency_key = Some(turn.snapshot.idempotency_key(index));
                    let subject =
                        Subject { tool: &slot.tool, call_id: &slot.call_id, idempotency_key };
                    let approval_id = turn.request_id(index).map(Into::into);
                    let details = Details { approval_id, ..Details::default() };
                    match &slot.state {
                        SlotState::Ended(result) if *is_certain => {
                            (subject, details.ended(result, with_values))
                        }
                        _ => (subject, details),
                    }
                });
            }
        }
    }
}

/// `None` if one of the tool's defaults panics.
pub(crate) fn declaration(tool: Tool) -> Option<Digest> {
    catch(|| Digest::of_declaration(tool.info)).ok()
}

/// A plan's steps for the observer.
pub(crate) fn describe_plan(steps: &[Allowance], with_values: bool) -> Vec<String> {
    steps.iter().map(|step| step.describe(with_values)).collect()
}

impl RunningCall {
    pub fn new(
        guard: &Arc<Guard>,
        tool: Tool,
        turn: TurnSnapshot,
        index: usize,
        interrupts: u64,
    ) -> Arc<Self> {
        let (guard, (abandoned, pauses, is_source, is_stopped)) =
            (Arc::clone(guard), Default::default());
        Arc::new(Self {
            guard,
            tool,
            turn,
            index,
            interrupts,
            abandoned,
            pauses,
            is_source,
            is_stopped,
        })
    }

    fn parent<'a>(call: &&'a Self) -> Option<&'a Self> {
        call.guard.parent()
    }
}

impl Cancellation for RunningCall {
    fn is_cancelled(&self) -> bool {
        self.abandoned.count() > 0 || self.guard.is_interrupted(self.interrupts)
    }

    fn cancelled(&self) -> Pin<Box<dyn Future<Output = ()> + Send + '_>> {
        Box::pin(race(self.abandoned.past(0), self.guard.interrupted(self.interrupts)))
    }
}
