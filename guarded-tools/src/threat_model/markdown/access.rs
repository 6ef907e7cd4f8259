//! The second step: what each tool, capability and sub-agent may reach.

use super::cells::{self, yes};
use super::escape::{Blocks, table, text};
use crate::threat_model::document::Document;
use crate::threat_model::facts::{AgentFacts, ToolFacts};
use crate::threat_model::words::{code, codes, several};

pub(super) fn section(model: &Document) -> Blocks {
    let agent = &model.agent;
    let flags = [
        (agent.irreversible, "irreversible actions"),
        (agent.reads_external_data, "external data"),
    ];
    let flags = flags.map(|(granted, what)| format!("{what}: {}", yes(granted))).join("; ");
    let row = |(agent, tool): (&AgentFacts, &ToolFacts)| {
        [
            code(&tool.name),
            cells::access(&tool.permissions),
            cells::reach(agent, tool),
            cells::means(agent, tool),
            yes(tool.authorize),
            yes(tool.reads_external_data),
        ]
    };
    let head =
        ["Tool", "May", "Whose data", "Through", "Authorizes each call", "Returns external data"];
    let mut blocks = vec![
        format!(
            "The agent's grant, which no tool can exceed: {}; {flags}.",
            cells::access(&agent.permissions)
        ),
        table(head, model.listed_tools().map(row)),
    ];
    blocks.extend(caveats(model));
    if !agent.capabilities.is_empty() {
        let rows = agent.capabilities.iter().map(|(name, held)| {
            [
                code(name),
                cells::access(&held.permissions),
                cells::scope(held.data_scope, &held.permissions).to_owned(),
                yes(held.irreversible),
                yes(held.reads_external_data),
            ]
        });
        blocks.push("A *capability* is a handle that the application gives to tools. The model never sees one.".to_owned());
        blocks.push(table(
            ["Capability", "May", "Whose data", "Irreversible", "Returns external data"],
            rows,
        ));
        blocks.extend(capability_notes(agent));
    }
    blocks.extend(sub_agents(model));
    blocks
}

fn capability_notes(agent: &AgentFacts) -> Option<String> {
    let notes = agent.capabilities.iter().flat_map(|(name, held)| {
        let wraps = (!held.wraps.is_empty()).then(|| format!("wraps {}.", codes(&held.wraps)));
        let contained =
            held.contained.as_ref().map(|why| format!("is **contained**: {}", text(why)));
        wraps.into_iter().chain(contained).map(move |note| format!("- {} {note}", code(name)))
    });
    notes.reduce(|all, note| format!("{all}\n{note}"))
}

/// What the rows of the table leave to their authors' word.
fn caveats(model: &Document) -> Blocks {
    let any = |test: fn(&ToolFacts) -> bool| model.all_tools().any(test);
    let caveats = [
        (
            model.listed_tools().any(|(agent, tool)| cells::uses_own_code(agent, tool)),
            "Where a tool works through *its own code*, only a review of that code can confirm its row.",
        ),
        (
            any(|tool| tool.runs_programs() && !tool.loosenings.imported),
            "A program that a tool *executes* is not held to that tool's row. Only a sandbox limits it.",
        ),
        (
            any(ToolFacts::is_contained),
            "The effects of a *contained* tool matter to nobody until another tool releases them, so \
             it never asks. That a capability keeps them in is its author's word.",
        ),
        (
            any(|tool| !tool.own_reach().is_empty()),
            "*Ambient* reach is access to files, the network, other programs or the environment \
             that no capability limits.",
        ),
        (
            any(|tool| tool.loosenings.toolset.is_some()),
            "A method of a *toolset* can use all that the toolset holds. What it does with `self` is \
             its author's word.",
        ),
        (
            any(|tool| tool.loosenings.imported),
            "An *imported* tool forwards its arguments to another party's MCP server, over the \
             network or to a child process. What that server does is not checked, and can change \
             while this report stays the same.",
        ),
    ];
    caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).collect()
}

fn sub_agents(model: &Document) -> Blocks {
    let starters =
        |name: &String| model.names_of(|tool| tool.loosenings.delegates_to.contains(name));
    let children = model.sub_agents.iter().map(|child| (&child.agent, &child.tools));
    let is_recursive = !starters(&model.agent.name).is_empty();
    let itself = is_recursive.then_some((&model.agent, &model.tools));
    let mut rows = itself.into_iter().chain(children).peekable();
    if rows.peek().is_none() {
        return Vec::new();
    }
    let or_none =
        |names: Vec<&String>| if names.is_empty() { "none".to_owned() } else { several(names) };
    let rows = rows.map(|(agent, tools)| {
        let sinks = tools.iter().filter(|tool| tool.sink).map(|tool| &tool.name);
        [
            code(&agent.name),
            or_none(starters(&agent.name)),
            cells::access(&agent.permissions),
            or_none(sinks.collect()),
            yes(agent.autonomous),
        ]
    });
    vec![
        "### Sub-agents".to_owned(),
        "A tool can hand a task to one of these agents. A sub-agent starts as having seen external \
         data if its parent had. It has its own waivers, and its questions go to the approver that \
         the tool gives it, not to the parent's. The findings below cover its tools, but not its \
         grant or capabilities."
            .to_owned(),
        table(["Sub-agent", "Started by", "May", "Sinks", "Autonomous"], rows),
    ]
}
