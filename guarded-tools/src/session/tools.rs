//! An agent's tools without the agent's type, so that the guard is compiled once for all agents.

use std::any::type_name;

use super::rules::Risk;
use super::state::ToolFacts;
use crate::declare::Input;
use crate::declare::child::Child;
use crate::input::Node;
use crate::{Agent, ToolInfo};

pub(crate) trait Toolbox: Send + Sync {
    fn list(&self) -> Vec<ToolInfo>;

    fn declared(&self) -> Child;

    /// The path of the agent's type, unless the agent has another `name`.
    fn type_path(&self) -> Option<&'static str>;

    fn find(&self, name: &str) -> Option<Tool<'_>>;

    fn read(&self, position: usize, arguments: &str) -> Option<Input<'_>>;

    fn build(&self, position: usize, checked: Node) -> Input<'_>;
}

/// One of an agent's tools. Every call copies it several times, so it is kept small.
#[derive(Clone, Copy)]
pub(crate) struct Tool<'a> {
    pub info: ToolInfo,
    pub is_sink: bool,
    pub declares_plan: bool,
    pub waiver: Waiver,
    /// False for an irreversible tool whose agent does not say `allow_permits`.
    pub takes_permits: bool,
    owner: &'a dyn Toolbox,
    position: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiver {
    None,
    Conditional,
    Whole,
}

impl<'a> Tool<'a> {
    #[inline]
    pub fn facts(&self) -> ToolFacts {
        let Self { info, is_sink, declares_plan, .. } = *self;
        ToolFacts { name: info.name(), is_source: info.external_data(), is_sink, declares_plan }
    }

    #[inline]
    pub fn risk(&self, waived: bool) -> Risk {
        let executes = self.is_sink && self.info.decl.executes();
        Risk { irreversible: self.info.irreversible(), executes, sink: self.is_sink, waived }
    }

    /// The input, straight from arguments that leave no doubt.
    #[inline]
    pub fn read(&self, arguments: &str) -> Option<Input<'a>> {
        self.owner.read(self.position as usize, arguments)
    }

    pub fn agent_type(&self) -> Option<&'static str> {
        self.owner.type_path()
    }

    pub fn build(&self, checked: Node) -> Input<'a> {
        self.owner.build(self.position as usize, checked)
    }
}

impl<A: Agent> Toolbox for A {
    fn list(&self) -> Vec<ToolInfo> {
        A::tools()
    }

    fn declared(&self) -> Child {
        Child::of::<A>()
    }

    fn type_path(&self) -> Option<&'static str> {
        Some(type_name::<A>()).filter(|path| path.rsplit("::").next() == Some(A::GRANT.name))
    }

    fn find(&self, name: &str) -> Option<Tool<'_>> {
        let position = A::toolset().position(name)?;
        let entry = &A::toolset().entries[position];
        let waiver = match (entry.waiver, entry.waiver_condition) {
            (None, _) => Waiver::None,
            (Some(_), Some(_)) => Waiver::Conditional,
            (Some(_), None) => Waiver::Whole,
        };
        let takes_permits = !entry.info.irreversible() || entry.allow_permits.is_some();
        Some(Tool {
            info: entry.info,
            is_sink: entry.is_sink,
            declares_plan: false,
            waiver,
            takes_permits,
            owner: self,
            position: position as u32,
        })
    }

    fn read(&self, position: usize, arguments: &str) -> Option<Input<'_>> {
        (A::toolset().entries[position].direct)(self, arguments)
    }

    fn build(&self, position: usize, checked: Node) -> Input<'_> {
        (A::toolset().entries[position].prepare)(self, checked)
    }
}
