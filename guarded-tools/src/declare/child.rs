//! What the declaration of a [`Delegate`](crate::Delegate) knows of its agent.

use std::any::TypeId;

use super::Agent;
use super::depth::Levels;
pub use super::depth::{Depth, Flag, Unset};
pub use super::info::Child;
pub(crate) use super::info::ChildTool;

impl Child {
    pub(crate) const fn of<A: Agent>() -> Self {
        Self {
            grant: A::GRANT,
            type_id: TypeId::of::<A>,
            has_way_out: <A::Destinations<Levels> as Flag>::IS_SET,
            held: || A::HELD,
            tools: tools::<A>,
        }
    }

    /// This child and every agent that it can start in turn, each once.
    pub(crate) fn family(&self) -> Vec<&Self> {
        let (mut family, mut next) = (vec![self], 0);
        while let Some(member) = family.get(next) {
            let taken = (member.tools)().into_iter().flat_map(|tool| tool.info.decl.capabilities);
            for child in taken.filter_map(|taken| taken.child) {
                if !family.iter().any(|known| (known.type_id)() == (child.type_id)()) {
                    family.push(child);
                }
            }
            next += 1;
        }
        family
    }

    /// What this agent's plans and threat model call `tool` of the agent `member`:
    /// `Researcher.fetch`, or just `fetch` if it is its own. `None` if it cannot start that agent.
    pub(crate) fn step_name(&self, member: &Self, tool: &str) -> Option<String> {
        let family = self.family();
        let position = family.iter().position(|known| (known.type_id)() == (member.type_id)())?;
        let name = member.grant.name;
        Some(match family[..position].iter().filter(|known| known.grant.name == name).count() {
            _ if position == 0 => tool.to_owned(),
            0 => format!("{name}.{tool}"),
            namesakes => format!("{name}#{}.{tool}", namesakes + 1),
        })
    }
}

fn tools<A: Agent>() -> Vec<ChildTool> {
    let tools = A::toolset().entries.iter().map(|entry| &entry.registered).map(|entry| ChildTool {
        info: entry.info,
        is_sink: entry.is_sink,
        waiver: entry.waiver,
        waiver_condition: entry.waiver_condition,
        allow_permits: entry.allow_permits,
    });
    tools.collect()
}

/// Takes a flag for each of an agent's tools, and one for each of its capabilities.
pub const fn has_way_out(flags: &[bool]) -> bool {
    const_for!(flag in flags => {
        if *flag {
            return true;
        }
    });
    false
}
