//! Rules about what the agent holds and is granted.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::Report;
use super::finding::Severity::{Low, Medium};
use crate::Verb;
use crate::threat_model::facts::{AgentFacts, ToolFacts, after, covering};
use crate::threat_model::words::{code, few};

pub fn unused_capability(agent: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    let taken: BTreeSet<_> = tools.iter().flat_map(|tool| &tool.capabilities).collect();
    for (name, capability) in agent.capabilities.iter().filter(|(name, _)| !taken.contains(name)) {
        report.add(
            if capability.permissions.is_empty() { Low } else { Medium },
            (None, Some(name)),
            format!("The agent holds the capability {}, which no tool takes.", code(name)),
            "Remove it from the agent.",
        );
    }
}

/// `external_data` is never unused, since the host may add such data.
pub fn unused_grant(agent: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    let uses = uses(tools);
    let permissions = agent.permissions.iter().map(String::as_str);
    let flag = agent.irreversible && !tools.iter().any(|tool| tool.irreversible);
    let unused = permissions.filter(|granted| !uses.contains_key(granted));
    for granted in unused.chain(flag.then_some("irreversible")) {
        report.add(
            if after(Verb::Read, granted).is_some() { Low } else { Medium },
            (None, Some(granted)),
            format!("The agent is granted {}, which no tool uses.", code(granted)),
            "Remove it from the grant, so that a tool that needs it cannot be added unnoticed.",
        );
    }
}

/// One name for several parts of a system is a fair summary, and not reported.
pub fn wide_grant(agent: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    let uses = uses(tools);
    for granted in agent.permissions.iter().map(String::as_str) {
        let Some(used) = uses.get(granted) else { continue };
        if !used.contains(granted) && (used.len() == 1 || !granted.contains(':')) {
            report.add(
                Low,
                (None, Some(granted)),
                format!(
                    "The agent is granted {}, but its tools use only {}.",
                    code(granted),
                    few(used)
                ),
                "Grant only what they use.",
            );
        }
    }
}

/// For each permission that could be granted, the tools' permissions that it covers.
fn uses(tools: &[ToolFacts]) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut uses = BTreeMap::<_, BTreeSet<_>>::new();
    for permission in tools.iter().flat_map(|tool| &tool.permissions) {
        for wider in covering(permission) {
            uses.entry(wider).or_default().insert(permission.as_str());
        }
    }
    uses
}
