//! Keeps a connection ready. A call is never sent twice, so one that is lost is replaced beforehand.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep, timeout};

use super::connection::{Connection, Opening};
use super::failure::{Failure, unavailable};
use super::http::Endpoint;
use super::listing;
use super::stdio::Launcher;
use super::wire::Expected;
use crate::Error;

/// After this long without a request, an HTTP server may have forgotten the session.
const IDLE: Duration = Duration::from_secs(5);
/// A server that is slow to answer a ping gets the call anyway.
const PING: Duration = Duration::from_secs(5);
const HEADER_MISMATCH: i32 = -32020;

pub(super) enum Origin {
    Child(Box<Launcher>),
    Http(Endpoint),
}

pub(super) struct Server {
    /// A session can be driven by any executor, and timers, sockets and children need this one.
    runtime: Handle,
    is_closed: watch::Sender<bool>,
    state: Arc<Mutex<State>>,
}

struct State {
    origin: Origin,
    opening: Opening,
    connection: Arc<Connection>,
    used: Instant,
    /// Why the last attempt to replace the connection failed.
    unopened: Option<String>,
}

impl Server {
    pub async fn open(mut origin: Origin) -> Result<Self, Error> {
        let (connection, opening) = match origin.open(Opening::Handshake).await? {
            Err(
                first @ (Failure::Answered { .. } | Failure::Refused { status: 400 | 404, .. }),
            ) => (origin.open(Opening::Stateless).await?.map_err(|_| first), Opening::Stateless),
            opened => (opened, Opening::Handshake),
        };
        let connection = Arc::new(connection.map_err(unopened)?);
        let state = State { origin, opening, connection, used: Instant::now(), unopened: None };
        let (runtime, state) = (Handle::current(), Arc::new(Mutex::new(state)));
        Ok(Self { runtime, is_closed: watch::Sender::new(false), state })
    }

    /// A restart goes on if the call that began it is dropped, so that a slow server can come up.
    pub async fn connection(&self) -> Result<Arc<Connection>, Error> {
        let mut state = Arc::clone(&self.state).lock_owned().await;
        let closed = self.closed();
        self.run(async move {
            tokio::select! {
                biased;
                () = closed => Err(unavailable("the MCP client was closed")),
                connection = state.ready() => connection,
            }
        })
        .await?
    }

    /// Ends when the client is closed or dropped.
    pub fn closed(&self) -> impl Future<Output = ()> + use<> {
        let mut is_closed = self.is_closed.subscribe();
        async move { _ = is_closed.wait_for(|is_closed| *is_closed).await }
    }

    /// Ends after `time`, or when the runtime has stopped.
    pub async fn sleep(&self, time: Duration) {
        let mut timer = tokio::task::JoinSet::new();
        timer.spawn_on(async move { sleep(time).await }, &self.runtime);
        timer.join_next().await;
    }

    pub async fn explain(&self, connection: Arc<Connection>, failure: Failure) -> Error {
        let explained = self.run(async move { connection.explain(&failure).await });
        explained.await.unwrap_or_else(|stopped| stopped)
    }

    /// Whatever holds the state gives it up at the signal, so this waits for no ping or handshake.
    pub async fn close(&self) {
        self.is_closed.send_replace(true);
        let state = Arc::clone(&self.state).lock_owned().await;
        let _ = self.run(async move { state.connection.close().await }).await;
    }

    async fn run<T: Send + 'static>(
        &self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Error> {
        let ran = self.runtime.spawn(task).await;
        ran.map_err(|_| unavailable("the runtime of the MCP client has stopped"))
    }
}

impl State {
    async fn ready(&mut self) -> Result<Arc<Connection>, Error> {
        if self.connection.has_ended() || self.is_stale().await {
            self.back_off().await?;
            let opened = self.origin.open(self.opening).await.and_then(|it| it.map_err(unopened));
            self.unopened = opened.as_ref().err().map(ToString::to_string);
            self.connection = Arc::new(opened?);
        }
        self.used = Instant::now();
        Ok(Arc::clone(&self.connection))
    }

    async fn back_off(&mut self) -> Result<(), Error> {
        let Origin::Child(launcher) = &mut self.origin else { return Ok(()) };
        let ended = self.connection.explain(&Failure::Closed).await;
        let has_answered = self.unopened.is_none() && self.connection.has_answered();
        launcher.back_off(has_answered).await.map_err(|left| {
            let why = self.unopened.clone().unwrap_or_else(|| ended.to_string());
            let seconds = left.as_secs() + 1;
            unavailable(format_args!("{why}; it can be started again in {seconds} seconds"))
        })
    }

    /// Whether an HTTP server has lost what the connection relies on.
    async fn is_stale(&self) -> bool {
        let Origin::Http(_) = self.origin else { return false };
        let last = self.connection.last_failure();
        if self.opening == Opening::Stateless {
            // A new connection learns afresh which arguments are also sent as headers.
            return matches!(
                last,
                Some(
                    Failure::Answered { code: HEADER_MISMATCH, .. }
                        | Failure::Refused { status: 400, .. }
                )
            );
        }
        if last.is_none() && self.used.elapsed() <= IDLE {
            return false;
        }
        let Ok(Err(ping)) = timeout(PING, self.connection.ping()).await else { return false };
        is_session_lost(&ping, last.as_ref())
    }
}

/// A ping's failure alone shows little, since servers limit pings or do not know them.
fn is_session_lost(ping: &Failure, last_call: Option<&Failure>) -> bool {
    match (ping, last_call) {
        (Failure::Refused { status: 429, .. } | Failure::Unreachable(_), _) => false,
        (Failure::Refused { is_session_in_doubt: true, .. }, _)
        | (_, Some(Failure::Refused { is_session_in_doubt: true, .. })) => true,
        (Failure::Answered { message, .. }, _) => message.to_lowercase().contains("session"),
        (_, last_call) => last_call.is_some(),
    }
}

impl Origin {
    /// The outer error is that a child cannot be started.
    async fn open(&mut self, opening: Opening) -> Result<Result<Connection, Failure>, Error> {
        Ok(match self {
            Self::Child(launcher) => {
                let (process, pipes) = launcher.start()?;
                Connection::open(pipes, Some(process), opening).await
            }
            Self::Http(endpoint) => {
                let opened = Connection::open(endpoint.transport(), None, opening).await;
                if let (Ok(connection), Opening::Stateless) = (&opened, opening) {
                    // rmcp learns each `x-mcp-header` from a listing. Most calls work without one.
                    let _ = listing::read(connection, Expected::Schemas).await;
                }
                opened
            }
        })
    }
}

fn unopened(failure: Failure) -> Error {
    unavailable(format_args!("the MCP server did not complete the handshake: {failure}"))
}
