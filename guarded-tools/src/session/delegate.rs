//! Sub-agents.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::builder::SessionBuilder;
use super::guard::{Guard, Origin, RunningCall};
use super::settings::Settings;
use crate::declare::child::{Child, Depth};
use crate::declare::{Agent, CallInfo, Capability};
use crate::declare::{CapabilityDecl, DataScope, Message};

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
///     // A real tool goes on with `.conversation(model)`.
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
    /// The child cannot do what its parent could not. It starts exposed if its task may hold
    /// external data, and exposes its parent in turn. It has the parent's approver, observer and
    /// stop, lacks the tools that the parent's `only` hides, and its sinks need steps in the parent's
    /// plans. It does not get the parent's permits.
    ///
    /// Its wait for a human does not count against the tool's time-out. With no approver, a call that
    /// would ask is refused. A session more than eight levels down refuses every call.
    pub fn session(&self, call: &CallInfo) -> SessionBuilder<A> {
        let link = call.link.clone().map(|link| link as Arc<dyn Any + Send + Sync>);
        let parent = link.and_then(|link| link.downcast::<RunningCall>().ok());
        let mut settings = Settings::default();
        if let Some(RunningCall { guard, .. }) = parent.as_deref() {
            let hides = |guard: &Guard, name| {
                (guard.toolbox.find)(name).is_some() && !guard.settings.offers(name)
            };
            let names = A::tools().into_iter().map(|tool| tool.name());
            let (hidden, shown): (Vec<_>, Vec<_>) =
                names.partition(|name| guard.lineage().any(|guard| hides(guard, name)));
            settings.only =
                (!hidden.is_empty()).then(|| shown.into_iter().map(Into::into).collect());
            settings.approver = guard.settings.approver.clone();
        }
        let is_exposed = parent.as_deref().is_none_or(Self::may_pass_on_external_data);
        SessionBuilder {
            subject: (self.make)(),
            settings,
            origin: Origin::Delegate { parent, is_exposed },
        }
    }

    /// A tool can have such data from its model, from another child, or from another capability.
    fn may_pass_on_external_data(call: &RunningCall) -> bool {
        let is_other_source = |taken: &&CapabilityDecl| {
            taken.authority.external_data
                && taken.child.is_none_or(|child| (child.type_id)() != TypeId::of::<A>())
        };
        call.turn.exposed()
            || call.is_source.load(SeqCst)
            || call.tool.info.decl.capabilities.iter().any(is_other_source)
    }
}

impl<A: Agent> Capability for Delegate<A> {
    const DECL: &'static CapabilityDecl = &CapabilityDecl {
        name: Self::NAME.as_str(),
        module: A::MODULE,
        authority: A::GRANT.authority,
        data_scope: DataScope::AllUsers,
        contained: None,
        fields: || &[],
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
