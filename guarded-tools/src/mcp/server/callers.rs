//! A server's callers, and the session that each has.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::waiting::{self, Presence, WaitingRoom};
use crate::approval::Verdict;
use crate::session::guard::Origin;
use crate::session::persist::{Storage, Stored};
use crate::session::settings::Settings;
use crate::session::state::{MAX_WAITING, State};
use crate::store::DynStore;
use crate::{
    Agent, ApprovalRequest, Decision, Error, ErrorKind, MemoryStore, Session, SessionBuilder, Store,
};

/// Sets up an MCP server. Finish with [`stdio`](Server::stdio), [`serve`](Server::serve) or
/// [`http`](Server::http).
///
/// A server sees calls but never the conversation, so its defaults differ from a [`Session`]'s.
/// Each session starts [exposed](crate#exposed), there is no step limit and no hand-off, and a
/// declined call can be asked again. Steps, hand-offs and exposure are counted per caller over
/// HTTP, and per connection over stdio.
///
/// With an [`approver`](SessionBuilder::approver), the client is never asked and cannot approve a
/// call, and [`Decision::defer`] counts as `unavailable`. A [`Decision::stop`] lasts until
/// `reset_limits`, or over stdio until the connection ends. Over stdio, an
/// [`observer`](SessionBuilder::observer) must not print to stdout.
///
/// ```no_run
/// use std::time::Duration;
/// use guarded_tools::mcp;
/// # #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
/// # fn ping() {}
/// # #[guarded_tools::agent(permissions = "none", tools(ping))]
/// # struct Support;
///
/// # async fn main_() -> std::io::Result<()> {
/// mcp::Server::new()
///     .name("support", "1.4.0")
///     .observer(|event| eprintln!("{} {:?}", event.tool(), event.kind()))
///     .timeout(Duration::from_secs(10))
///     .stdio(Support)
///     .await
/// # }
/// ```
pub type Server = SessionBuilder<Serving>;

/// What a [`Server`] has in place of an agent.
#[derive(Clone)]
pub struct Serving {
    pub(super) name_and_version: Option<(String, String)>,
    pub(super) instructions: Option<String>,
    pub(super) waiting: Arc<WaitingRoom>,
    pub(super) store: Option<Arc<dyn DynStore>>,
    /// Stands in for a missing `store` over HTTP.
    pub(super) memory: MemoryStore,
}

/// Who has logged in, and the agent that acts for them.
pub struct Caller<A> {
    pub(super) id: String,
    pub(super) agent: A,
}

impl<A: Agent> Caller<A> {
    /// Sessions and approvals belong to `id`. It must be the same in each of a caller's requests,
    /// and must differ whenever the agent would act on other data, so include the tenant as well as
    /// the user. A request with another caller's `Mcp-Session-Id` gets a 404.
    ///
    /// The id becomes part of the session's id, `mcp:{agent}:{id}`, so it must not be a secret. If
    /// it is empty, has a NUL or makes that id longer than 255 bytes, the response is a 500.
    pub fn new(id: impl Into<String>, agent: A) -> Self {
        Self { id: id.into(), agent }
    }
}

impl<A> fmt::Debug for Caller<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller").field("id", &self.id).finish_non_exhaustive()
    }
}

/// Whom a request is served for.
pub(super) struct Served<A> {
    pub caller: String,
    pub session: Session<A>,
    pub client: Presence,
}

pub(super) fn session_id<A: Agent>(caller: &str) -> String {
    format!("mcp:{}:{caller}", A::GRANT.name)
}

pub(super) fn session_of<A: Agent>(
    server: &Server,
    caller: Caller<A>,
    client: Presence,
) -> Result<Session<A>, Error> {
    if caller.id.is_empty() {
        return Err(Error::new(ErrorKind::InvalidSessionId, "the caller's id is empty"));
    }
    let Serving { store, memory, .. } = &server.subject;
    let store = store.clone().unwrap_or_else(|| Arc::new(memory.clone()));
    let settings = server.settings.clone();
    // A server is never told that a conversation begins, so a session starts at its first use.
    let on_demand = Box::new(move |state: &mut State| {
        settings.restrict(state);
        // The session lasts for good, and each call reads its whole record. What is left covers
        // all the requests that can expire at once.
        state.ledger.trim(MAX_WAITING);
    });
    let stored = Stored::new(store, session_id::<A>(&caller.id), A::GRANT.name, Some(on_demand))?;
    Ok(session_builder(server, caller.agent, client).finish(Storage::Stored(stored)))
}

/// A request for the host's approver takes a seat too.
pub(super) fn session_builder<A: Agent>(
    server: &Server,
    agent: A,
    client: Presence,
) -> SessionBuilder<A> {
    let builder =
        SessionBuilder { subject: agent, settings: server.settings.clone(), origin: Origin::Host };
    let Some(approver) = server.settings.approver.clone() else { return builder };
    let room = Arc::clone(&server.subject.waiting);
    builder.approver(async move |request: ApprovalRequest| {
        let Some(seat) = room.seat().await else { return waiting::full() };
        let stay = room.stay(seat, request.id(), client);
        let decision = stay.until(approver(request.clone())).await.unwrap_or_else(waiting::full);
        // If the approver blocked for so long that the call was answered, it ends here.
        tokio::task::yield_now().await;
        // A deferred request would go to the client, whose answer must not count here.
        if decision.answer.verdict == Verdict::Defer { Decision::unavailable() } else { decision }
    })
}

/// Drops from memory the callers who have left, unless forgetting them would lift a guard.
pub(super) async fn forget_idle_callers(server: &Server) {
    let Settings { assume_external_data, max_steps, hand_off, approval_ttl, .. } = server.settings;
    if assume_external_data && max_steps.is_none() && !hand_off {
        let idle = approval_ttl.saturating_add(Duration::from_secs(60 * 60));
        let _ = server.subject.memory.purge(idle).await;
    }
}

/// Leaves room for `\u` escapes, so that the session is what refuses arguments near its limit.
pub(super) fn max_message_bytes(server: &Server) -> usize {
    server.settings.max_input_bytes.saturating_mul(3).saturating_add(1 << 20)
}
