//! The rules between one tool, one capability and one agent.

use crate::declare::{Authority, CapabilityDecl, Grant, Message, ToolDecl};
use crate::text::same;

/// Not a valid tool name, so no real tool has it.
pub(in crate::declare) const NOT_A_TOOL: &str = "?";

/// A tool declares at least what a capability that it takes can do.
pub const fn taken(tool: &Claim, capability: &CapabilityDecl) -> Option<Message> {
    if tool.authority.covers(&capability.authority) {
        return None;
    }
    let opening =
        Message::new(&["tool `", tool.name, "` takes `", capability.name, "`, which has "]);
    let clause = [", but does not declare that"];
    let gaps = tool.authority.gaps(&capability.authority, opening, &clause);
    Some(gaps.and(&[" to `#[tool(…)]`, or take a narrower capability"]))
}

/// A capability declares the verbs and flags of one that it holds. It may name other systems.
pub const fn wrapped(outer: &CapabilityDecl, field: Option<&CapabilityDecl>) -> Option<Message> {
    let Some(inner) = field else { return None };
    let holds = Message::new(&["capability `", outer.name, "` holds `", inner.name, "`, which "]);
    let mend =
        ["`, but does not declare that; add it to `#[capability(…)]`, or hold a narrower one"];
    const_for!(permission in inner.authority.permissions => {
        if !outer.authority.has_verb(permission.verb()) {
            return Some(holds.and(&["has `", permission.verb().as_str()]).and(&mend));
        }
    });
    if inner.authority.irreversible && !outer.authority.irreversible {
        return Some(holds.and(&["has `irreversible = true"]).and(&mend));
    }
    if inner.authority.external_data && !outer.authority.external_data {
        return Some(holds.and(&["has `external_data = true"]).and(&mend));
    }
    let gets_out =
        inner.child.is_some() || inner.contained.is_none() && inner.authority.has_effect();
    if outer.contained.is_some() && gets_out {
        let why = if inner.child.is_some() { "starts an agent" } else { "does more than read" };
        return Some(holds.and(&[why, " and is not contained; remove `contained`, or the field"]));
    }
    None
}

/// For a description that is a constant, whose text a macro cannot see.
pub const fn is_described(tool: &ToolDecl) -> bool {
    !tool.description.trim_ascii().is_empty()
}

/// The part of a [`ToolDecl`] that depends on no type, so that no type error can hide it.
pub struct Claim {
    pub name: &'static str,
    pub authority: Authority,
}

impl Claim {
    pub(in crate::declare) const fn of(tool: &ToolDecl) -> Self {
        Self { name: tool.name, authority: tool.authority }
    }
}

/// An agent holds no capability beyond its grant.
pub(super) const fn held(agent: &Grant, capability: &CapabilityDecl) -> Option<Message> {
    if agent.authority.covers(&capability.authority) {
        return None;
    }
    let opening =
        Message::new(&["agent `", agent.name, "` holds `", capability.name, "`, which has "]);
    let clause = [", but is not granted that"];
    let gaps = agent.authority.gaps(&capability.authority, opening, &clause);
    Some(gaps.and(&[" to `#[agent(…)]`, or remove the field"]))
}

pub(super) const fn granted(agent: &Grant, tool: &ToolDecl) -> Option<Message> {
    if agent.authority.covers(&tool.authority) {
        return None;
    }
    let opening = Message::new(&["tool `", tool.name, "` needs "]);
    let clause = [", which agent `", agent.name, "` is not granted"];
    let gaps = agent.authority.gaps(&tool.authority, opening, &clause);
    Some(gaps.and(&[" to `#[agent(…)]`, or take the tool out of `tools(…)`"]))
}

/// `accept_risk` waives an approval that exists and that may be waived.
pub const fn waived(agent: &Grant, tool: &ToolDecl) -> Option<Message> {
    let why = if is_stand_in(tool) {
        return None;
    } else if tool.authority.irreversible {
        "`: it is irreversible, so only a human's approval or permit lets it run"
    } else if tool.is_contained() {
        "`: it is contained, so it never needs approval"
    } else if !tool.is_sink() {
        "`: it only reads and has no `destination`, so it never needs approval"
    } else {
        return None;
    };
    let cannot = Message::new(&["agent `", agent.name, "` cannot accept the risk of tool `"]);
    Some(cannot.and(&[tool.name, why, "; remove it from `accept_risk(…)`"]))
}

/// `allow_permits` names a tool that would otherwise take no permit.
pub const fn permitted(agent: &Grant, tool: &ToolDecl) -> Option<Message> {
    if is_stand_in(tool) || tool.authority.irreversible {
        return None;
    }
    let needless = Message::new(&["agent `", agent.name, "` need not allow permits for tool `"]);
    Some(needless.and(&[
        tool.name,
        "`: it is reversible, so it takes them anyway; remove it from `allow_permits(…)`",
    ]))
}

/// Whether another error already says what is wrong with this tool.
const fn is_stand_in(tool: &ToolDecl) -> bool {
    tool.name.is_empty() || same(tool.name, NOT_A_TOOL)
}

/// The rules that hand-written impls could otherwise skip.
pub(in crate::declare) const fn backstop(
    agent: &Grant,
    capabilities: &[&CapabilityDecl],
    tool: &ToolDecl,
) -> Option<Message> {
    const_for!(capability in capabilities => {
        if let Some(mistake) = held(agent, capability) {
            return Some(mistake);
        }
    });
    first_of!(admits_irreversible(tool), granted(agent, tool))
}

const fn admits_irreversible(tool: &ToolDecl) -> Option<Message> {
    const_for!(permission in tool.authority.permissions => {
        let verb = permission.verb();
        if verb.is_irreversible() && !tool.authority.irreversible {
            let has = Message::new(&["tool `", tool.name, "` has `", verb.as_str()]);
            return Some(has.and(&["`, which cannot be undone; write `irreversible = true`"]));
        }
    });
    None
}

/// The threat model must know of each tool that is given a toolset's `self`.
pub(in crate::declare) const fn admits_receiver(tool: &ToolDecl) -> Option<Message> {
    if tool.toolset.is_some() {
        return None;
    }
    Some(Message::new(&["tool `", tool.name, "` takes `self`, but declares no toolset"]))
}

#[track_caller]
pub const fn enforce(mistake: Option<Message>) {
    if let Some(message) = mistake {
        panic!("{}", message.as_str());
    }
}

#[track_caller]
pub const fn require(condition: bool, message: &str) {
    assert!(condition, "{}", message);
}
