//! One tool's facts, in words that need no Rust.

use super::escape::text;
use crate::Verb;
use crate::threat_model::chains::{Exit, Guard, exits};
use crate::threat_model::facts::{AgentFacts, EVERY_SYSTEM, Names, Scope, ToolFacts, after};
use crate::threat_model::words::{code, codes, duration};

pub fn purpose(tool: &ToolFacts) -> String {
    let mut lines = vec![text(&tool.description)];
    lines.extend(tool.notes.iter().map(|notes| format!("**Notes:** {}", text(notes))));
    lines.extend(tool.timeout_ms.map(|limit| format!("**Time limit:** {}", duration(limit))));
    lines.join("<br>")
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

/// Whether a function does what it declares, or more, without a capability.
pub fn uses_own_code(agent: &AgentFacts, tool: &ToolFacts) -> bool {
    let has_no_handle = !tool.permissions.is_empty() && tool.handles(agent).next().is_none();
    tool.loosenings.toolset.is_none() && has_no_handle || !tool.own_reach().is_empty()
}

/// What a tool works through.
pub fn means(agent: &AgentFacts, tool: &ToolFacts) -> String {
    let mut all: Vec<_> = tool.capabilities.iter().map(code).collect();
    all.extend(tool.loosenings.toolset.iter().map(|name| match tool.loosenings.imported {
        true => format!("**another party's MCP server**, imported as {}", code(name)),
        false => format!("the toolset {}", code(name)),
    }));
    if uses_own_code(agent, tool) {
        all.push(match tool.own_reach() {
            kinds if kinds.is_empty() => "its own code".to_owned(),
            kinds => format!("its own code, with **ambient** {}", codes(kinds)),
        });
    }
    if all.is_empty() { "nothing".to_owned() } else { all.join(", ") }
}

/// How the arguments of a tool that only reads get out, other than through a destination.
pub fn passed_on(tool: &ToolFacts) -> Option<String> {
    let only_reads = tool.permissions.iter().all(|held| after(Verb::Read, held).is_some());
    let ways = exits(tool).filter(|exit| only_reads && *exit != Exit::Destination);
    ways.map(|exit| exit.words(tool)).reduce(|all, way| format!("{all}, {way}"))
}

/// Why a tool is a sink.
pub fn effect(tool: &ToolFacts) -> String {
    let (destinations, children) = (tool.destinations(), &tool.loosenings.delegates_to);
    let effects = [
        (!tool.permissions.is_empty()).then(|| access(&tool.permissions)),
        (!destinations.is_empty()).then(|| format!("choose {}", codes(destinations))),
        (!children.is_empty()).then(|| format!("set a task for {}", codes(children))),
        passed_on(tool).map(|ways| format!("pass its arguments on, {ways}")),
    ];
    let effects: Vec<_> = effects.into_iter().flatten().collect();
    if effects.is_empty() { "an irreversible action".to_owned() } else { effects.join("; ") }
}

pub fn way_out(tool: &ToolFacts) -> String {
    let mut ways: Vec<_> = exits(tool).map(|exit| exit.words(tool)).collect();
    if exits(tool).next() == Some(Exit::Destination) {
        ways.insert(0, "in its request".to_owned());
    }
    ways.join(", ")
}

pub fn guard(agent: &AgentFacts, tool: &ToolFacts) -> String {
    let reason = |reason: &Option<String>| text(reason.as_deref().unwrap_or_default());
    match Guard::of(tool) {
        Guard::ApprovalAlways => "A human approves every call.".to_owned(),
        Guard::ApprovalOrPermit if !tool.irreversible => {
            "A human approves every call that fits no permit.".to_owned()
        }
        Guard::ApprovalOrPermit => format!(
            "A human approves every call, **unless it fits a permit**. Reason: {}",
            reason(&tool.loosenings.allow_permits)
        ),
        Guard::ApprovalAfterExternalData if agent.autonomous => {
            "It is refused, once external data was seen.".to_owned()
        }
        Guard::ApprovalAfterExternalData => {
            "A human approves, once external data was seen.".to_owned()
        }
        Guard::WaivedOnCondition => format!(
            "**No approval if {} holds.** {}, {}. Risk accepted: {}",
            codes(&tool.loosenings.waiver_condition),
            if tool.is_reversible_execute() {
                "In any session"
            } else {
                "Once external data was seen"
            },
            if agent.autonomous {
                "any other call is refused"
            } else {
                "a human approves any other call"
            },
            reason(&tool.accepted_risk)
        ),
        Guard::Contained => format!(
            "No approval, since it is **contained**: {}",
            reason(&tool.loosenings.contained)
        ),
        Guard::Waived => format!("**No approval.** Risk accepted: {}", reason(&tool.accepted_risk)),
        Guard::Unguarded => "**No approval.** It is no sink.".to_owned(),
    }
}

pub fn yes(fact: bool) -> String {
    if fact { "yes" } else { "no" }.to_owned()
}
