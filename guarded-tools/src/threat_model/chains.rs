//! The paths from external data to harm.
//!
//! All sources write into one conversation, so each can steer every sink. A chain therefore lists
//! both ends once, and not their pairs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::facts::{AgentFacts, Names, ToolFacts};
use crate::Verb;
use crate::session::rules::{Risk, why_ask};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub kind: ChainKind,
    /// The host may add external data to any agent that is granted it.
    pub from_host: bool,
    pub sources: Names,
    /// In a leak, the tools whose data can leave.
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    pub readers: Names,
    pub sinks: BTreeMap<String, Guard>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChainKind {
    Injection,
    Leak,
}

/// What stands between external data and a sink, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guard {
    Waived,
    ApprovalAfterExternalData,
    ApprovalAlways,
}

pub fn of(agent: &AgentFacts, tools: &[ToolFacts]) -> Vec<Chain> {
    if !agent.reads_external_data {
        return Vec::new();
    }
    let those = |test: fn(&ToolFacts) -> bool| tools.iter().filter(move |tool| test(tool));
    let names = |test| those(test).map(|tool| tool.name.clone()).collect::<Names>();
    let chain = |kind, readers, ends| Chain {
        kind,
        from_host: true,
        sources: names(|tool| tool.reads_external_data),
        readers,
        sinks: those(ends).map(|tool| (tool.name.clone(), Guard::of(tool))).collect(),
    };
    let mut chains = vec![chain(ChainKind::Injection, Names::new(), |tool| tool.sink)];
    let readers = names(|tool| tool.can(Verb::Read));
    if !readers.is_empty() {
        chains.push(chain(ChainKind::Leak, readers, is_way_out));
    }
    chains.retain(|chain| !chain.sinks.is_empty());
    chains
}

/// The destination of a tool that only pays receives money, not data.
pub fn is_way_out(tool: &ToolFacts) -> bool {
    let only_pays = tool.can(Verb::Pay) && !tool.can(Verb::Read);
    tool.can(Verb::Send) || !only_pays && !tool.destinations().is_empty()
}

impl Guard {
    pub fn of(sink: &ToolFacts) -> Self {
        let risk = Risk {
            irreversible: sink.irreversible,
            sink: true,
            waived: sink.accepted_risk.is_some(),
        };
        match [false, true].map(|exposed| why_ask(risk, exposed).is_some()) {
            [true, _] => Self::ApprovalAlways,
            [false, true] => Self::ApprovalAfterExternalData,
            [false, false] => Self::Waived,
        }
    }
}
