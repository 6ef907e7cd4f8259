//! What the declaration of a [`Delegate`](crate::Delegate) knows of its agent.
//!
//! An agent can delegate to itself, and a constant cannot depend on itself. So the child's tools
//! are behind a function, and the one fact that the compiler needs is worked out level by level.

use std::any::TypeId;
use std::marker::PhantomData;

use super::{Agent, ToolInfo};
use crate::declare::{CapabilityDecl, Grant};
use crate::input::Shape;

#[derive(Debug)]
pub struct Child {
    pub(crate) grant: &'static Grant,
    /// Tells one agent from another.
    pub(crate) type_id: fn() -> TypeId,
    /// Whether a tool of the child, or of a child of its own, has a `destination`. Its other sinks
    /// show in its grant.
    pub(crate) has_destination: bool,
    pub(crate) held: fn() -> &'static [&'static CapabilityDecl],
    pub(crate) tools: fn() -> Vec<ChildTool>,
}

/// An [`Entry`](super::Entry) without its agent's type.
pub(crate) struct ChildTool {
    pub info: ToolInfo,
    pub is_sink: bool,
    pub waiver: Option<&'static str>,
    pub waiver_condition: Option<&'static str>,
    pub allow_permits: Option<&'static str>,
}

impl Child {
    pub(crate) const fn of<A: Agent>() -> Self {
        Self {
            grant: A::GRANT,
            type_id: TypeId::of::<A>,
            has_destination: <A::Destinations<Levels> as Flag>::IS_SET,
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
}

fn tools<A: Agent>() -> Vec<ChildTool> {
    let tools = A::toolset().entries.iter().map(|entry| ChildTool {
        info: entry.info,
        is_sink: entry.is_sink,
        waiver: entry.waiver,
        waiver_condition: entry.waiver_condition,
        allow_permits: entry.allow_permits,
    });
    tools.collect()
}

/// A `bool` that is evaluated only where it is used.
pub trait Flag {
    const IS_SET: bool;
}

pub struct Unset;

impl Flag for Unset {
    const IS_SET: bool = false;
}

/// How many more levels of sub-agents can run a tool.
pub trait Depth {
    /// Whether `A` has a destination, if it is one level down.
    type Destinations<A: Agent>: Flag;
}

pub struct Bottom;

impl Depth for Bottom {
    type Destinations<A: Agent> = Unset;
}

pub struct Above<D>(PhantomData<D>);

impl<D: Depth> Depth for Above<D> {
    type Destinations<A: Agent> = A::Destinations<D>;
}

type FourAbove<D> = Above<Above<Above<Above<D>>>>;

/// A session that is nested deeper than this refuses every call.
type Levels = FourAbove<FourAbove<Bottom>>;

/// For an agent whose tools have these `inputs`, and whose capabilities have the flags `held`.
pub const fn has_destination(inputs: &[&Shape], held: &[bool]) -> bool {
    const_for!(input in inputs => {
        if input.has_destination() {
            return true;
        }
    });
    const_for!(flag in held => {
        if *flag {
            return true;
        }
    });
    false
}
