//! The connection through which imported tools reach another party's server.

mod call;
mod connection;
mod defaults;
mod failure;
mod http;
mod limits;
mod listing;
mod output;
mod server;
mod stdio;
mod structured;
mod wire;

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use tokio::process::Command;

pub use self::call::Call;
pub use self::defaults::server_defaults;
use self::http::Endpoint;
pub use self::listing::MAX_LISTING_BYTES;
pub use self::output::Output;
use self::server::{Origin, Server};
use self::stdio::Launcher;
use self::wire::Expected;
use crate::Error;

/// A connection to an MCP server, for the module that `cargo guarded-tools import` writes.
///
/// ```no_run
/// # async fn start() -> Result<(), guarded_tools::Error> {
/// let mut command = std::process::Command::new("mcp-server-git");
/// command.env("GIT_AUTHOR_NAME", "Assistant");
/// let client = guarded_tools::mcp::Client::spawn(command).await?;
/// # Ok(()) }
/// ```
///
/// Create it on a tokio runtime that outlives it. Clones share the connection. It speaks the
/// handshake revisions, and 2026-07-28 to a server that refuses those. It offers the server no
/// sampling, elicitation or roots.
///
/// # Authority
///
/// A client can call every tool of its server, and no session checks a direct [`call`](Self::call).
/// It is not a capability, so only the toolset that holds it can use it. A child process runs with
/// the host's own rights.
///
/// # Results
///
/// Text blocks are joined. Images, sounds and binary resources become [`Media`](crate::Media). Any
/// other block is given as JSON, or as a note if it is of an unknown type and over 4 KiB, or is not
/// valid base64. A structured result follows as JSON, unless it only repeats the blocks.
///
/// # Failures
///
/// A call is never sent twice.
///
/// | If the server | Then |
/// |---|---|
/// | returns `isError` or a JSON-RPC error | The call fails, and the model gets the error's text and `data` as external data |
/// | cannot be reached, or refuses with a status such as 400, 401, 403, 404 or 429 | The call fails, and the model is told that nothing ran, and why |
/// | hangs | The call is cancelled at the session's time limit or the client's |
/// | writes other lines to stdout, such as logs | They are skipped |
/// | writes `NaN` or `Infinity` | The value is read as a string |
/// | writes half a surrogate pair, or invalid UTF-8 | It is read as U+FFFD |
/// | sends other broken JSON, over 16 MiB or 500,000 JSON values, another HTTP error, or a request for more input | The call fails, and [`Outcome::error`](crate::Outcome::error) has the cause |
/// | exits | A running call fails in the same way. The next call starts a new child, without the old one's state |
/// | keeps exiting before it answers a call | The pause between starts doubles from 0.5 to 30 seconds. If over a second of the pause is left, a call fails without being sent |
/// | forgets its HTTP session | After five idle seconds or a failure, a ping detects that, and the next call gets a new session |
#[derive(Clone)]
pub struct Client(Arc<Server>);

impl Client {
    /// Starts a server as a child process, and talks to it over its stdin and stdout.
    ///
    /// The child's environment has only `PATH`, `HOME` and the variables that `command` sets. It
    /// shares the host's stderr. Dropping the last clone kills the child, on Unix with its whole
    /// process group. If the host is killed first, the child only sees its stdin close.
    ///
    /// # Errors
    ///
    /// [`ServerUnavailable`](crate::ErrorKind::ServerUnavailable), if the child cannot be started,
    /// ends, or does not complete the handshake in 30 seconds.
    pub async fn spawn(command: impl Into<Command>) -> Result<Self, Error> {
        Self::open(Origin::Child(Box::new(Launcher::new(command.into())))).await
    }

    /// Connects to a server over Streamable HTTP. Redirects are not followed.
    ///
    /// TLS trusts the system's roots, and uses the rustls provider that you have installed, or else
    /// `ring`. Under 2026-07-28, the client reads the server's listing, so that it can also send
    /// arguments marked `x-mcp-header` as headers.
    ///
    /// # Errors
    ///
    /// [`ServerUnavailable`](crate::ErrorKind::ServerUnavailable), if the server cannot be reached,
    /// refuses, or does not complete the handshake in 30 seconds.
    pub async fn connect(url: &str) -> Result<Self, Error> {
        Self::connect_with_headers(url, [("", ""); 0]).await
    }

    /// As [`connect`](Self::connect), with headers for each request, such as
    /// `[("Authorization", format!("Bearer {token}"))]`.
    pub async fn connect_with_headers(
        url: &str,
        headers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self, Error> {
        let endpoint = Endpoint::new(url, headers)?;
        Self::open(Origin::Http(endpoint)).await
    }

    async fn open(origin: Origin) -> Result<Self, Error> {
        Ok(Self(Arc::new(Server::open(origin).await?)))
    }

    /// Begins a call of the server's tool of this name.
    pub fn call(&self, tool: &str) -> Call<'_> {
        Call::new(&self.0, tool)
    }

    /// Ends the connection and its calls, for every clone. A child that has not exited two seconds
    /// later gets SIGTERM, and after two more it is killed.
    pub async fn close(&self) {
        self.0.close().await;
    }
}

/// The entries of every page of `tools/list`, for `cargo guarded-tools import`.
pub async fn list_tools(client: &Client) -> Result<Vec<Value>, Error> {
    listing::read(&*client.0.connection().await?, Expected::Nothing).await
}

/// Shows neither the command nor the URL, which can hold a token.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
