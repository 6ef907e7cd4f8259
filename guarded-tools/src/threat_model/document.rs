//! A whole threat model: the facts, and the chains and findings that follow from them.

use serde::{Deserialize, Serialize};

use super::chains::{self, Chain, ChainKind};
use super::facts::{AgentFacts, Names, SubAgent, ToolFacts};
use super::findings::{self, Finding};

/// How both kinds of file say what they are.
pub const FORMAT: &str = "guarded-tools threat model";
/// It rises when a key goes or changes its meaning, so that a program that reads the JSON breaks.
pub const VERSION: u64 = 1;
/// It rises when keys are added, or when the same declarations give other chains or findings.
pub const REVISION: u64 = 3;
/// The revision of a file that names none.
pub const FIRST_REVISION: u64 = 1;

/// The JSON file. It never passes through `Value`, whose key order and numbers depend on features.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document {
    #[serde(skip_deserializing)]
    format: &'static str,
    pub version: u64,
    #[serde(default = "first_revision")]
    pub revision: u64,
    pub agent: AgentFacts,
    pub tools: Vec<ToolFacts>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sub_agents: Vec<SubAgent>,
    pub chains: Vec<Chain>,
    pub findings: Vec<Finding>,
    /// The rules that were applied.
    rules: Names,
}

impl Document {
    pub fn new(
        agent: AgentFacts,
        mut tools: Vec<ToolFacts>,
        mut sub_agents: Vec<SubAgent>,
    ) -> Self {
        sub_agents.sort_by(|a, b| a.agent.name.cmp(&b.agent.name));
        for tools in sub_agents.iter_mut().map(|child| &mut child.tools).chain([&mut tools]) {
            tools.sort_by(|a, b| a.name.cmp(&b.name));
        }
        let mut model = Self {
            format: FORMAT,
            version: VERSION,
            revision: REVISION,
            agent,
            tools,
            sub_agents,
            chains: Vec::new(),
            findings: Vec::new(),
            rules: findings::rules(),
        };
        let all_tools: Vec<_> = model.all_tools().cloned().collect();
        model.chains = chains::of(&model.agent, &all_tools);
        model.findings = findings::of(&model.agent, &model.tools, &all_tools);
        model
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("plain data serializes") + "\n"
    }

    pub fn chain(&self, kind: ChainKind) -> Option<&Chain> {
        self.chains.iter().find(|chain| chain.kind == kind)
    }

    /// The agent's tools and then those of its sub-agents, each with the agent that lists it.
    pub fn listed_tools(&self) -> impl Iterator<Item = (&AgentFacts, &ToolFacts)> {
        let children = self.sub_agents.iter().map(|child| (&child.agent, &child.tools));
        let agents = [(&self.agent, &self.tools)].into_iter().chain(children);
        agents.flat_map(|(agent, tools)| tools.iter().map(move |tool| (agent, tool)))
    }

    pub fn all_tools(&self) -> impl Iterator<Item = &ToolFacts> {
        self.listed_tools().map(|(_, tool)| tool)
    }

    pub fn names_of(&self, test: impl Fn(&ToolFacts) -> bool) -> Vec<&String> {
        self.all_tools().filter(|tool| test(tool)).map(|tool| &tool.name).collect()
    }
}

pub fn first_revision() -> u64 {
    FIRST_REVISION
}
