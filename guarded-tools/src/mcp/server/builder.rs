//! What a server has beyond a session's settings, and the ways to start it.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use http::StatusCode;
use http::request::Parts;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, AsyncWrite};

use super::callers::{
    Caller, Served, Server, Serving, max_message_bytes, session_builder, session_of,
};
use super::handler::{Handler, Shared};
use super::http::HttpService;
use super::pipe::Pipe;
use super::waiting::{Presence, WaitingRoom};
use crate::session::guard::Origin;
use crate::session::settings::Settings;
use crate::sys::random;
use crate::{Agent, Error, MemoryStore, Session, Store};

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
        let subject = Serving {
            name_and_version: None,
            instructions: None,
            waiting: Arc::new(WaitingRoom::new(1024)),
            store: None,
            memory: MemoryStore::new(),
        };
        Self { subject, settings, origin: Origin::Host }
    }
}

impl Server {
    /// A server with the defaults. Its clones share its callers' sessions.
    pub fn new() -> Self {
        Self::default()
    }

    /// What clients show as the server. The default is the agent's name and this library's version.
    pub fn name(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.subject.name_and_version = Some((name.into(), version.into()));
        self
    }

    /// Text that clients add to the model's prompt. If a tool returns external data,
    /// [`EXTERNAL_DATA_NOTICE`](crate::EXTERNAL_DATA_NOTICE) follows it.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.subject.instructions = Some(text.into());
        self
    }

    /// Keeps each HTTP caller's session in `store`, so that a 2026-07-28 approval survives a
    /// restart and runs once across replicas. A stdio session is never stored.
    ///
    /// A record holds the caller's permits, the waiting requests with their arguments, and the last
    /// 16 decided ones. It is loaded and saved whole, so keep `max_input_bytes` low. If a record is
    /// missing, the caller gets a new session. Purging is therefore safe with the defaults, but it
    /// resets what `assume_no_external_data`, `max_steps` and `hand_off` have recorded.
    ///
    /// Without a store, sessions are in memory. Idle callers are then dropped, unless one of those
    /// three settings is on.
    pub fn store(mut self, store: impl Store) -> Self {
        self.subject.store = Some(Arc::new(store));
        self
    }

    /// Starts each session unexposed, so that it becomes [exposed](crate#exposed) only through this
    /// server's own tools. That is safe only if you know that the model reads nothing else.
    pub fn assume_no_external_data(mut self) -> Self {
        self.settings.assume_external_data = false;
        self
    }

    /// Shuts a tool to a caller who sends it a forbidden field twice, until you
    /// [`reopen`](Session::reopen) it in their [`session`](Self::session). Over stdio it stays shut
    /// for the connection.
    pub fn hand_off(mut self) -> Self {
        self.settings.hand_off = true;
        self
    }

    /// How many requests may wait for a human in this process, over all callers. The default is
    /// 1,024. Each caller has at most 16.
    pub fn max_waiting(mut self, requests: usize) -> Self {
        self.subject.waiting = Arc::new(WaitingRoom::new(requests));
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
        self.subject.store = None;
        let (caller, client) = (format!("stdio-{:032x}", random()), Presence::default());
        let session = session_builder(&self, agent, client.clone()).build();
        let transport = Pipe::new(input, output, max_message_bytes(&self));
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

    /// A Streamable HTTP service. `login` runs for every request, and builds the agent from the
    /// request's credentials. If it returns a status, that is the response and nothing runs.
    ///
    /// A 401 has the header `WWW-Authenticate: Bearer`. For a fuller OAuth challenge, authenticate
    /// in a middleware, and read the user from `request.extensions`.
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

    /// An HTTP caller's session. Use it to [reset limits](Session::reset_limits), reopen a tool,
    /// revoke a permit or list the waiting requests.
    ///
    /// # Errors
    ///
    /// If the caller's id is not [a valid one](Caller::new).
    pub fn session<A: Agent>(&self, caller: Caller<A>) -> Result<Session<A>, Error> {
        session_of(self, caller, Presence::default())
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.subject.name_and_version)
            .finish_non_exhaustive()
    }
}
