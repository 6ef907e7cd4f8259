//! The handshake and the wording of errors, which are the same on every transport.

use std::error::Error as StdError;
use std::fmt::Display;
use std::time::Duration;

use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, RunningService};
use rmcp::service::{RoleClient, ServiceError, serve_client_with_lifecycle};
use rmcp::transport::Transport;

use crate::{Error, ErrorKind, reveal};

pub(super) type Peer = rmcp::Peer<RoleClient>;
pub(super) type Connection = RunningService<RoleClient, ClientConfig>;

/// The largest message that is read from a server.
pub(super) const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// How long a server has for its handshake, and for its whole listing.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
/// How long a server has to take its leave.
pub(super) const GRACE: Duration = Duration::from_secs(2);

/// The two ways in which the protocol's revisions begin.
///
/// The handshake is tried first, since old servers answer the stateless probe with silence.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    Handshake,
    Stateless,
}

/// Why a connection did not open.
pub(super) enum Unopened {
    /// The server answered with a JSON-RPC error, as a stateless one does to a handshake.
    Rejected(String),
    /// The transport failed or was closed.
    Broken(String),
    Failed(String),
}

pub(super) async fn open(
    transport: impl Transport<RoleClient> + 'static,
    opening: Opening,
) -> Result<Connection, Unopened> {
    let identity = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    let config = ClientConfig::new(ClientCapabilities::default(), identity)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let lifecycle = match opening {
        Opening::Handshake => ClientLifecycleMode::Initialize,
        Opening::Stateless => {
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] }
        }
    };
    let opened = serve_client_with_lifecycle(config, transport, lifecycle);
    let Ok(opened) = tokio::time::timeout(PATIENCE, opened).await else {
        let seconds = PATIENCE.as_secs();
        return Err(Unopened::Failed(format!("it gave no answer in {seconds} seconds")));
    };
    opened.map_err(|error| match error {
        ClientInitializeError::JsonRpcError(_) => Unopened::Rejected(causes(&error)),
        ClientInitializeError::ConnectionClosed(_) => Unopened::Broken(causes(&error)),
        ClientInitializeError::TransportError { error, .. } => {
            Unopened::Broken(super::http::causes(&*error.error))
        }
        _ => Unopened::Failed(causes(&error)),
    })
}

impl From<Unopened> for Error {
    fn from(unopened: Unopened) -> Self {
        let (Unopened::Rejected(why) | Unopened::Broken(why) | Unopened::Failed(why)) = unopened;
        unavailable(format_args!("the MCP server did not complete the handshake: {why}"))
    }
}

pub(super) fn is_broken(error: &ServiceError) -> bool {
    matches!(error, ServiceError::TransportClosed | ServiceError::TransportSend(_))
}

pub(super) fn describe(error: &ServiceError) -> String {
    let cause = match error {
        ServiceError::TransportSend(error) => super::http::causes(&*error.error),
        ServiceError::ResponseTooLarge { .. } => {
            format!("it is larger than {} MiB", MAX_MESSAGE_BYTES >> 20)
        }
        _ => causes(error),
    };
    format!("the MCP server gave no usable reply: {cause}")
}

/// The error's text and those of its sources.
pub(super) fn causes(error: &(dyn StdError + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// `message` can quote the server, so it is cut and cannot steer a terminal or forge a log's line.
pub(super) fn unavailable(message: impl Display) -> Error {
    let message: String = message.to_string().chars().take(1000).collect();
    Error::new(ErrorKind::ServerUnavailable, reveal(&message).to_string())
}
