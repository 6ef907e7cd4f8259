//! Why a request has no result, and whether the server can have acted on it.

use std::error::Error as StdError;
use std::fmt::{self, Display};

use rmcp::model::ErrorData;
use rmcp::service::ServiceError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

use crate::{Error, ErrorKind, reveal};

/// The code of the error that stands in for a reply that cannot be read.
pub(super) const UNREADABLE: i32 = i32::MIN;

#[derive(Clone, Debug)]
pub enum Failure {
    /// No connection was made, so nothing was sent.
    Unreachable(String),
    /// The HTTP status says that the request did not run.
    Refused { status: u16, is_session_in_doubt: bool, why: String },
    /// The server's own JSON-RPC error.
    Answered { code: i32, message: String },
    /// The connection ended first. The request may have run.
    Closed,
    /// The request may have run.
    Unknown(String),
}

impl From<ErrorData> for Failure {
    fn from(error: ErrorData) -> Self {
        match error.code.0 {
            UNREADABLE => Self::Unknown(error.message.into()),
            code => Self::Answered { code, message: error.message.into() },
        }
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::McpError(error) => error.into(),
            ServiceError::TransportSend(error) => error.into(),
            ServiceError::TransportClosed => Self::Closed,
            _ => Self::Unknown(causes(&error)),
        }
    }
}

impl From<DynamicTransportError> for Failure {
    fn from(DynamicTransportError { error, .. }: DynamicTransportError) -> Self {
        let own = match error.downcast_ref::<StreamableHttpError<Self>>() {
            Some(StreamableHttpError::Client(failure)) => Some(failure),
            _ => error.downcast_ref(),
        };
        own.cloned().unwrap_or_else(|| Self::Unknown(causes(&*error)))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable(why) | Self::Refused { why, .. } | Self::Unknown(why) => why.fmt(f),
            Self::Answered { code, message } => write!(f, "error {code}: {message}"),
            Self::Closed => f.write_str("the connection has ended"),
        }
    }
}

impl StdError for Failure {}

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
