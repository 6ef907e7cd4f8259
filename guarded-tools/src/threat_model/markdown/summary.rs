//! The report's first screen: the worst findings, and the answers that a reviewer wants first.

use std::collections::BTreeSet;

use super::cells;
use super::escape::{Blocks, table};
use crate::threat_model::chains::{Chain, ChainKind, Guard, is_way_out};
use crate::threat_model::document::Document;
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
        let worst: Vec<_> = worst.collect();
        let tools: BTreeSet<_> = worst.iter().filter_map(|finding| finding.tool.as_ref()).collect();
        let place = if tools.is_empty() { "the agent".to_owned() } else { few(tools) };
        let sentence = if let [only] = worst[..] { &only.message } else { group.gist };
        format!("- **{}**, {place}: {sentence}", group.severity.as_str())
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
    let injection = model.chain(ChainKind::Injection);
    let steerable = injection.map_or(0, |chain| chain.sinks.len());
    let human = if agent.autonomous { "no, it is autonomous" } else { "yes" };
    let leak = model.chain(ChainKind::Leak);
    let answers = [
        ("Which systems does it reach?", Some(cells::systems(tools))),
        ("Which tools cannot be undone?", Some(or_none(those(|tool| tool.irreversible)))),
        (
            "Which irreversible tools can a permit cover?",
            those(|tool| tool.loosenings.allow_permits.is_some()),
        ),
        ("Where does external data come from?", Some(sources)),
        ("How many tools could that data steer into harm?", Some(steerable.to_string())),
        ("Which of them run without approval?", Some(unasked(injection))),
        ("Through which could data leak?", Some(ways_out(model, leak))),
        ("Which of those run without approval?", leak.is_some().then(|| unasked(leak))),
        ("Can a human be asked?", Some(human.to_owned())),
        ("Which tools reach past their capabilities?", ambient(model)),
        ("Which tools run on another party's server?", those(|tool| tool.loosenings.imported)),
        ("Which agents can it start?", children(model)),
    ];
    answers.into_iter().filter_map(|(question, answer)| Some((question, answer?)))
}

fn unasked(chain: Option<&Chain>) -> String {
    let ends = |test: fn(Guard) -> bool| {
        let ends = chain?.sinks.iter().filter(|(_, guard)| test(**guard));
        let names: Vec<_> = ends.map(|(name, _)| name).collect();
        (!names.is_empty()).then(|| several(names))
    };
    let parts = [
        ends(|guard| guard <= Guard::Waived),
        ends(|guard| guard == Guard::WaivedOnCondition)
            .map(|names| format!("if a condition holds, {names}")),
        ends(|guard| guard == Guard::Contained).map(|names| format!("contained, {names}")),
    ];
    or_none(parts.into_iter().flatten().reduce(|all, part| format!("{all}; {part}")))
}

fn ways_out(model: &Document, leak: Option<&Chain>) -> String {
    let names = model.names_of(is_way_out);
    let limit = match leak {
        _ if names.is_empty() => return "none".to_owned(),
        Some(_) => "",
        None if model.agent.reads_external_data => {
            ", but only the conversation: no tool reads data"
        }
        None => ", but no external data can steer the model",
    };
    several(names) + limit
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

fn or_none(answer: Option<String>) -> String {
    answer.unwrap_or_else(|| "none".to_owned())
}
