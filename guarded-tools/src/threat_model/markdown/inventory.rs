//! The first step: each tool with its arguments.

use super::cells;
use super::escape::{Blocks, table, text};
use crate::threat_model::arguments::{Argument, COMPUTED, Kind, outermost};
use crate::threat_model::document::Document;
use crate::threat_model::facts::{Names, ToolFacts};
use crate::threat_model::words::{code, codes, count, few};

/// An argument with more parts than this has them below the table, so that its cell stays short.
const PARTS_IN_A_CELL: usize = 1;

pub(super) fn section(model: &Document) -> Blocks {
    let row = |tool: &ToolFacts| [code(&tool.name), cells::purpose(tool), signature(tool)];
    let mut arguments = model.all_tools().flat_map(|tool| &tool.arguments);
    let exception = match arguments.any(|argument| argument.open.is_some()) {
        true => ", except inside one that is *open*",
        false => "",
    };
    let mut blocks = vec![
        format!(
            "The model can call these tools and no others. Any other argument is refused{exception}."
        ),
        table(["Tool", "Purpose", "Arguments"], model.tools.iter().map(row)),
    ];
    if !model.sub_agents.is_empty() {
        let tools = model.sub_agents.iter().flat_map(|child| &child.tools);
        blocks.push("The models of its [sub-agents](#sub-agents) can call these.".to_owned());
        blocks.push(table(["Agent.tool", "Purpose", "Arguments"], tools.map(row)));
    }
    let nested: Blocks = model.all_tools().filter_map(nested_parts).flatten().collect();
    if !nested.is_empty() {
        blocks.push("<details><summary>The parts of nested arguments</summary>".to_owned());
        blocks.extend(nested);
        blocks.push("</details>".to_owned());
    }
    blocks
}

/// Each of the tool's own arguments, with its parts.
fn parameters(tool: &ToolFacts) -> Vec<(&Argument, &[Argument])> {
    let mut rest = tool.arguments.as_slice();
    let mut parameters = Vec::new();
    while let Some((parameter, after)) = rest.split_first() {
        let next = outermost(rest.iter()).nth(1);
        let parts = after.iter().take_while(|part| next.is_none_or(|next| next.name != part.name));
        let (parts, others) = after.split_at(parts.count());
        parameters.push((parameter, parts));
        rest = others;
    }
    parameters
}

fn signature(tool: &ToolFacts) -> String {
    let mut lines = Vec::new();
    for (parameter, parts) in parameters(tool) {
        if parts.len() <= PARTS_IN_A_CELL {
            lines.extend([parameter].into_iter().chain(parts).map(argument));
            continue;
        }
        let mut line = format!("{}; {} below", argument(parameter), count(parts.len(), "part"));
        let destinations = parts.iter().filter(|part| part.destination && !parameter.destination);
        let open = parts.iter().filter(|part| part.open.is_some());
        for (what, marked) in
            [("destination", outermost(destinations).collect::<Vec<_>>()), ("open", open.collect())]
        {
            if !marked.is_empty() {
                line += &format!("; **{what}** {}", few(marked.iter().map(|part| &part.name)));
            }
        }
        lines.push(line);
    }
    lines.extend(tool.at_least_one.iter().map(|group| format!("At least one of {}", codes(group))));
    if lines.is_empty() { "none".to_owned() } else { lines.join("<br>") }
}

fn nested_parts(tool: &ToolFacts) -> Option<[String; 2]> {
    let nested = parameters(tool).into_iter().filter(|(_, parts)| parts.len() > PARTS_IN_A_CELL);
    let parts = nested.flat_map(|(_, parts)| parts);
    let lines: Vec<_> = parts.map(|part| format!("- {}", argument(part))).collect();
    (!lines.is_empty()).then(|| [format!("Of {}:", code(&tool.name)), lines.join("\n")])
}

fn argument(argument: &Argument) -> String {
    let either = |values: &Names| values.iter().map(code).collect::<Vec<_>>().join(" or ");
    let values = either(&argument.values);
    let mut parts = vec![match (argument.kind, &argument.tag) {
        (Kind::Enum, _) => values,
        (Kind::Union, None) => format!("an object of type {values}"),
        (Kind::Union, Some(tag)) => format!("an object whose {} is {values}", code(tag)),
        (Kind::Untagged, _) => format!("in the form {values}"),
        (kind, _) => kind.as_str().to_owned(),
    }];
    let unit = match argument.kind {
        Kind::String => " characters",
        Kind::List => " items",
        Kind::Map => " entries",
        _ => "",
    };
    parts.extend(range([argument.min.clone(), argument.max.clone()], unit));
    parts.extend(argument.parsed_as.iter().map(|name| format!("a valid {}", code(name))));
    parts.extend(argument.format.iter().map(|name| format!("in the format {}", code(name))));
    let bounds = [&argument.min_value, &argument.max_value];
    parts.extend(range(bounds.map(|bound| bound.as_ref().map(code)), ""));
    parts.extend(argument.pattern.iter().map(|pattern| format!("matching {}", code(pattern))));
    if !argument.one_of.is_empty() {
        parts.push(format!("only {}", either(&argument.one_of)));
    }
    let flags = [
        (argument.nonzero, "not 0"),
        (argument.unique, "with no item twice"),
        (argument.trim, "trimmed"),
        (argument.check, "with a custom check"),
        (argument.converted, "with a custom conversion"),
        (!argument.required && argument.default.is_none(), "optional"),
        (argument.destination, "**destination**"),
        (argument.free, "**free** (an \"always\" covers any value)"),
    ];
    parts.extend(flags.into_iter().filter(|(set, _)| *set).map(|(_, words)| words.to_owned()));
    parts.extend(argument.default.iter().map(|value| match value.as_str() {
        COMPUTED => "with a computed default".to_owned(),
        value => format!("default {}", code(value)),
    }));
    parts.extend(argument.open.iter().map(|why| format!("**open** ({})", text(why))));
    format!("{}: {}", code(&argument.name), parts.join(", "))
}

fn range(bounds: [Option<String>; 2], unit: &str) -> Option<String> {
    match bounds {
        [Some(min), Some(max)] if min == max => Some(format!("exactly {min}{unit}")),
        [Some(min), Some(max)] => Some(format!("{min} to {max}{unit}")),
        [Some(min), None] => Some(format!("at least {min}{unit}")),
        [None, Some(max)] => Some(format!("up to {max}{unit}")),
        [None, None] => None,
    }
}
