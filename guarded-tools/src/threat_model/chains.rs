//! The paths from external data to harm.
//!
//! All sources write into one conversation, so each can steer every sink. A chain therefore lists
//! both ends once, and not their pairs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::facts::{AgentFacts, Names, ToolFacts};
use super::words::few;
use crate::Verb;
use crate::declare::Ambient;
use crate::rules::{Risk, why_ask};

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

/// What stands between external data and a tool, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guard {
    /// No sink. Only a file of revision 2 has such a tool at the end of a chain.
    Unguarded,
    Waived,
    WaivedOnCondition,
    Contained,
    ApprovalAfterExternalData,
    ApprovalOrPermit,
    ApprovalAlways,
}

/// How data can leave through a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Message,
    Destination,
    Program,
    Network,
    OtherServer,
}

/// `tools` includes those of sub-agents.
pub fn of(agent: &AgentFacts, tools: &[ToolFacts]) -> Vec<Chain> {
    if !agent.reads_external_data {
        return Vec::new();
    }
    let names = |test: fn(&ToolFacts) -> bool| -> Names {
        tools.iter().filter(|tool| test(tool)).map(|tool| tool.name.clone()).collect()
    };
    let chain = |kind, readers, is_end: &dyn Fn(&ToolFacts) -> bool| {
        let ends = tools.iter().filter(|tool| is_end(tool));
        Chain {
            kind,
            from_host: true,
            sources: names(|tool| tool.reads_external_data),
            readers,
            sinks: ends.map(|tool| (tool.name.clone(), Guard::of(tool))).collect(),
        }
    };
    let mut chains = vec![chain(ChainKind::Injection, Names::new(), &|tool| tool.sink)];
    let readers = names(is_reader);
    // A program needs no reader: it can read for itself.
    if !readers.is_empty() || tools.iter().any(ToolFacts::runs_programs) {
        chains.push(chain(ChainKind::Leak, readers, &is_way_out));
    }
    chains.retain(|chain| !chain.sinks.is_empty());
    chains
}

fn is_reader(tool: &ToolFacts) -> bool {
    tool.can(Verb::Read) || tool.reaches(Ambient::Files) || tool.reaches(Ambient::Environment)
}

pub fn exits(tool: &ToolFacts) -> impl Iterator<Item = Exit> + use<> {
    // The destination of a tool that only pays receives money, not data.
    let only_pays = tool.can(Verb::Pay) && !tool.can(Verb::Read);
    let exits = [
        (Exit::Message, tool.can(Verb::Send)),
        (Exit::Destination, !only_pays && !tool.destinations().is_empty()),
        (Exit::Program, tool.runs_programs() && !tool.loosenings.imported),
        (Exit::Network, tool.reaches(Ambient::Network)),
        (Exit::OtherServer, tool.loosenings.imported),
    ];
    // A tool that only reads and takes no arguments carries nothing out.
    let carries = tool.sink || !tool.arguments.is_empty();
    exits.into_iter().filter_map(move |(exit, has)| (has && carries).then_some(exit))
}

pub fn is_way_out(tool: &ToolFacts) -> bool {
    exits(tool).next().is_some()
}

impl Exit {
    /// Completes "data leaves".
    pub fn words(self, tool: &ToolFacts) -> String {
        match self {
            Self::Message => "in what it sends".to_owned(),
            Self::Destination => format!("to wherever {} points", few(tool.destinations())),
            Self::Program => "by a program that it runs".to_owned(),
            Self::Network => "over the network, by its own code".to_owned(),
            Self::OtherServer => "to another party's MCP server".to_owned(),
        }
    }
}

impl Guard {
    /// Puts each kind of call to the session's own rule.
    pub fn of(tool: &ToolFacts) -> Self {
        let contained = tool.is_contained();
        let asks = |waived, exposed| {
            let (irreversible, executes) = (tool.irreversible, tool.can(Verb::Execute));
            let risk = Risk { irreversible, executes, sink: tool.sink, contained, waived };
            why_ask(risk, exposed).is_some()
        };
        // A waiver with a condition covers some calls and not others.
        let covers_some = tool.accepted_risk.is_some();
        let covers_all = covers_some && tool.loosenings.waiver_condition.is_none();
        if asks(covers_some, false) {
            match tool.irreversible && tool.loosenings.allow_permits.is_none() {
                true => Self::ApprovalAlways,
                false => Self::ApprovalOrPermit,
            }
        } else if asks(covers_some, true) {
            Self::ApprovalAfterExternalData
        } else if asks(covers_all, true) {
            Self::WaivedOnCondition
        } else if asks(false, true) {
            Self::Waived
        } else if contained {
            Self::Contained
        } else {
            Self::Unguarded
        }
    }

    /// Whether a waiver spares the question for some calls, or for all.
    pub fn is_waived(self) -> bool {
        matches!(self, Self::Waived | Self::WaivedOnCondition)
    }
}
