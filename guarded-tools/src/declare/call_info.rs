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
    /// A value for calling a tool's function directly, as in a test. Each has its own id. A
    /// sub-agent that is started from it is [exposed](crate#exposed).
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

    /// An idempotency key. It is unique to this call, and the same before and after a wait for
    /// approval.
    ///
    /// It is not derived from the provider's call id, because a model can repeat that id.
    pub fn id(&self) -> &str {
        self.id.get_or_init(|| format!("{:032x}-{}-{}", self.nonce, self.turn, self.index))
    }

    /// The text from the tool's `preview` that a human approved for this call.
    ///
    /// The session has just run `preview` again and got the same text. The data can still change
    /// before the body acts, so a body can compare once more under its own lock or transaction.
    /// This is `None` if no human saw a preview of the call, as after an edit or under most
    /// permits.
    pub fn approved_preview(&self) -> Option<&str> {
        self.approved_preview.as_deref()
    }

    /// Whether the result is no longer wanted, because the call has timed out, its future was
    /// dropped, or the session was interrupted in this process.
    ///
    /// The session does not cut off a tool that does more than read. Such a tool can check this and
    /// stop at a safe point.
    pub fn is_cancelled(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.is_cancelled())
    }

    /// Completes when the call [is cancelled](Self::is_cancelled).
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
