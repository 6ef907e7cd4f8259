//! Rules about each tool.

use std::collections::BTreeMap;

use super::finding::Report;
use super::finding::Severity::{High, Low, Medium};
use super::guess;
use crate::Verb;
use crate::threat_model::arguments::Kind;
use crate::threat_model::facts::{AgentFacts, Scope, ToolFacts, after, allows, covering};
use crate::threat_model::words::{code, codes};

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

pub fn open_argument(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in tools {
        let severity = if tool.sink { Medium } else { Low };
        for argument in tool.arguments.iter().filter(|argument| argument.open.is_some()) {
            report.add(
                severity,
                (Some(tool), Some(&argument.name)),
                format!(
                    "{} is `open`: it takes keys that nobody declared, and can hide a destination.",
                    code(&argument.name)
                ),
                "Declare the keys that are needed, or test them in `check` or `authorize`.",
            );
        }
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

/// A tool without capabilities has nothing to be compared with, and a method also works through
/// `self`. The report says so under "Access".
pub fn exceeds_capabilities(agent: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    let functions = tools.iter().filter(|tool| tool.loosenings.toolset.is_none());
    for tool in functions.filter(|tool| tool.handles(agent).next().is_some()) {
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
            let items = match argument.name.ends_with("[]") || argument.name.ends_with(".*") {
                true => "Make the inner list or map an `#[input]` newtype with `max_items`.",
                false => "Add `max_items`.",
            };
            let (what, mend) = match argument.kind {
                Kind::String if !guess::is_short(argument) => ("text", "Add `max_len`."),
                Kind::List => ("a list", items),
                Kind::Map => ("a map", items),
                _ => continue,
            };
            let message = format!("{} is {what} of any length.", code(&argument.name));
            report.add(Low, (Some(tool), Some(&argument.name)), message, mend);
        }
    }
}

/// Whether the tool does more than read.
pub fn acts(tool: &ToolFacts) -> bool {
    tool.irreversible || tool.permissions.iter().any(|held| after(Verb::Read, held).is_none())
}
