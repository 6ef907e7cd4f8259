//! The settings of a server, and the sessions that follow from them.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use http::StatusCode;
use http::request::Parts;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, AsyncWrite};

use super::handler::{Handler, Served, Shared};
use super::pipe::Pipe;
use super::waiting::{self, Presence, WaitingRoom};
use super::{Caller, HttpService};
use crate::declare::Run;
use crate::session::approval::Verdict;
use crate::session::persist::{Keeper, Stored};
use crate::session::settings::Settings;
use crate::session::state::{MAX_WAITING, State};
use crate::store::DynStore;
use crate::sys::random;
use crate::{
    Agent, ApprovalRequest, Decision, Error, ErrorKind, Event, MemoryStore, Session,
    SessionBuilder, Store,
};

/// Sets up an MCP server. It ends with [`stdio`](Self::stdio), [`serve`](Self::serve) or
/// [`http`](Self::http).
///
/// A server sees calls and never the conversation, so its defaults differ from a [`Session`]'s: it
/// assumes that the model has read external data, has no step limit and no hand-off, and asks
/// again about a call that was declined.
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
#[derive(Clone)]
#[must_use]
pub struct Server {
    pub(super) name_and_version: Option<(String, String)>,
    pub(super) instructions: Option<String>,
    pub(super) settings: Settings,
    pub(super) waiting: Arc<WaitingRoom>,
    pub(super) store: Option<Arc<dyn DynStore>>,
    /// Stands in for a missing `store` over HTTP.
    memory: MemoryStore,
}

impl Default for Server {
    fn default() -> Self {
        let settings = Settings {
            assume_external_data: true,
            max_steps: None,
            hand_off: false,
            remember_declines: false,
            // A client need not come back, and its request holds a place until it expires.
            approval_ttl: Duration::from_secs(10 * 60),
            ..Settings::default()
        };
        Self {
            name_and_version: None,
            instructions: None,
            settings,
            waiting: Arc::new(WaitingRoom::new(1024)),
            store: None,
            memory: MemoryStore::new(),
        }
    }
}

impl Server {
    /// A server with the defaults. Its clones share its callers' sessions.
    pub fn new() -> Self {
        Self::default()
    }

    /// What clients show as the server. The default is the agent's name and this library's version.
    pub fn name(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.name_and_version = Some((name.into(), version.into()));
        self
    }

