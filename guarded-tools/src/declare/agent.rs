use std::collections::HashMap;
use std::sync::OnceLock;

use super::depth::{Depth, Flag, Leveled};
use super::{Entry, ToolInfo};
use crate::declare::{CapabilityDecl, Grant};

/// A fixed set of tools, and the capabilities that they use. Implement it with
/// [`#[agent]`](macro@crate::agent).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an agent",
    label = "not declared with `#[agent]`",
    note = "put `#[agent(permissions = \"…\", tools(…))]` on the struct"
)]
pub trait Agent: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    const GRANT: &'static Grant;

    #[doc(hidden)]
    const HELD: &'static [&'static CapabilityDecl];

    /// With the name, this tells one agent's `Delegate` from another's.
    #[doc(hidden)]
    const MODULE: &'static str = "";

    /// Whether it, or a child within `D` levels, has a tool whose arguments can leave the program.
    #[doc(hidden)]
    type Destinations<D: Depth>: Flag;

    #[doc(hidden)]
    fn toolset() -> &'static Toolset<Self>;

    /// The agent's tools, in the order of `tools(…)`.
    fn tools() -> Vec<ToolInfo> {
        Self::toolset().entries.iter().map(|entry| entry.registered.info).collect()
    }
}

impl<A: Agent> Leveled for A {
    type Destinations<D: Depth> = <A as Agent>::Destinations<D>;
}

/// An agent's tools, found by name in constant time.
pub struct Toolset<A: 'static> {
    pub(crate) entries: &'static [Entry<A>],
    by_name: OnceLock<HashMap<&'static str, usize>>,
}

impl<A> Toolset<A> {
    pub const fn new(entries: &'static [Entry<A>]) -> Self {
        Self { entries, by_name: OnceLock::new() }
    }

    /// The position in `entries` of the tool with this name.
    #[inline]
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        // No provider takes a longer name, so `#[tool]` does not either.
        const MAX_NAME: usize = 64;
        // Up to here, comparing the names is quicker than hashing one.
        const FEW: usize = 16;
        if self.entries.len() <= FEW {
            return self.entries.iter().position(|entry| entry.registered.info.name() == name);
        }
        if name.len() > MAX_NAME {
            return None;
        }
        let names =
            || self.entries.iter().map(|entry| entry.registered.info.name()).zip(0..).collect();
        self.by_name.get_or_init(names).get(name).copied()
    }
}
