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
/// It is made on a tokio runtime, which must outlive it. Clones share the connection. The server
/// is offered no sampling, elicitation or roots.
///
/// # Authority
///
/// A client can call every tool of its server, and no guard sees a direct [`call`](Self::call). It
/// is not a capability, so only the toolset that holds it can use it. A child runs with the host's
/// own rights.
#[derive(Clone)]
pub struct Client(Arc<Server>);

impl Client {
    /// Starts a server as a child, and speaks to it over its stdin and stdout.
    ///
    /// The child's environment has `PATH`, `HOME` and the variables that `command` names. When the
    /// last clone is dropped the child is killed, on Unix with its whole process group. A child that
    /// has exited is started again for the next call.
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
