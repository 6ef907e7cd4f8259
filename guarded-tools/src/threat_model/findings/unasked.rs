//! Rules about what can happen with no human asked.
//!
//! The threat model cannot read a condition or an `authorize`. One that may limit the harm lowers
//! the severity, and the finding sends the reviewer to it.

use super::finding::Report;
use super::finding::Severity::{self, High, Medium};
use super::guess::{self, Action};
use super::tool::acts;
use crate::Verb;
use crate::declare::Ambient;
use crate::threat_model::chains::Guard;
use crate::threat_model::facts::{AgentFacts, EVERY_SYSTEM, ToolFacts};
use crate::threat_model::words::{code, few};

pub fn waived_execute(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in waived(tools).filter(|tool| tool.runs_programs()) {
        let (severity, message) = waiver(tool, "external data can choose what this tool executes");
        let mend = match severity {
            High => {
                "Remove its `accept_risk`, or replace it with tools that each do one fixed thing."
            }
            _ => "Check that the condition or `authorize` allows only whole, harmless commands.",
        };
        report.add(severity, (Some(tool), None), message, mend);
    }
}

/// Systems are only names, so a command is taken to read all that any tool writes.
pub fn waived_write_then_execute(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    let runners = tools.iter().filter(|tool| tool.runs_programs());
    let runners: Vec<_> = runners.map(|tool| &tool.name).collect();
    if runners.is_empty() {
        return;
    }
    let runners = few(runners);
    let writes = |tool: &&ToolFacts| tool.can(Verb::Write) || tool.reaches(Ambient::Files);
    // `waived_execute` has said worse of a waived tool that executes.
    for tool in waived(tools).filter(writes).filter(|tool| !tool.runs_programs()) {
        let (worst, harm) = match may_write_files(tool) {
            true => {
                (High, format!("even an approved call of {runners} can run a file that nobody saw"))
            }
            false => {
                (Medium, format!("it can store text that nobody saw and that {runners} may read"))
            }
        };
        let (severity, message) = waiver(tool, &harm);
        let severity = severity.max(worst);
        let mend = "Waive only writes that no command reads, or run commands in a sandbox.";
        report.add(severity, (Some(tool), None), message, mend);
    }
}

pub fn waived_destination(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in waived(tools) {
        for name in tool.destinations() {
            let harm = format!("external data can choose the destination {}", code(name));
            let (severity, message) = waiver(tool, &harm);
            let mend = match severity {
                High => "Remove its `accept_risk`, or take the destination from a capability.",
                _ => "Check that the condition or `authorize` allows only known destinations.",
            };
            report.add(severity, (Some(tool), Some(name)), message, mend);
        }
    }
}

pub fn unmarked_destination(_: &AgentFacts, tools: &[ToolFacts], report: &mut Report) {
    for tool in tools {
        let action = action(tool);
        let (severity, harm) = match Guard::of(tool) {
            Guard::Unguarded | Guard::Waived => {
                (High, "no human is asked when external data chooses it")
            }
            // Its arguments go nowhere, whatever they look like.
            Guard::Contained => continue,
            Guard::WaivedOnCondition => (
                Medium,
                "it is not pointed out to a human, who is asked only if the condition fails",
            ),
            _ => (Medium, "it is not pointed out to the human who approves"),
        };
        for argument in tool.arguments.iter().filter(|argument| !argument.destination) {
            if guess::is_destination(argument, action) {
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

fn waived(tools: &[ToolFacts]) -> impl Iterator<Item = &ToolFacts> {
    tools.iter().filter(|tool| Guard::of(tool).is_waived())
}

/// The severity and the message for a waiver that leads to `harm`.
fn waiver(tool: &ToolFacts, harm: &str) -> (Severity, String) {
    let condition = tool.loosenings.waiver_condition.as_ref().map(code);
    match condition.or(tool.authorize.then(|| "its `authorize`".to_owned())) {
        None => (High, format!("Approval is waived, so {harm}.")),
        Some(limit) => {
            (Medium, format!("Approval is waived, so {harm}, as far as {limit} allows."))
        }
    }
}

fn may_write_files(tool: &ToolFacts) -> bool {
    let arguments = tool.arguments.iter().map(|argument| &argument.name);
    let mut names = [&tool.name].into_iter().chain(&tool.systems_accessed).chain(arguments);
    tool.reaches(Ambient::Files)
        || tool.systems_accessed.contains(EVERY_SYSTEM)
        || names.any(|name| guess::names_files(name))
}

fn action(tool: &ToolFacts) -> Action {
    let gives = [Verb::Send, Verb::Pay, Verb::Grant].into_iter().any(|verb| tool.can(verb));
    let calls_out =
        tool.runs_programs() || tool.reaches(Ambient::Network) || tool.loosenings.imported;
    match acts(tool) {
        false => Action::Reads,
        true if gives || calls_out => Action::Delivers,
        true => Action::Changes,
    }
}
