//! The report: a summary, then the five steps of a threat model.

mod cells;
mod diagram;
mod escape;
pub mod seal;

use self::cells::yes;
use self::escape::{table, text};
use super::Document;
use super::chains::{Chain, ChainKind, Guard};
use super::facts::ToolFacts;
use super::findings::Severity;
use super::words::{code, codes, count, few};

/// Paragraphs, tables and headings, to be joined by blank lines.
type Blocks = Vec<String>;
type Section = fn(&Document) -> Blocks;

pub(super) fn render(model: &Document) -> String {
    let sections: [(&str, Section); _] = [
        ("Summary", summary),
        ("1. Inventory", inventory),
        ("2. Access", access),
        ("3. Irreversible actions", irreversible),
        ("4. Injection paths", injection),
        ("5. Excess privilege", findings),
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

fn summary(model: &Document) -> Blocks {
    let Document { agent, tools, findings, .. } = model;
    let named = |names: Vec<&String>| if names.is_empty() { "none".to_owned() } else { few(names) };
    let those = |test: fn(&ToolFacts) -> bool| {
        named(tools.iter().filter(|tool| test(tool)).map(|tool| &tool.name).collect())
    };
    let ends = |kind| chain(model, kind).into_iter().flat_map(|chain| &chain.sinks);
    let steerable = ends(ChainKind::Injection).count();
    let waived = ends(ChainKind::Injection).filter(|(_, guard)| **guard == Guard::Waived);
    let by_severity =
        [Severity::High, Severity::Medium, Severity::Low].into_iter().filter_map(|level| {
            let number = findings.iter().filter(|finding| finding.severity == level).count();
            (number > 0).then(|| format!("{number} {}", level.as_str()))
        });
    let verdict = match findings.len() {
        0 => "no findings".to_owned(),
        all => format!(
            "**{}** ({})",
            count(all, "finding"),
            by_severity.collect::<Vec<_>>().join(", ")
        ),
    };
    let sources = match those(|tool| tool.reads_external_data) {
        _ if !agent.reads_external_data => "nowhere".to_owned(),
        _ if !tools.iter().any(|tool| tool.reads_external_data) => {
            "the host application".to_owned()
        }
        names => format!("the host application, {names}"),
    };
    let rows = [
        ("Which systems does it reach?", cells::systems(tools)),
        ("Which tools cannot be undone?", those(|tool| tool.irreversible)),
        ("Where does external data come from?", sources),
        ("How many tools could that data steer into harm?", steerable.to_string()),
        ("Which of them run without approval?", named(waived.map(|(name, _)| name).collect())),
        (
            "Through which could data leak?",
            named(ends(ChainKind::Leak).map(|(name, _)| name).collect()),
        ),
        (
            "Can a human be asked?",
            if agent.autonomous { "no, it is autonomous" } else { "yes" }.to_owned(),
        ),
    ];
    vec![
        format!("This agent has {} and {verdict}.", count(tools.len(), "tool")),
        table(["Question", "Answer"], rows.into_iter().map(|(ask, answer)| [ask.to_owned(), answer])),
        "*External data* is text that an outsider or a model wrote, and may hide instructions. This \
         report is generated from what the code declares. The compiler checks those declarations \
         against each other, but not what a tool's own code does."
            .to_owned(),
    ]
}

fn inventory(model: &Document) -> Blocks {
    let row = |tool: &ToolFacts| [code(&tool.name), cells::purpose(tool), cells::signature(tool)];
    vec![
        "The model can call these tools and no others. Any other argument is refused.".to_owned(),
        table(["Tool", "Purpose", "Arguments"], model.tools.iter().map(row)),
    ]
}

fn access(Document { agent, tools, .. }: &Document) -> Blocks {
    let flags = [
        (agent.irreversible, "irreversible actions"),
        (agent.reads_external_data, "external data"),
    ];
    let flags = flags.map(|(granted, what)| format!("{what}: {}", yes(granted))).join("; ");
    let row = |tool: &ToolFacts| {
        [
            code(&tool.name),
            cells::access(&tool.permissions),
            cells::reach(agent, tool),
            cells::capabilities(agent, tool),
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
        table(head, tools.iter().map(row)),
    ];
    if tools.iter().any(|tool| cells::is_ambient(agent, tool)) {
        let caveat = "Where a tool works through *its own code*, only a review of that code can confirm its row.";
        blocks.push(caveat.to_owned());
    }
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
    }
    blocks
}

fn irreversible(model: &Document) -> Blocks {
    let mut tools = model.tools.iter().filter(|tool| tool.irreversible).peekable();
    if tools.peek().is_none() {
        return vec!["None.".to_owned()];
    }
    let row = |tool: &ToolFacts| {
        let shown = if tool.preview { "a preview and the arguments" } else { "the arguments only" };
        [code(&tool.name), cells::access(&tool.permissions), yes(tool.authorize), shown.to_owned()]
    };
    vec![
        "A human approves every call of these tools. Nothing can waive that.".to_owned(),
        table(["Tool", "May", "Authorizes first", "The human sees"], tools.map(row)),
    ]
}

fn injection(model: &Document) -> Blocks {
    let Some(injection) = chain(model, ChainKind::Injection) else {
        let why = match model.agent.reads_external_data {
            true => {
                "None: no tool changes anything or takes a destination. External data can still mislead an answer."
            }
            false => "None: the agent is not granted external data.",
        };
        // These still count in a session that is built with `assume_external_data`.
        let waived = model.tools.iter().filter(|tool| tool.accepted_risk.is_some());
        let waivers = waived.map(|tool| {
            format!(
                "If a session is told to assume some, for {}: {}",
                code(&tool.name),
                cells::guard(tool)
            )
        });
        return [why.to_owned()].into_iter().chain(waivers).collect();
    };
    let leak = chain(model, ChainKind::Leak);
    let ends = |chain: &Chain, effect: fn(&ToolFacts) -> String| {
        let mut sinks: Vec<_> =
            model.tools.iter().filter(|tool| chain.sinks.contains_key(&tool.name)).collect();
        sinks.sort_by_key(|sink| Guard::of(sink));
        sinks.into_iter().map(move |sink| [code(&sink.name), effect(sink), cells::guard(sink)])
    };
    let sources =
        ["the host application".to_owned()].into_iter().chain(injection.sources.iter().map(code));
    let mut blocks = vec![
        "A *source* brings external data into the conversation. A *sink* changes something, or takes \
         a *destination*: an argument that chooses a recipient or what is fetched. Every source can \
         steer every sink."
            .to_owned(),
        diagram::render(injection, leak),
        format!("**Sources:** {}.", sources.collect::<Vec<_>>().join(", ")),
        table(["Sink", "An injection could", "Guard"], ends(injection, cells::effect)),
        "### Leak paths".to_owned(),
    ];
    match leak {
        None => {
            blocks.push("None: no data that a tool reads has a way out through a tool.".to_owned())
        }
        Some(leak) => blocks.extend([
            "Any source can tell the model to call a reader, and to pass the result to a way out."
                .to_owned(),
            format!("**Readers:** {}.", codes(&leak.readers)),
            table(["Way out", "Data leaves", "Guard"], ends(leak, cells::way_out)),
        ]),
    }
    blocks
}

fn findings(model: &Document) -> Blocks {
    if model.findings.is_empty() {
        return vec!["No findings.".to_owned()];
    }
    let rows = model.findings.iter().map(|finding| {
        let severity = match finding.severity {
            Severity::High => "**high**",
            other => other.as_str(),
        };
        let place = finding.tool.as_ref().map_or_else(|| "the agent".to_owned(), code);
        [severity.to_owned(), place, finding.message.clone(), finding.mend.clone()]
    });
    vec![table(["Severity", "Where", "Finding", "Mend"], rows)]
}

fn chain(model: &Document, kind: ChainKind) -> Option<&Chain> {
    model.chains.iter().find(|chain| chain.kind == kind)
}
