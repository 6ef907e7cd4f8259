//! One tool's facts, in words that need no Rust.

use super::escape::text;
use crate::Verb;
use crate::threat_model::arguments::{Argument, COMPUTED, Kind};
use crate::threat_model::chains::Guard;
use crate::threat_model::facts::{AgentFacts, EVERY_SYSTEM, Names, Scope, ToolFacts};
use crate::threat_model::words::{code, codes, duration};

pub fn purpose(tool: &ToolFacts) -> String {
    let mut lines = vec![text(&tool.description)];
    lines.extend(tool.notes.iter().map(|notes| format!("**Notes:** {}", text(notes))));
    lines.extend(tool.timeout_ms.map(|limit| format!("**Time limit:** {}", duration(limit))));
    lines.join("<br>")
}

pub fn signature(tool: &ToolFacts) -> String {
    let groups = tool.at_least_one.iter().map(|group| format!("At least one of {}", codes(group)));
    let lines: Vec<_> = tool.arguments.iter().map(argument).chain(groups).collect();
    if lines.is_empty() { "none".to_owned() } else { lines.join("<br>") }
}

fn argument(argument: &Argument) -> String {
    let values = argument.values.iter().map(code).collect::<Vec<_>>().join(" or ");
    let mut parts = vec![match argument.kind {
        Kind::Enum => values,
        Kind::Union => format!("an object of type {values}"),
        kind => kind.as_str().to_owned(),
    }];
    let unit = match argument.kind {
        Kind::String => " characters",
        Kind::List => " items",
        _ => "",
    };
    parts.extend(match (&argument.min, &argument.max) {
        (Some(min), Some(max)) if min == max => Some(format!("exactly {min}{unit}")),
        (Some(min), Some(max)) => Some(format!("{min} to {max}{unit}")),
        (Some(min), None) => Some(format!("at least {min}{unit}")),
        (None, Some(max)) => Some(format!("up to {max}{unit}")),
        (None, None) => None,
    });
    parts.extend(argument.parsed_as.iter().map(|name| format!("a valid {}", code(name))));
    parts.extend(argument.pattern.iter().map(|pattern| format!("matching {}", code(pattern))));
    let flags = [
        (argument.trim, "trimmed"),
        (argument.check, "with a custom check"),
        (!argument.required && argument.default.is_none(), "optional"),
        (argument.destination, "**destination**"),
    ];
    parts.extend(flags.into_iter().filter(|(set, _)| *set).map(|(_, words)| words.to_owned()));
    parts.extend(argument.default.iter().map(|value| match value.as_str() {
        COMPUTED => "with a computed default".to_owned(),
        value => format!("default {}", code(value)),
    }));
    format!("{}: {}", code(&argument.name), parts.join(", "))
}

/// Such as "read `crm`".
pub fn access(permissions: &Names) -> String {
    let each = permissions.iter().map(|permission| match permission.split_once(':') {
        Some((verb, system)) => format!("{verb} {}", code(system)),
        None => format!("{permission} (any system)"),
    });
    if permissions.is_empty() { "nothing".to_owned() } else { each.collect::<Vec<_>>().join(", ") }
}

pub fn systems(tools: &[ToolFacts]) -> String {
    let mut systems: Names = tools.iter().flat_map(|tool| tool.systems_accessed.clone()).collect();
    match (systems.remove(EVERY_SYSTEM), systems.is_empty()) {
        (true, true) => "any".to_owned(),
        (true, false) => format!("{}, and any other", codes(&systems)),
        (false, true) => "none".to_owned(),
        (false, false) => codes(&systems),
    }
}

pub fn scope(scope: Scope, permissions: &Names) -> &'static str {
    match scope {
        _ if permissions.is_empty() => "none",
        Scope::Session => "this session's",
        Scope::AllUsers => "**all users'**",
    }
}

/// A tool may claim a narrower scope than its capabilities have, which only its code can keep.
pub fn reach(agent: &AgentFacts, tool: &ToolFacts) -> String {
    let scope = scope(tool.data_scope, &tool.permissions);
    match tool.handles(agent).find(|(_, taken)| taken.data_scope == Scope::AllUsers) {
        Some((name, _)) if tool.data_scope == Scope::Session => {
            format!("{scope}, by its own claim: {} reaches all users'", code(name))
        }
        _ => scope.to_owned(),
    }
}

pub fn is_ambient(agent: &AgentFacts, tool: &ToolFacts) -> bool {
    !tool.permissions.is_empty() && tool.handles(agent).next().is_none()
}

pub fn capabilities(agent: &AgentFacts, tool: &ToolFacts) -> String {
    let own = is_ambient(agent, tool).then(|| "its own code".to_owned());
    let all: Vec<_> = tool.capabilities.iter().map(code).chain(own).collect();
    if all.is_empty() { "nothing".to_owned() } else { all.join(", ") }
}

/// Why a tool is a sink.
pub fn effect(tool: &ToolFacts) -> String {
    match tool.destinations().as_slice() {
        [] if tool.permissions.is_empty() => "an irreversible action".to_owned(),
        [] => access(&tool.permissions),
        names if tool.permissions.is_empty() => format!("choose {}", codes(names)),
        names => format!("{}; choose {}", access(&tool.permissions), codes(names)),
    }
}

pub fn way_out(tool: &ToolFacts) -> String {
    let how = if tool.can(Verb::Send) { "in what it sends" } else { "in its request" };
    match tool.destinations().as_slice() {
        [] => how.to_owned(),
        names => format!("{how}, to wherever {} points", codes(names)),
    }
}

pub fn guard(sink: &ToolFacts) -> String {
    match Guard::of(sink) {
        Guard::ApprovalAlways => "A human approves every call.".to_owned(),
        Guard::ApprovalAfterExternalData => {
            "A human approves, once external data was seen.".to_owned()
        }
        Guard::Waived => {
            let reason = text(sink.accepted_risk.as_deref().unwrap_or_default());
            format!("**No approval.** Risk accepted: {reason}")
        }
    }
}

pub fn yes(fact: bool) -> String {
    if fact { "yes" } else { "no" }.to_owned()
}