    /// Text that clients add to the model's prompt. If a tool returns external data,
    /// [`EXTERNAL_DATA_NOTICE`](crate::EXTERNAL_DATA_NOTICE) follows it.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.instructions = Some(text.into());
        self
    }

    /// Keeps each HTTP caller's session in `store`, so that a 2026-07-28 approval survives a restart
    /// and works once across replicas. The default is this process's memory. A stdio session ends
    /// with its connection, and is never stored.
    pub fn store(mut self, store: impl Store) -> Self {
        self.store = Some(Arc::new(store));
        self
    }

    /// Asks your own human, as [`SessionBuilder::approver`] does. The client is then never asked,
    /// and nothing that it sends approves a call. [`Decision::defer`] counts as `unavailable`.
    pub fn approver<F, Fut>(mut self, approver: F) -> Self
    where
        F: FnOnce(ApprovalRequest) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Decision> + Send + 'static,
    {
        self.settings.set_approver(approver);
        self
    }

    /// Gets an [`Event`] for every decision, start and end. Over stdio it must not print to stdout.
    pub fn observer(mut self, observer: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.settings.observer = Some(Arc::new(observer));
        self
    }

    /// Puts arguments, previews and outputs in the observer's events too.
    pub fn observe_values(mut self) -> Self {
        self.settings.observe_values = true;
        self
    }

    /// Counts a caller as exposed to external data only once one of this server's tools has
    /// returned some. That is safe only if you know that the model reads nothing else.
    pub fn assume_no_external_data(mut self) -> Self {
        self.settings.assume_external_data = false;
        self
    }

    /// How many calls a caller may make, until you call [`user_message`](Session::user_message) on
    /// their [`session`](Self::session). Over stdio it is the limit for the whole connection.
    pub fn max_steps(mut self, calls: usize) -> Self {
        self.settings.max_steps = Some(calls);
        self
    }

    /// Shuts a tool to a caller who sends it a forbidden field twice, until you
    /// [`reopen`](Session::reopen) it in their [`session`](Self::session). Over stdio it stays shut
    /// for the connection.
    pub fn hand_off(mut self) -> Self {
        self.settings.hand_off = true;
        self
    }

    /// Longer arguments are refused. The default is 1 MiB.
    pub fn max_input_bytes(mut self, bytes: usize) -> Self {
        self.settings.max_input_bytes = bytes;
        self
    }

    /// A longer output is cut, and a mark says so. The default is 1 MiB.
    pub fn max_output_bytes(mut self, bytes: usize) -> Self {
        self.settings.max_output_bytes = bytes;
        self
    }

    /// A call that returns more bytes of [`Media`](crate::Media) fails. The default is 8 MiB.
    pub fn max_media_bytes(mut self, bytes: usize) -> Self {
        self.settings.max_media_bytes = bytes;
        self
    }

    /// Forgives arguments that have lost their types, as [`SessionBuilder::lenient`] does.
    pub fn lenient(mut self) -> Self {
        self.settings.lenient = true;
        self
    }

    /// The time for a tool that declares no `timeout`. The default is 60 seconds. A tool that
    /// blocks its thread for longer cannot be stopped, but its call is answered.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.settings.timeout = limit;
        self
    }

    /// How long a request can be approved. The default is ten minutes.
    ///
    /// When all of a caller's 16 requests wait for the client, a new one displaces the oldest once
    /// that has waited for a twentieth of this time.
    pub fn approval_ttl(mut self, limit: Duration) -> Self {
        self.settings.approval_ttl = limit;
        self
    }

    /// How many requests may wait for a human in this process, over all callers. The default is
    /// 1,024. Each caller has at most 16. A request whose client has hung up gives way to a new one.
    pub fn max_waiting(mut self, requests: usize) -> Self {
        self.waiting = Arc::new(WaitingRoom::new(requests));
        self
    }

    /// Serves `agent` to the client on stdin and stdout, until stdin ends.
    ///
    /// # Errors
    ///
    /// If the client does not open with MCP, or cannot be answered when it does.
    pub async fn stdio<A: Agent>(self, agent: A) -> io::Result<()> {
        self.serve(agent, tokio::io::stdin(), tokio::io::stdout()).await
    }

    /// Like [`stdio`](Self::stdio), on any pair of byte streams. The connection is one caller.
    ///
    /// # Errors
    ///
    /// If the client does not open with MCP, or cannot be answered when it does.
    pub async fn serve<A: Agent>(
        mut self,
        agent: A,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> io::Result<()> {
        self.store = None;
        let (caller, client) = (format!("stdio-{:032x}", random()), Presence::default());
        let session = self.builder(agent, client.clone()).build();
        let transport = Pipe::new(input, output, self.max_message_bytes());
        let served = Arc::new(Served { caller, session, client });
        let handler =
            Handler { shared: Arc::new(Shared::new::<A>(self)), only_caller: Some(served) };
        match rmcp::serve_server(handler, transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            // A client may leave after `server/discover`, or before saying anything.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    /// A Streamable HTTP service. `login` runs for every request and builds the agent from its
    /// credentials. If it returns a status, that is the response and nothing runs.
    ///
    /// ```
    /// use guarded_tools::{agent, capability, mcp, tool};
    /// use http::{StatusCode, request::Parts};
    ///
    /// #[capability(permissions = "none")]
    /// struct User(String);
    ///
    /// #[tool(permissions = "none", irreversible = false, external_data = false)]
    /// fn whoami(#[context] user: &User) -> String {
    ///     user.0.clone()
    /// }
    ///
    /// #[agent(permissions = "none", tools(whoami))]
    /// struct Support(User);
    ///
    /// # async fn user_of(_: &http::HeaderMap) -> Option<String> { None }
    /// let service = mcp::Server::new().http(async |request: Parts| {
    ///     let name = user_of(&request.headers).await.ok_or(StatusCode::UNAUTHORIZED)?;
    ///     Ok(mcp::Caller::new(name.clone(), Support(User(name))))
    /// });
    /// // axum::Router::new().route_service("/mcp", service)
    /// ```
    pub fn http<A, F, Fut>(self, login: F) -> HttpService<A>
    where
        A: Agent,
        F: FnOnce(Parts) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Caller<A>, StatusCode>> + Send + 'static,
    {
        HttpService::new(self, Box::new(move |request| Box::pin(login.clone()(request))))
    }

    /// An HTTP caller's session, in which you can reset steps, reopen a tool, revoke a permit or
    /// see what waits.
    ///
    /// # Errors
    ///
    /// If the caller's id is not [a valid one](Caller::new).
    pub fn session<A: Agent>(&self, caller: Caller<A>) -> Result<Session<A>, Error> {
        self.session_with(caller, Presence::default())
    }

    pub(super) fn session_with<A: Agent>(
        &self,
        caller: Caller<A>,
        client: Presence,
    ) -> Result<Session<A>, Error> {
        if caller.id.is_empty() {
            return Err(Error::new(ErrorKind::InvalidSessionId, "the caller's id is empty"));
        }
        let store = self.store.clone().unwrap_or_else(|| Arc::new(self.memory.clone()));
        let settings = self.settings.clone();
        // A server is never told that a conversation begins, so a session starts at its first use.
        let on_demand = move |state: &mut State| {
            settings.restrict(state);
            // The session lasts for good, and each call reads its whole record. What is left covers
            // all the requests that can expire at once.
            state.ledger.trim(MAX_WAITING);
        };
        let stored = Stored::new(
            store,
            session_id::<A>(&caller.id),
            A::GRANT.name,
            Some(Box::new(on_demand)),
        )?;
        Ok(self.builder(caller.agent, client).kept_by(Keeper::Stored(stored)))
    }

    fn builder<A: Agent>(&self, agent: A, client: Presence) -> SessionBuilder<A> {
        let mut settings = self.settings.clone();
        if let Some(approver) = settings.approver.take() {
            let room = Arc::clone(&self.waiting);
            settings.set_approver(async move |request: ApprovalRequest| {
                let Some(seat) = room.seat().await else { return waiting::full() };
                let stay = room.stay(seat, request.id(), client);
                let decision = match approver(request.clone()) {
                    Run::Now(decision) => decision,
                    Run::Later(decision) => {
                        stay.until(decision).await.unwrap_or_else(waiting::full)
                    }
                };
                // If the approver blocked for so long that the call was answered, it ends here.
                tokio::task::yield_now().await;
                // A deferred request would go to the client, whose answer must not count here.
                if decision.answer.verdict == Verdict::Defer {
                    Decision::unavailable()
                } else {
                    decision
                }
            });
        }
        SessionBuilder::new(agent, settings)
    }

    /// Drops from memory the callers who have left, unless forgetting them would lift a guard.
    pub(super) async fn forget_idle_callers(&self) {
        let Settings { assume_external_data, max_steps, hand_off, approval_ttl, .. } =
            self.settings;
        if assume_external_data && max_steps.is_none() && !hand_off {
            let idle = approval_ttl.saturating_add(Duration::from_secs(60 * 60));
            let _ = self.memory.purge(idle).await;
        }
    }

    /// Leaves room for `\u` escapes, so that the session is what refuses arguments near its limit.
    pub(super) fn max_message_bytes(&self) -> usize {
        self.settings.max_input_bytes.saturating_mul(3).saturating_add(1 << 20)
    }
}

pub(super) fn session_id<A: Agent>(caller: &str) -> String {
    format!("mcp:{}:{caller}", A::GRANT.name)
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("name", &self.name_and_version).finish_non_exhaustive()
    }
}
