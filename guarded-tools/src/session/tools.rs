//! An agent's tools without the agent's type, so that the guard is compiled once for all agents.

use std::any::type_name;
use std::sync::Arc;

use crate::Agent;
use crate::declare::child::Child;
use crate::declare::{ErasedAgent, Grant, Registered, ToolInfo};
use crate::rules::Risk;

pub(crate) struct Toolbox {
    pub agent: Arc<ErasedAgent>,
    pub grant: &'static Grant,
    pub list: fn() -> Vec<ToolInfo>,
    pub find: fn(&str) -> Option<Tool>,
    pub declared: fn() -> Child,
    /// The path of the agent's type, unless the agent has another `name`.
    pub type_path: Option<&'static str>,
}

pub(crate) type Tool = &'static Registered;

impl Toolbox {
    pub fn of<A: Agent>(agent: A) -> Self {
        let has_types_name = |path: &&str| path.rsplit("::").next() == Some(A::GRANT.name);
        Self {
            agent: Arc::new(agent),
            grant: A::GRANT,
            list: A::tools,
            find: Registered::of::<A>,
            declared: Child::of::<A>,
            type_path: Some(type_name::<A>()).filter(has_types_name),
        }
    }

    /// Whether a tool of the agent, or of a sub-agent, has a `destination`.
    pub fn has_destination(&self) -> bool {
        let declared = (self.declared)();
        let mut tools = declared.family().into_iter().flat_map(|agent| (agent.tools)());
        tools.any(|tool| tool.info.decl.input.has_destination())
    }
}

impl Registered {
    pub fn of<A: Agent>(name: &str) -> Option<Tool> {
        let toolset = A::toolset();
        Some(&toolset.entries[toolset.position(name)?].registered)
    }

    #[inline]
    pub fn name(&self) -> &'static str {
        self.info.decl.name
    }

    /// Whether its calls can run beside their neighbours.
    #[inline]
    pub fn is_concurrent(&self) -> bool {
        !self.is_sink && !self.declares_plan
    }

    /// False for an irreversible tool whose agent does not say `allow_permits`.
    pub fn takes_permits(&self) -> bool {
        !self.info.irreversible() || self.allow_permits.is_some()
    }

    #[inline]
    pub fn risk(&self, waived: bool) -> Risk {
        let (irreversible, executes) = (self.info.decl.authority.irreversible, self.executes);
        Risk { irreversible, executes, sink: self.is_sink, contained: self.is_contained, waived }
    }
}
