//! The report's first screen: the worst findings, and the answers that a reviewer wants first.

use std::collections::BTreeSet;

use super::escape::table;
use super::{Blocks, cells, chain};
use crate::threat_model::Document;
use crate::threat_model::chains::{ChainKind, Guard, is_way_out};
use crate::threat_model::facts::{Names, ToolFacts};
use crate::threat_model::findings::{self, Group, Severity};
use crate::threat_model::words::{codes, count, few, several};

const RULES_SHOWN: usize = 5;

pub(super) fn section(model: &Document) -> Blocks {
    let groups = findings::by_rule(&model.findings);
    let tools = count(model.tools.len(), "tool");
    let mut blocks = vec![format!("This agent has {tools} and {}.", verdict(model, &groups))];
    blocks.extend(worst(&groups));
    let rows = answers(model).map(|(question, answer)| [question.to_owned(), answer]);
    blocks.push(table(["Question", "Answer"], rows));
    blocks.push(
        "*External data* is text that an outsider or a model wrote, and may hide instructions. A \
         *sink* is a tool that such data could steer into harm. This report is generated from what \
         the code declares. The compiler checks those declarations against each other, but not what \
         a tool's own code does."
            .to_owned(),
    );
    blocks
}

fn verdict(Document { findings, .. }: &Document, groups: &[Group]) -> String {
    if findings.is_empty() {
        return "no findings".to_owned();
    }
    let by_severity = Severity::ALL.into_iter().filter_map(|level| {
        let number = findings.iter().filter(|finding| finding.severity == level).count();
        (number > 0).then(|| format!("{number} {}", level.as_str()))
    });
    format!(
        "**{}** ({}), from {}",
        count(findings.len(), "finding"),
        by_severity.collect::<Vec<_>>().join(", "),
        count(groups.len(), "rule")
    )
}

/// A line for each of the worst rules. Low findings wait for the last step.
fn worst(groups: &[Group]) -> Option<String> {
    let serious: Vec<_> = groups.iter().filter(|group| group.severity != Severity::Low).collect();
    let line = |group: &&Group| {
        let worst = group.findings.iter().filter(|finding| finding.severity == group.severity);
        let tools: BTreeSet<_> = worst.filter_map(|finding| finding.tool.as_ref()).collect();
        let place = if tools.is_empty() { "the agent".to_owned() } else { few(tools) };
        format!("- **{}**, {place}: {}", group.severity.as_str(), group.sentence())
    };
    let mut lines: Vec<_> = serious.iter().take(RULES_SHOWN).map(line).collect();
    if serious.len() > RULES_SHOWN {
        lines.push("- The rest are under [Excess privilege](#5-excess-privilege).".to_owned());
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn answers(model: &Document) -> impl Iterator<Item = (&'static str, String)> {
    let Document { agent, tools, .. } = model;
    let those = |test: fn(&ToolFacts) -> bool| {
        Some(model.names_of(test)).filter(|names| !names.is_empty()).map(several)
    };
    let sources = match those(|tool| tool.reads_external_data) {
        _ if !agent.reads_external_data => "nowhere".to_owned(),
        None => "the host application".to_owned(),
        Some(names) => format!("the host application, {names}"),
    };
    let steerable = chain(model, ChainKind::Injection).map_or(0, |chain| chain.sinks.len());
    let human = if agent.autonomous { "no, it is autonomous" } else { "yes" };
    let always = [
        ("Which systems does it reach?", cells::systems(tools)),
        ("Which tools cannot be undone?", or_none(those(|tool| tool.irreversible))),
        ("Where does external data come from?", sources),
        ("How many tools could that data steer into harm?", steerable.to_string()),
        ("Which of them run without approval?", unasked(model)),
        ("Through which could data leak?", leaks(model)),
        ("Can a human be asked?", human.to_owned()),
    ];
    let if_any = [
        (
            "Which irreversible tools can a permit cover?",
            those(|tool| tool.loosenings.allow_permits.is_some()),
        ),
        ("Which tools reach past their capabilities?", ambient(model)),
        ("Which tools run on another party's server?", those(|tool| tool.loosenings.imported)),
        ("Which agents can it start?", children(model)),
    ];
    always.into_iter().chain(if_any.into_iter().filter_map(|(ask, answer)| Some((ask, answer?))))
}

fn unasked(model: &Document) -> String {
    or_none(join([
        ends(model, ChainKind::Injection, |guard| guard == Guard::Waived),
        ends(model, ChainKind::Injection, |guard| guard == Guard::WaivedOnCondition)
            .map(|names| format!("if a condition holds, {names}")),
    ]))
}

fn leaks(model: &Document) -> String {
    let ends = |test| ends(model, ChainKind::Leak, test);
    let unasked = ends(|guard| guard <= Guard::Waived);
    let conditional = ends(|guard| guard == Guard::WaivedOnCondition);
    let asked = ends(|guard| guard > Guard::WaivedOnCondition);
    let leaks = join([
        unasked.map(|names| format!("{names} (**no approval**)")),
        conditional.map(|names| format!("{names} (no approval if a condition holds)")),
        asked.map(|names| format!("{names} (with approval)")),
    ]);
    let ways_out = model.names_of(is_way_out);
    match leaks {
        Some(leaks) => leaks,
        None if ways_out.is_empty() => "none".to_owned(),
        None if model.agent.reads_external_data => {
            format!("{}, but only the conversation: no tool reads data", several(ways_out))
        }
        None => format!("{}, but no external data can steer the model", several(ways_out)),
    }
}

fn ambient(model: &Document) -> Option<String> {
    let kinds: BTreeSet<_> = model.all_tools().flat_map(ToolFacts::own_reach).collect();
    let tools = model.names_of(|tool| !tool.own_reach().is_empty());
    (!tools.is_empty()).then(|| format!("{} (ambient {})", several(tools), codes(kinds)))
}

fn children(model: &Document) -> Option<String> {
    let names: Names =
        model.all_tools().flat_map(|tool| tool.loosenings.delegates_to.clone()).collect();
    (!names.is_empty()).then(|| several(names))
}

/// The ends of a chain whose guard passes `test`.
fn ends(model: &Document, kind: ChainKind, test: fn(Guard) -> bool) -> Option<String> {
    let ends = chain(model, kind)?.sinks.iter().filter(|(_, guard)| test(**guard));
    let names: Vec<_> = ends.map(|(name, _)| name).collect();
    (!names.is_empty()).then(|| several(names))
}

fn join(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    parts.into_iter().flatten().reduce(|all, part| format!("{all}; {part}"))
}

fn or_none(answer: Option<String>) -> String {
    answer.unwrap_or_else(|| "none".to_owned())
}
