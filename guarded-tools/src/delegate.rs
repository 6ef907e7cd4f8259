//! Sub-agents.

use std::fmt;
use std::sync::Arc;

use crate::declare::child::{Child, Depth};
use crate::declare::{Agent, CallInfo, Capability};
use crate::declare::{CapabilityDecl, DataScope, Message};
use crate::{Session, SessionBuilder};

/// The capability to start a session of agent `A` from inside a tool.
///
/// Its authority is `A`'s grant, so a tool that takes it must declare all that the child may do.
/// A child with `external_data` thus makes the tool a source, and a child with a sink makes it a
/// sink.
///
/// ```
/// use guarded_tools::{CallInfo, Delegate, Session, agent, block_on, tool};
///
/// #[tool(permissions = "read:tickets", irreversible = false, external_data = true)]
/// fn read_ticket(id: u32) -> String {
///     format!("the text of ticket {id}")
/// }
///
/// #[agent(permissions = "read:tickets", external_data = true, tools(read_ticket))]
/// struct Researcher;
///
/// #[tool(permissions = "read:tickets", irreversible = false, external_data = true)]
/// async fn research(#[context] child: &Delegate<Researcher>, #[context] call: &CallInfo) -> String {
///     // A real tool runs a model's loop on this session.
///     let session = child.session(call).build();
///     session.call("read_ticket", r#"{"id":7}"#).await.text().to_owned()
/// }
///
/// #[agent(permissions = "read:tickets", external_data = true, tools(research))]
/// struct Lead(Delegate<Researcher>);
///
/// let session = Session::new(Lead(Delegate::new(|| Researcher)));
/// assert!(block_on(session.call("research", "{}")).text().contains("ticket 7"));
/// ```
pub struct Delegate<A> {
    make: Arc<dyn Fn() -> A + Send + Sync>,
}

impl<A: Agent> Delegate<A> {
    const NAME: &Message = &Message::new(&["Delegate<", A::GRANT.name, ">"]);

    /// `make` gives the agent for each session.
    pub fn new(make: impl Fn() -> A + Send + Sync + 'static) -> Self {
        Self { make: Arc::new(make) }
    }

    /// Sets up a child of the session that is running `call`.
    ///
    /// The child starts as having seen external data if the call's turn had, or if `call` is from
    /// [`CallInfo::unique`]. It inherits nothing else: no approver, observer, plan or permit. Its
    /// task is a model's text, so do not pass that to [`Session::user_message`].
    ///
    /// Time that the child waits for a human counts against the tool's time-out. A session more
    /// than eight levels down refuses every call.
    pub fn session(&self, call: &CallInfo) -> SessionBuilder<A> {
        Session::builder((self.make)()).inside(call.parent())
    }
}

impl<A: Agent> Capability for Delegate<A> {
    const DECL: &'static CapabilityDecl = &CapabilityDecl {
        name: Self::NAME.as_str(),
        module: A::MODULE,
        authority: A::GRANT.authority,
        data_scope: DataScope::AllUsers,
        child: Some(&Child::of::<A>()),
    };

    type Destinations<D: Depth> = D::Destinations<A>;
}

impl<A> Clone for Delegate<A> {
    fn clone(&self) -> Self {
        Self { make: Arc::clone(&self.make) }
    }
}

impl<A: Agent> fmt::Debug for Delegate<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delegate").field("agent", &A::GRANT.name).finish_non_exhaustive()
    }
}
