//! Rules about each tool.

use std::collections::BTreeMap;

use super::Severity::{High, Low, Medium};
use super::{Report, guess};
use crate::Verb;
use crate::threat_model::arguments::Kind;
use crate::threat_model::facts::{AgentFacts, Scope, ToolFacts, after, allows, covering};
use crate::threat_model::words::{code, codes};

pub fn waived_execute(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in waived(tools).filter(|tool| tool.can(Verb::Execute)) {
        report.add(
            High,
            (Some(tool), None),
            "Approval is waived, so external data can choose what this tool executes.",
            "Remove its `accept_risk`, or replace it with tools that each do one fixed thing.",
        );
    }
}

pub fn waived_destination(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in waived(tools) {
        for name in tool.destinations() {
            report.add(
                High,
                (Some(tool), Some(name)),
                format!(
                    "Approval is waived, so external data can choose the destination {}.",
                    code(name)
                ),
                "Remove its `accept_risk`, or take the destination from a capability.",
            );
        }
    }
}

pub fn unmarked_destination(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in tools {
        let acts = acts(tool);
        let (severity, harm) = match tool.sink && tool.accepted_risk.is_none() {
            true => (Medium, "it is not pointed out to the human who approves"),
            false => (High, "no human is asked when external data chooses it"),
        };
        for argument in tool.arguments.iter().filter(|argument| !argument.destination) {
            if guess::is_destination(argument, acts) {
                let name = code(&argument.name);
                report.add(
                    severity,
                    (Some(tool), Some(&argument.name)),
                    format!("{name} looks like a URL or a recipient, but is no `destination`, so {harm}."),
                    "Mark it `destination`, or rename it if it is none.",
                );
            }
        }
    }
}

pub fn sink_without_authorize(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    let wide = tools.iter().filter(|tool| tool.sink && tool.data_scope == Scope::AllUsers);
    for tool in wide.filter(|tool| !tool.authorize) {
        report.add(
            if acts(tool) { High } else { Medium },
            (Some(tool), None),
            "It can reach any user's data, and no `authorize` check says that this user may.",
            "Add `authorize`, or confine it to this session's data and declare that `data_scope`.",
        );
    }
}

/// What the model stores is untrusted when it is read back, in this session or another.
pub fn unmarked_source(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    // By system: a tool that writes exactly there, and one that writes there or in a part of it.
    let (mut at, mut within) = (BTreeMap::new(), BTreeMap::new());
    for tool in tools {
        for system in tool.permissions.iter().filter_map(|held| after(Verb::Write, held)) {
            at.entry(system).or_insert(&tool.name);
            for wider in covering(system) {
                within.entry(wider).or_insert(&tool.name);
            }
        }
    }
    for tool in tools.iter().filter(|tool| !tool.reads_external_data) {
        for permission in &tool.permissions {
            let Some(system) = after(Verb::Read, permission) else { continue };
            let wider = || covering(system).find_map(|wider| at.get(wider));
            let Some(writer) = within.get(system).or_else(wider) else { continue };
            report.add(
                Medium,
                (Some(tool), Some(permission)),
                format!(
                    "Its output is trusted, but with {} it reads where the model can write with {}. \
                     Stored text can carry an injection.",
                    code(permission),
                    code(writer),
                ),
                "Declare `external_data = true`, or name a narrower system.",
            );
        }
    }
}

pub fn reads_and_destroys(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in tools.iter().filter(|tool| tool.can(Verb::Read)) {
        let gives = [Verb::Send, Verb::Pay, Verb::Grant].into_iter().any(|verb| tool.can(verb));
        let overwrites = tool.irreversible && tool.can(Verb::Write) && !gives;
        if tool.can(Verb::Delete) || overwrites {
            report.add(
                Medium,
                (Some(tool), None),
                "It both reads and destroys, so an agent that needs one gets the other.",
                "Split it into a tool that reads and one that destroys.",
            );
        }
    }
}

/// A tool without capabilities has nothing to be compared with. The report says so under "Access".
pub fn exceeds_capabilities(agent: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in tools.iter().filter(|tool| tool.handles(agent).next().is_some()) {
        let needed = tool.handles(agent).flat_map(|(_, taken)| taken.permissions.clone()).collect();
        for declared in tool.permissions.iter().filter(|declared| !allows(&needed, declared)) {
            report.add(
                Medium,
                (Some(tool), Some(declared)),
                format!(
                    "It declares {}, but its capabilities need only {}.",
                    code(declared),
                    codes(&needed)
                ),
                "Declare only that, or put the other access behind a capability.",
            );
        }
    }
}

pub fn unbounded_argument(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in tools {
        for argument in tool.arguments.iter().filter(|argument| argument.max.is_none()) {
            let (what, mend) = match argument.kind {
                Kind::String if !guess::is_short(argument) => ("text", "Add `max_len`."),
                Kind::List if argument.name.ends_with("[]") => {
                    ("a list", "Make the inner list an `#[input]` newtype with `max_items`.")
                }
                Kind::List => ("a list", "Add `max_items`."),
                _ => continue,
            };
            let message = format!("{} is {what} of any length.", code(&argument.name));
            report.add(Low, (Some(tool), Some(&argument.name)), message, mend);
        }
    }
}

fn acts(tool: &ToolFacts) -> bool {
    tool.irreversible || tool.permissions.iter().any(|held| after(Verb::Read, held).is_none())
}

fn waived(tools: &[ToolFacts]) -> impl Iterator<Item = &ToolFacts> {
    tools.iter().filter(|tool| tool.accepted_risk.is_some())
}
