//! The fourth step: the paths from external data to harm, and the guard on each.

use super::escape::{Blocks, table};
use super::{cells, diagram};
use crate::Verb;
use crate::threat_model::chains::{Chain, ChainKind, Guard, is_way_out};
use crate::threat_model::document::Document;
use crate::threat_model::facts::ToolFacts;
use crate::threat_model::words::{code, codes, few};

const NO_SINK: &str = "None: no tool changes anything or takes a destination. External data can \
                       still mislead an answer.";

pub(super) fn section(model: &Document) -> Blocks {
    let Some(Chain { sources, .. }) = model.chains.first() else {
        return without_paths(model);
    };
    let leak = model.chain(ChainKind::Leak);
    let named = ["the host application".to_owned()].into_iter().chain(sources.iter().map(code));
    let readers = match model.all_tools().any(|tool| cells::passed_on(tool).is_some()) {
        true => " A reader whose arguments leave this program is a sink too.",
        false => "",
    };
    let mut blocks = vec![
        format!(
            "A *source* brings external data into the conversation. A *sink* changes something, or \
             takes a *destination*: an argument that chooses a recipient or what is fetched.\
             {readers} Every source can steer every sink."
        ),
        diagram::render(sources, &model.chains, leak),
        format!("**Sources:** {}.", named.collect::<Vec<_>>().join(", ")),
    ];
    match model.chain(ChainKind::Injection) {
        None => blocks.push("**Sinks:** none.".to_owned()),
        Some(injection) => {
            let rows = ends(model, injection, cells::effect);
            blocks.push(table(["Sink", "An injection could", "Guard"], rows));
            blocks.extend(permits(model));
        }
    }
    blocks.push("### Leak paths".to_owned());
    blocks.extend(leaks(model, leak));
    blocks.push(uncounted(model));
    blocks
}

fn without_paths(model: &Document) -> Blocks {
    let why = match model.agent.reads_external_data {
        true => NO_SINK,
        false => "None: the agent is not granted external data.",
    };
    let guards = model.listed_tools().filter_map(|(agent, tool)| {
        let (name, guard) = (code(&tool.name), cells::guard(agent, tool));
        if tool.is_contained() {
            return Some(format!("For {name}: {guard}"));
        }
        if tool.is_reversible_execute() {
            return Some(format!("For {name}, which executes: {guard}"));
        }
        // A waiver still counts in a session that is built with `assume_external_data`.
        tool.accepted_risk.as_ref()?;
        Some(format!("If a session is told to assume some, for {name}: {guard}"))
    });
    [why.to_owned()].into_iter().chain(guards).collect()
}

fn permits(model: &Document) -> Option<String> {
    let can_ask = |tool: &ToolFacts| Guard::of(tool) > Guard::Waived && !tool.is_contained();
    model.all_tools().any(|tool| !tool.irreversible && can_ask(tool)).then(|| {
        "A sink that can be undone also runs with no question if the call fits a *permit*: a human's \
         yes, given in advance and bounded. Permits are given at run time, so the audit shows them \
         and this report does not."
            .to_owned()
    })
}

fn leaks(model: &Document, leak: Option<&Chain>) -> Blocks {
    let Some(leak) = leak else {
        return vec!["None: that takes a tool that reads, and one that sends, executes or takes a destination.".to_owned()];
    };
    let mut readers = vec![codes(&leak.readers)];
    if model.all_tools().any(ToolFacts::runs_programs) {
        readers.push("whatever a tool executes".to_owned());
    }
    readers.retain(|part| !part.is_empty());
    vec![
        "Any source can tell the model to call a reader, and to pass the result to a way out."
            .to_owned(),
        format!("**Readers:** {}.", readers.join(", and ")),
        table(["Way out", "Data leaves", "Guard"], ends(model, leak, cells::way_out)),
    ]
}

/// The declarations do not say who reads a system, or how the host shows an answer.
fn uncounted(model: &Document) -> String {
    let answer = "Data can also leave in the model's answer, if the host loads its images or links";
    match model.names_of(|tool| tool.can(Verb::Write) && !is_way_out(tool) && !tool.is_contained())
    {
        writers if writers.is_empty() => format!("{answer}."),
        writers => format!(
            "{answer}, and through {}, if outsiders can read what is written.",
            few(writers)
        ),
    }
}

/// A row for each end of the chain, with the weakest guard first.
fn ends(
    model: &Document,
    chain: &Chain,
    effect: fn(&ToolFacts) -> String,
) -> impl Iterator<Item = [String; 3]> {
    let mut ends: Vec<_> =
        model.listed_tools().filter(|(_, tool)| chain.sinks.contains_key(&tool.name)).collect();
    ends.sort_by_key(|(_, tool)| Guard::of(tool));
    let row = move |(agent, tool): (_, &ToolFacts)| {
        [code(&tool.name), effect(tool), cells::guard(agent, tool)]
    };
    ends.into_iter().map(row)
}
