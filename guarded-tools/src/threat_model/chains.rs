//! The paths from external data to harm.
//!
//! All sources write into one conversation, so each can steer every sink. A chain therefore lists
//! both ends once, and not their pairs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::facts::{Names, ToolFacts};
use super::words::few;
use super::{Document, FIRST_REVISION};
use crate::Verb;
use crate::declare::Ambient;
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

/// What stands between external data and a tool, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guard {
    /// A way out that is no sink.
    Unguarded,
    Waived,
    WaivedOnCondition,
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

/// The chains that a file of this `revision` holds.
pub(super) fn of(model: &Document, revision: u64) -> Vec<Chain> {
    if !model.agent.reads_external_data {
        return Vec::new();
    }
    let names = |test: fn(&ToolFacts) -> bool| -> Names {
        model.names_of(test).into_iter().cloned().collect()
    };
    let chain = |kind, readers, is_end: &dyn Fn(&ToolFacts) -> bool| {
        let ends = model.all_tools().filter(|tool| is_end(tool));
        Chain {
            kind,
            from_host: true,
            sources: names(|tool| tool.reads_external_data),
            readers,
            sinks: ends.map(|tool| (tool.name.clone(), Guard::of(tool))).collect(),
        }
    };
    let mut chains = vec![chain(ChainKind::Injection, Names::new(), &|tool| tool.sink)];
    let has_exit = |tool: &ToolFacts| exits(tool).any(|exit| exit.since() <= revision);
    let readers = names(is_reader);
    // A program needs no reader: it can read for itself.
    let runs_programs =
        Exit::Program.since() <= revision && model.all_tools().any(ToolFacts::runs_programs);
    if !readers.is_empty() || runs_programs {
        chains.push(chain(ChainKind::Leak, readers, &has_exit));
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
    exits.into_iter().filter_map(|(exit, has)| has.then_some(exit))
}

pub fn is_way_out(tool: &ToolFacts) -> bool {
    exits(tool).next().is_some()
}

impl Exit {
    /// The first revision whose files count it.
    fn since(self) -> u64 {
        match self {
            Self::Message | Self::Destination => FIRST_REVISION,
            Self::Program | Self::Network | Self::OtherServer => 2,
        }
    }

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
        let asks = |waived, exposed| {
            let risk = Risk { irreversible: tool.irreversible, sink: tool.sink, waived };
            why_ask(risk, exposed).is_some()
        };
        // A waiver with a condition covers some calls and not others.
        let covers_some = tool.accepted_risk.is_some();
        let covers_all = covers_some && tool.loosenings.waiver_condition.is_none();
        if asks(covers_some, false) {
            match tool.loosenings.allow_permits {
                Some(_) => Self::ApprovalOrPermit,
                None => Self::ApprovalAlways,
            }
        } else if asks(covers_some, true) {
            Self::ApprovalAfterExternalData
        } else if asks(covers_all, true) {
            Self::WaivedOnCondition
        } else if asks(false, true) {
            Self::Waived
        } else {
            Self::Unguarded
        }
    }

    /// Whether a waiver spares the question for some calls, or for all.
    pub fn is_waived(self) -> bool {
        matches!(self, Self::Waived | Self::WaivedOnCondition)
    }
}
