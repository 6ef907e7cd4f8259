use std::any::Any;
use std::fmt;
use std::future::pending;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};

use super::Capability;
use super::child::{Depth, Unset};
use crate::declare::{Authority, CapabilityDecl, DataScope};
use crate::sys::random;

/// Facts about the running call. Any tool may take `#[context] call: &CallInfo`.
#[derive(Clone)]
pub struct CallInfo {
    nonce: u128,
    turn: u64,
    index: usize,
    // Most tools never ask, so the text is made on demand.
    id: OnceLock<String>,
    pub(crate) approved_preview: Option<Arc<str>>,
    /// `None` outside a session.
    pub(crate) link: Option<Arc<dyn Cancellation>>,
}

/// The session's side of a [`CallInfo`].
pub(crate) trait Cancellation: Any + Send + Sync {
    fn is_cancelled(&self) -> bool;

    fn cancelled(&self) -> Pin<Box<dyn Future<Output = ()> + Send + '_>>;
}

impl CallInfo {
    /// For calling a tool's function directly, as a test does. Each has an id of its own.
    pub fn unique() -> Self {
        Self::new(random(), 0, 0, None)
    }

    #[inline]
    pub(crate) fn new(
        nonce: u128,
        turn: u64,
        index: usize,
        link: Option<Arc<dyn Cancellation>>,
    ) -> Self {
        Self { nonce, turn, index, id: OnceLock::new(), approved_preview: None, link }
    }

    /// Moves the facts out, field by field, which is quicker than moving the whole.
    #[inline]
    pub(crate) fn take(&mut self) -> Self {
        let approved_preview = self.approved_preview.take();
        Self { approved_preview, ..Self::new(self.nonce, self.turn, self.index, self.link.take()) }
    }

    /// An idempotency key: unique to this call, and the same before and after a wait for approval.
    ///
    /// It owes nothing to the provider's call id, which a model can repeat.
    pub fn id(&self) -> &str {
        self.id.get_or_init(|| format!("{:032x}-{}-{}", self.nonce, self.turn, self.index))
    }

    /// In a tool's body: the text from its `preview` that a human approved.
    ///
    /// The session has just made the preview again and found it the same. A body that compares it
    /// once more, under its own lock or transaction, closes the last gap. It is `None` if no human
    /// saw a preview of this call, as after an edit or under a permit that is not bound to one.
    pub fn approved_preview(&self) -> Option<&str> {
        self.approved_preview.as_deref()
    }

    /// Whether the result is no longer wanted: the call has timed out, its future was dropped, or
    /// the session was interrupted in this process.
    ///
    /// A tool that does more than read is not cut off then. It may stop where that is safe.
    pub fn is_cancelled(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.is_cancelled())
    }

    /// Ends when the call [is cancelled](Self::is_cancelled).
    pub async fn cancelled(&self) {
        match &self.link {
            Some(link) => link.cancelled().await,
            None => pending().await,
        }
    }
}

impl fmt::Debug for CallInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallInfo").field("id", &self.id()).finish_non_exhaustive()
    }
}

impl Capability for CallInfo {
    const DECL: &'static CapabilityDecl = &CapabilityDecl {
        name: "CallInfo",
        module: "guarded_tools",
        authority: Authority::NONE,
        data_scope: DataScope::Session,
        contained: None,
        fields: || &[],
        child: None,
    };

    type Destinations<D: Depth> = Unset;
}
