use std::sync::OnceLock;

use super::Capability;
use super::child::{Depth, Unset};
use crate::declare::{Authority, CapabilityDecl, DataScope};
use crate::sys::random;

/// Facts about the running call. Any tool may take `#[context] call: &CallInfo`.
#[derive(Clone, Debug)]
pub struct CallInfo {
    nonce: u128,
    turn: u64,
    index: usize,
    parent: Parent,
    // Most tools never ask, so the text is made on demand.
    id: OnceLock<String>,
}

/// What a sub-agent's session inherits from the call that starts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parent {
    /// Whether the call's turn had seen external data.
    pub exposed: bool,
    /// How many sessions stand above the call's own.
    pub depth: u8,
}

impl Parent {
    /// Nothing is known of the history, so it may have held external data.
    const UNKNOWN: Self = Self { exposed: true, depth: 0 };
}

impl CallInfo {
    /// For calling a tool's function directly, as a test does. Each has an id of its own.
    pub fn unique() -> Self {
        Self::new(random(), 0, 0)
    }

    pub(crate) fn new(nonce: u128, turn: u64, index: usize) -> Self {
        Self { nonce, turn, index, parent: Parent::UNKNOWN, id: OnceLock::new() }
    }

    pub(crate) fn within(self, parent: Parent) -> Self {
        Self { parent, ..self }
    }

    pub(crate) fn parent(&self) -> Parent {
        self.parent
    }

    /// An idempotency key: unique to this call, and the same before and after a wait for approval.
    ///
    /// It owes nothing to the provider's call id, which a model can repeat.
    pub fn id(&self) -> &str {
        self.id.get_or_init(|| format!("{:032x}-{}-{}", self.nonce, self.turn, self.index))
    }
}

impl Capability for CallInfo {
    const DECL: &'static CapabilityDecl = &CapabilityDecl {
        name: "CallInfo",
        module: "guarded_tools",
        authority: Authority::NONE,
        data_scope: DataScope::Session,
        child: None,
    };

    type Destinations<D: Depth> = Unset;
}
