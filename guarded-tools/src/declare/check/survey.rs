//! The rules for the entries of `tools(…)` and the fields of one agent.

use super::rules::{Claim, NOT_A_TOOL, granted, held};
use crate::declare::{CallInfo, Capability, ToolDecl};
use crate::declare::{CapabilityDecl, Grant, Message};
use crate::text::same;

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
            let mut slot = hash(name) as usize % table.len();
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

/// FNV-1a.
const fn hash(name: &str) -> u32 {
    let mut hash: u32 = 0x811c_9dc5;
    const_for!(byte in name.as_bytes() => { hash = (hash ^ *byte as u32).wrapping_mul(0x100_0193) });
    hash
}

/// The tool `T`, once `CHECK` has been evaluated. If that panics, the compiler skips the bounds on
/// this type, which would repeat the error in worse words.
pub type After<const CHECK: bool, T> = <Passed<CHECK> as Admits<T>>::Tool;

pub struct Passed<const CHECK: bool>;

pub trait Admits<T> {
    type Tool;
}

impl<T> Admits<T> for Passed<true> {
    type Tool = T;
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

pub(crate) const fn is_among(capability: &CapabilityDecl, list: &[&CapabilityDecl]) -> bool {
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
    if entry.waived || tool.is_contained() {
        return None;
    }
    if tool.executes() {
        return Some(but.and(&["tool `", tool.name]).and(&[
            "` has `execute`, so each call needs a human; write `accept_risk(",
            entry.written,
            " = \"why this is safe\")`, or take the tool out of `tools(…)`",
        ]));
    }
    if !agent.authority.external_data || !tool.is_sink() {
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
