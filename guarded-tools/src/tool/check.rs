//! The compile-time rules between declarations. Each returns its error's text, and the expansion
//! panics with it, so that the compiler underlines the user's token and not this file.

use super::agent::NameHasher;
use super::{CallInfo, Capability, ToolDecl};
use crate::policy::{Authority, CapabilityDecl, Grant, Message, const_for};
use crate::text::same;

/// Not a valid tool name, so no real tool has it.
pub(super) const NOT_A_TOOL: &str = "?";

/// Returns the first mistake found.
macro_rules! first_of {
    ($($check:expr),+ $(,)?) => {{
        $(if let Some(mistake) = $check {
            return Some(mistake);
        })+
        None
    }};
}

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
    pub(super) const fn of(tool: &ToolDecl) -> Self {
        Self { name: tool.name, authority: tool.authority }
    }
}

/// An entry of `tools(…)`. `cfg` can leave gaps between positions.
#[derive(Clone, Copy)]
pub struct Listed {
    pub position: usize,
    pub written: &'static str,
    pub claim: &'static Claim,
    pub waived: bool,
}

/// What each rule needs to know about the whole of `tools(…)`, found in one pass.
pub struct Survey<const N: usize> {
    agent: &'static Grant,
    entries: [Option<Listed>; N],
    /// By position: how the earlier entry with the same wire name is written.
    twins: [Option<&'static str>; N],
    source: Option<&'static str>,
}

impl<const N: usize> Survey<N> {
    /// Uses a hash table, since comparing all pairs passes the compiler's step limit.
    pub const fn of(agent: &'static Grant, list: &[Listed]) -> Self {
        let mut survey = Self { agent, entries: [None; N], twins: [None; N], source: None };
        let mut table: [[Option<&Listed>; 2]; N] = [[None; 2]; N];
        let table = table.as_flattened_mut();
        const_for!(entry in list => {
            let name = entry.claim.name;
            survey.entries[entry.position] = Some(*entry);
            if survey.source.is_none() && entry.claim.authority.external_data {
                survey.source = Some(name);
            }
            let mut hasher = NameHasher::START;
            hasher.add(name.as_bytes());
            let mut slot = (hasher.0 % table.len() as u64) as usize;
            while let Some(other) = table[slot] {
                if same(other.claim.name, name) {
                    survey.twins[entry.position] = Some(other.written);
                    break;
                }
                slot = (slot + 1) % table.len();
            }
            table[slot] = Some(entry);
        });
        survey
    }

    /// The rule for one of the agent's fields.
    pub const fn held(&self, capability: &CapabilityDecl) -> Option<Message> {
        let Some(mistake) = held(self.agent, capability) else { return None };
        // A tool that declares as much is beyond the grant too, and its error asks for the same.
        const_for!(entry in &self.entries => {
            if let Some(entry) = entry
                && entry.claim.authority.covers(&capability.authority)
            {
                return None;
            }
        });
        Some(mistake)
    }

