use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::OnceLock;

use super::child::{Depth, Flag};
use super::{Entry, ToolInfo};
use crate::policy::{CapabilityDecl, Grant, const_for};

/// A fixed set of tools and the capabilities that they run with. Implemented by
/// [`#[agent]`](macro@crate::agent), and not by hand.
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

    /// Whether it, or a child within `D` levels, has a tool with a `destination`.
    #[doc(hidden)]
    type Destinations<D: Depth>: Flag;

    #[doc(hidden)]
    fn toolset() -> &'static Toolset<Self>;

    /// The agent's tools, in the order of `tools(…)`.
    fn tools() -> Vec<ToolInfo> {
        Self::toolset().entries.iter().map(|entry| entry.info).collect()
    }
}

/// An agent's tools, found by name in constant time.
pub struct Toolset<A: 'static> {
    pub(crate) entries: &'static [Entry<A>],
    by_name: OnceLock<HashMap<&'static str, usize, BuildHasherDefault<NameHasher>>>,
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
        if name.len() > MAX_NAME {
            return None;
        }
        let names = || self.entries.iter().map(|entry| entry.info.name()).zip(0..).collect();
        self.by_name.get_or_init(names).get(name).copied()
    }
}

/// Multiplies and folds, a word at a time. A model only looks names up and never adds one, so it
/// cannot flood the table.
pub(super) struct NameHasher(pub u64);

impl NameHasher {
    pub const START: Self = Self(0xcbf2_9ce4_8422_2325);

    #[inline]
    pub const fn add(&mut self, name: &[u8]) {
        let Some(last) = name.last_chunk() else {
            const_for!(byte in name => { self.mix(*byte as u64) });
            return;
        };
        let mut rest = name;
        while let Some((word, after)) = rest.split_first_chunk() {
            self.mix(u64::from_le_bytes(*word));
            rest = after;
        }
        self.mix(u64::from_le_bytes(*last));
    }

    #[inline]
    const fn mix(&mut self, word: u64) {
        let product = (self.0 ^ word) as u128 * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }
}

impl Default for NameHasher {
    #[inline]
    fn default() -> Self {
        Self::START
    }
}

impl Hasher for NameHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.add(bytes);
    }

    /// Only the mark that ends a string comes here, and a name is hashed alone.
    #[inline]
    fn write_u8(&mut self, _: u8) {}

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
