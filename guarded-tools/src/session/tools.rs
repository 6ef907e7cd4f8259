//! An agent's tools without the agent's type, so that the guard is compiled once for all agents.

use serde_json::Value;

use super::rules::Risk;
use super::state::ToolFacts;
use crate::input::Node;
use crate::tool::{Failure, Prepared, Produced, Run};
use crate::{Agent, CallInfo, ToolInfo};

pub(crate) trait Toolbox: Send + Sync {
    fn list(&self) -> Vec<ToolInfo>;

    fn find(&self, name: &str) -> Option<Tool<'_>>;

    fn read(&self, position: usize, arguments: &str) -> Option<Box<dyn Input<'_> + '_>>;

    fn build(&self, position: usize, checked: Node) -> Box<dyn Input<'_> + '_>;
}

/// One of an agent's tools.
#[derive(Clone, Copy)]
pub(crate) struct Tool<'a> {
    pub info: ToolInfo,
    pub facts: ToolFacts,
    pub waiver: Waiver,
    /// False for an irreversible tool whose agent does not say `allow_permits`.
    pub takes_permits: bool,
    owner: &'a dyn Toolbox,
    position: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiver {
    None,
    Conditional,
    Whole,
}

/// Valid input, bound to its tool and agent. Each method calls the user's code, and may panic.
pub(crate) trait Input<'a>: Send + Sync {
    /// The input as its types print it, which can differ from what they hold.
    fn printed(&self) -> Value;

    fn meets_waiver(&self) -> bool;

    fn authorize<'b>(&'b self, call: &'b CallInfo) -> Run<'b, Result<bool, Failure>>;

    fn preview<'b>(&'b self, call: &'b CallInfo) -> Run<'b, Result<Option<String>, Failure>>;

    fn run<'b>(self: Box<Self>, call: &'b CallInfo) -> Run<'b, Result<Produced, Failure>>
    where
        'a: 'b;
}

impl<'a> Tool<'a> {
    pub fn risk(&self, waived: bool) -> Risk {
        Risk { irreversible: self.info.irreversible(), sink: self.facts.is_sink, waived }
    }

    /// The input, straight from arguments that leave no doubt.
    pub fn read(&self, arguments: &str) -> Option<Box<dyn Input<'a> + 'a>> {
        self.owner.read(self.position, arguments)
    }

    pub fn build(&self, checked: Node) -> Box<dyn Input<'a> + 'a> {
        self.owner.build(self.position, checked)
    }
}

impl<A: Agent> Toolbox for A {
    fn list(&self) -> Vec<ToolInfo> {
        A::tools()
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
        let (name, is_source) = (entry.info.name(), entry.info.external_data());
        let facts = ToolFacts { name, is_source, is_sink: entry.is_sink, declares_plan: false };
        Some(Tool { info: entry.info, facts, waiver, takes_permits, owner: self, position })
    }

    fn read(&self, position: usize, arguments: &str) -> Option<Box<dyn Input<'_> + '_>> {
        let input = (A::toolset().entries[position].direct)(arguments)?;
        Some(Box::new(Bound { agent: self, input }))
    }

    fn build(&self, position: usize, checked: Node) -> Box<dyn Input<'_> + '_> {
        Box::new(Bound { agent: self, input: (A::toolset().entries[position].prepare)(checked) })
    }
}

struct Bound<'a, A> {
    agent: &'a A,
    input: Box<dyn Prepared<A>>,
}

impl<'a, A: Agent> Input<'a> for Bound<'a, A> {
    fn printed(&self) -> Value {
        self.input.arguments()
    }

    fn meets_waiver(&self) -> bool {
        self.input.meets_waiver()
    }

    fn authorize<'b>(&'b self, call: &'b CallInfo) -> Run<'b, Result<bool, Failure>> {
        self.input.authorize(self.agent, call)
    }

    fn preview<'b>(&'b self, call: &'b CallInfo) -> Run<'b, Result<Option<String>, Failure>> {
        self.input.preview(self.agent, call)
    }

    fn run<'b>(self: Box<Self>, call: &'b CallInfo) -> Run<'b, Result<Produced, Failure>>
    where
        'a: 'b,
    {
        self.input.run(self.agent, call)
    }
}