    /// Every rule for one entry of `tools(…)`.
    pub const fn listed(
        &self,
        position: usize,
        tool: &ToolDecl,
        held: &[&CapabilityDecl],
    ) -> Option<Message> {
        let (agent, Some(entry)) = (self.agent, &self.entries[position]) else { return None };
        if tool.name.is_empty() {
            return None;
        }
        first_of!(
            is_a_tool(agent, entry),
            granted(agent, tool),
            supplied(agent, tool, held),
            unique(agent, entry, self.twins[position]),
            needs_no_human(agent, entry, tool, self.source),
        )
    }
}

/// The tool `T`, once `CHECK` has been evaluated. If that panics, the compiler skips the bounds on
/// this type, which would repeat the error in worse words.
pub type After<const CHECK: bool, T> = <Gate<CHECK> as Admits<T>>::Tool;

pub struct Gate<const CHECK: bool>;

pub trait Admits<T> {
    type Tool;
}

impl<T> Admits<T> for Gate<true> {
    type Tool = T;
}

/// An agent holds no capability beyond its grant.
const fn held(agent: &Grant, capability: &CapabilityDecl) -> Option<Message> {
    if agent.authority.covers(&capability.authority) {
        return None;
    }
    let opening =
        Message::new(&["agent `", agent.name, "` holds `", capability.name, "`, which has "]);
    let clause = [", but is not granted that"];
    let gaps = agent.authority.gaps(&capability.authority, opening, &clause);
    Some(gaps.and(&[" to `#[agent(…)]`, or remove the field"]))
}

const fn is_a_tool(agent: &Grant, entry: &Listed) -> Option<Message> {
    if !same(entry.claim.name, NOT_A_TOOL) {
        return None;
    }
    let lists = Message::new(&["agent `", agent.name, "` lists `", entry.written, "`"]);
    const_for!(byte in entry.written.as_bytes() => {
        if *byte == b'.' {
            return Some(lists.and(&[", but can see no such tool on the field's type; it must be a \
                 `#[tool]` method, visible here, in an `impl` block with `#[toolset]`"]));
        }
    });
    Some(lists.and(&[", which is not a tool; put `#[tool(permissions = \"…\", irreversible = …, \
         external_data = …)]` on the function"]))
}

const fn granted(agent: &Grant, tool: &ToolDecl) -> Option<Message> {
    if agent.authority.covers(&tool.authority) {
        return None;
    }
    let opening = Message::new(&["tool `", tool.name, "` needs "]);
    let clause = [", which agent `", agent.name, "` is not granted"];
    let gaps = agent.authority.gaps(&tool.authority, opening, &clause);
    Some(gaps.and(&[" to `#[agent(…)]`, or take the tool out of `tools(…)`"]))
}

/// Only words the error: it is the bounds on `Entry::new` that decide.
const fn supplied(agent: &Grant, tool: &ToolDecl, held: &[&CapabilityDecl]) -> Option<Message> {
    const_for!(needed in tool.capabilities => {
        if !is_among(needed, held) && !is_among(needed, &[CallInfo::DECL]) {
            let takes = Message::new(&["tool `", tool.name, "` takes `", needed.name, "`"]);
            return Some(takes.and(&[", which agent `", agent.name, "` does not hold"]).and(&[
                "; add a field of that type, or take the tool out of `tools(…)`",
            ]));
        }
    });
    None
}

const fn is_among(capability: &CapabilityDecl, list: &[&CapabilityDecl]) -> bool {
    const_for!(other in list => {
        if same(other.name, capability.name) && same(other.module, capability.module) {
            return true;
        }
    });
    false
}

const fn unique(agent: &Grant, entry: &Listed, twin: Option<&str>) -> Option<Message> {
    let Some(twin) = twin else { return None };
    let agent = Message::new(&["agent `", agent.name, "` "]);
    if same(twin, entry.written) {
        return Some(agent.and(&["lists `", twin, "` twice; remove one"]));
    }
    let two = agent.and(&["has two tools named `", entry.claim.name, "`"]);
    Some(
        two.and(&[": `", twin, "` and `", entry.written, "`"])
            .and(&["; remove one, or give it another name with `#[tool(name = \"…\")]`"]),
    )
}

const fn needs_no_human(
    agent: &Grant,
    entry: &Listed,
    tool: &ToolDecl,
    source: Option<&str>,
) -> Option<Message> {
    if !agent.autonomous {
        return None;
    }
    let but = Message::new(&["agent `", agent.name, "` is `autonomous`, but "]);
    if tool.authority.irreversible {
        return Some(but.and(&["tool `", tool.name]).and(&[
            "` is irreversible and always needs a human; take the tool out of `tools(…)`, \
             or remove `autonomous`",
        ]));
    }
    if !agent.authority.external_data || entry.waived || !tool.is_sink() {
        return None;
    }
    let from = match source {
        Some(source) => but.and(&["external data from tool `", source, "`"]),
        None => but.and(&["external data from the host (`external_data = true`)"]),
    };
    Some(from.and(&[" can steer tool `", tool.name, "`, which then needs a human; "]).and(&[
        "write `accept_risk(",
        entry.written,
        " = \"why this is safe\")`, or remove one end of the chain",
    ]))
}

/// `accept_risk` waives an approval that exists and that may be waived.
pub const fn waived(agent: &Grant, tool: &ToolDecl) -> Option<Message> {
    let why = if is_stand_in(tool) {
        return None;
    } else if tool.authority.irreversible {
        "`: it is irreversible, so only a human's approval or permit lets it run"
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
pub(super) const fn backstop(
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
pub(super) const fn admits_receiver(tool: &ToolDecl) -> Option<Message> {
    if tool.toolset.is_some() {
        return None;
    }
    Some(Message::new(&["tool `", tool.name, "` takes `self`, but declares no toolset"]))
}

#[track_caller]
pub(super) const fn enforce(mistake: Option<Message>) {
    if let Some(message) = mistake {
        panic!("{}", message.as_str());
    }
}
