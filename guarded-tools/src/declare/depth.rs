//! Levels of sub-agents, as types.
//!
//! An agent can delegate to itself, and a constant cannot depend on itself. So whether a sub-agent
//! has a way out is worked out level by level.

use std::marker::PhantomData;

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
    /// Whether `A` has a way out, if it is one level down.
    type Destinations<A: Leveled>: Flag;
}

/// All that a [`Depth`] needs of an agent.
pub trait Leveled {
    type Destinations<D: Depth>: Flag;
}

pub struct Bottom;

impl Depth for Bottom {
    type Destinations<A: Leveled> = Unset;
}

pub struct Above<D>(PhantomData<D>);

impl<D: Depth> Depth for Above<D> {
    type Destinations<A: Leveled> = A::Destinations<D>;
}

type FourAbove<D> = Above<Above<Above<Above<D>>>>;

/// A session that is nested deeper than this refuses every call.
pub(super) type Levels = FourAbove<FourAbove<Bottom>>;
