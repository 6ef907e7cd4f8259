//! The injection paths as a Mermaid flowchart.
//!
//! Tools that play the same part share a box, so the picture is as simple for 300 tools as for 3.

use std::collections::BTreeMap;

use crate::threat_model::chains::{Chain, Guard};
use crate::threat_model::facts::Names;

/// The tables under the diagram have every name.
const NAMES_IN_A_BOX: usize = 10;

const GUARDS: [(Guard, &str, &str); 6] = [
    (Guard::Waived, "waived", "==>|no approval|"),
    (Guard::WaivedOnCondition, "conditional", "==>|no approval if<br>a condition holds|"),
    (Guard::Contained, "contained", "-->|contained|"),
    (Guard::ApprovalAfterExternalData, "guarded", "-->|approval after<br>external data|"),
    (Guard::ApprovalOrPermit, "permitted", "-->|approval or<br>a permit|"),
    (Guard::ApprovalAlways, "irreversible", "-->|approval of<br>every call|"),
];

pub fn render(sources: &Names, chains: &[Chain], leak: Option<&Chain>) -> String {
    let ends: BTreeMap<_, _> = chains.iter().flat_map(|chain| &chain.sinks).collect();
    let mut lines =
        vec![r#"host["<b>Source</b><br>the host application"] --> model(("Model"))"#.to_owned()];
    if !sources.is_empty() {
        let names = sources.iter().map(|name| label(name));
        lines.push(format!("sources{} --> model", node("Source", names.collect())));
    }
    let readers = leak.iter().flat_map(|leak| leak.readers.difference(sources));
    let readers: Vec<_> = readers.map(|name| label(name)).collect();
    if !readers.is_empty() {
        lines.push(format!("readers{} -.->|data| model", node("Other reader", readers)));
    }
    for (guard, id, arrow) in GUARDS {
        let sinks = ends.iter().filter(|(_, its)| ***its == guard);
        let (ways_out, others): (Vec<_>, Vec<_>) = sinks
            .map(|(name, _)| *name)
            .partition(|name| leak.is_some_and(|leak| leak.sinks.contains_key(*name)));
        let ways_out = ways_out.into_iter().map(|name| label(name) + " (way out)");
        let names: Vec<_> = ways_out.chain(others.into_iter().map(|name| label(name))).collect();
        if names.is_empty() {
            continue;
        }
        lines.push(format!("model {arrow} {id}{}", node("Sink", names)));
        if guard <= Guard::Waived {
            lines.push(format!("style {id} stroke:#d1242f,stroke-width:3px"));
        }
    }
    format!("```mermaid\nflowchart LR\n    {}\n```", lines.join("\n    "))
}

fn node(title: &str, mut names: Vec<String>) -> String {
    let plural = if names.len() == 1 { "" } else { "s" };
    if names.len() > NAMES_IN_A_BOX {
        let rest = names.split_off(NAMES_IN_A_BOX - 1);
        names.push(format!("<i>and {} more</i>", rest.len()));
    }
    format!("[\"<b>{title}{plural}</b><br>{}\"]", names.join("<br>"))
}

/// Mermaid reads labels as Markdown, where an underscore is only safe between letters.
fn label(name: &str) -> String {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric());
    if name.split(['_', '-']).all(is_word) {
        return name.to_owned();
    }
    let entity = |c: char| match c.is_ascii_alphanumeric() {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    name.chars().map(entity).collect()
}
