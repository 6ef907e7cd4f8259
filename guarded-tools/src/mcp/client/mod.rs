//! The connection through which imported tools reach another party's server.

mod call;
mod child;
mod connection;
mod http;
mod listing;
mod output;

use std::fmt;
use std::sync::Arc;

use tokio::process::Command;

pub use self::call::Call;
use self::child::Local;
use self::http::Remote;
pub use self::listing::{MAX_LISTING_BYTES, list_tools};
pub use self::output::Output;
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

enum Server {
    Local(Box<Local>),
    Remote(Arc<Remote>),
}

impl Client {
    /// Starts a server as a child, and speaks to it over its stdin and stdout.
    ///
    /// The child's environment has `PATH`, `HOME` and the variables that `command` names. When the
    /// last clone is dropped the child is killed, on Unix with its whole process group.
    ///
    /// # Errors
    ///
    /// [`ServerUnavailable`](crate::ErrorKind::ServerUnavailable), if the child cannot be started,
    /// ends, or does not complete the handshake in 30 seconds.
    pub async fn spawn(command: impl Into<Command>) -> Result<Self, Error> {
        let local = Local::start(command.into()).await?;
        Ok(Self(Arc::new(Server::Local(Box::new(local)))))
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
        let endpoint = http::Endpoint::new(url, headers)?;
        Ok(Self(Arc::new(Server::Remote(Arc::new(Remote::connect(endpoint).await?)))))
    }

    /// Begins a call of the server's tool of this name.
    pub fn call(&self, tool: &str) -> Call<'_> {
        Call::new(&self.0, tool)
    }

    /// Ends the connection for every clone. A child gets two seconds to exit before it is killed.
    pub async fn close(&self) {
        match &*self.0 {
            Server::Local(local) => local.close().await,
            Server::Remote(remote) => remote.close().await,
        }
    }
}

impl Server {
    /// The way to send a request, or why none can be sent.
    async fn peer(&self) -> Result<connection::Peer, Error> {
        match self {
            Self::Local(local) => local.peer().await,
            Self::Remote(remote) => remote.peer().await,
        }
    }

    /// Takes note of a request that got no reply, and words its error for the host.
    async fn failed(&self, error: &rmcp::ServiceError) -> Error {
        let cause = connection::describe(error);
        match self {
            Self::Local(local) if connection::is_broken(error) => local.ended().await,
            Self::Local(_) => connection::unavailable(cause),
            Self::Remote(remote) => {
                remote.doubt().await;
                connection::unavailable(cause)
            }
        }
    }
}

/// Shows neither the command nor the URL, which can hold a token.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
