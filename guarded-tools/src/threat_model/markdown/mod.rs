//! The report: a summary, then the five steps of a threat model.

mod access;
mod cells;
mod diagram;
mod escape;
mod findings;
mod inventory;
mod paths;
pub mod seal;
mod summary;

use self::cells::yes;
use self::escape::{Blocks, table, text};
use super::document::Document;
use super::facts::ToolFacts;
use super::words::code;

type Section = fn(&Document) -> Blocks;

pub(super) fn render(model: &Document) -> String {
    let sections: [(&str, Section); _] = [
        ("Summary", summary::section),
        ("1. Inventory", inventory::section),
        ("2. Access", access::section),
        ("3. Irreversible actions", irreversible),
        ("4. Injection paths", paths::section),
        ("5. Excess privilege", findings::section),
    ];
    let mut blocks = vec![format!("# Threat model of {}", code(&model.agent.name))];
    if !model.agent.description.is_empty() {
        blocks.push(format!("**Purpose:** {}", text(&model.agent.description)));
    }
    for (title, section) in sections {
        blocks.push(format!("## {title}"));
        blocks.extend(section(model));
    }
    seal::apply(model, &(blocks.join("\n\n") + "\n"))
}

fn irreversible(model: &Document) -> Blocks {
    let mut tools = model.all_tools().filter(|tool| tool.irreversible).peekable();
    if tools.peek().is_none() {
        return vec!["None.".to_owned()];
    }
    let row = |tool: &ToolFacts| {
        let shown = if tool.preview { "a preview and the arguments" } else { "the arguments only" };
        [code(&tool.name), cells::access(&tool.permissions), yes(tool.authorize), shown.to_owned()]
    };
    let table = table(["Tool", "May", "Authorizes first", "The human sees"], tools.map(row));
    let permitted = model.all_tools().filter_map(|tool| {
        let reason = tool.loosenings.allow_permits.as_ref()?;
        Some(format!("- {}: {}", code(&tool.name), text(reason)))
    });
    let permitted: Vec<_> = permitted.collect();
    if permitted.is_empty() {
        return vec![
            "A human approves every call of these tools. Nothing can waive that.".to_owned(),
            table,
        ];
    }
    vec![
        "A human approves every call of these tools, with the exceptions below the table."
            .to_owned(),
        table,
        "**These run with no question if the call fits a permit.** A *permit* is a human's yes, \
         given in advance, that bounds the arguments and the number of uses. The agent's reasons:"
            .to_owned(),
        permitted.join("\n"),
    ]
}
