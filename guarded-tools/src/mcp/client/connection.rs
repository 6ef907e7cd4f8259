//! One run of a child, or one HTTP session: its handshake and its requests.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, ClientRequest,
    Implementation, ListToolsRequest, PaginatedRequestParams, PingRequest, ProtocolVersion,
    ServerResult,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, RunningService};
use rmcp::service::{RoleClient, serve_client_with_lifecycle};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::failure::{Failure, causes, unavailable};
use super::limits::{GRACE, PATIENCE};
use super::stdio::Process;
use super::wire::{Expected, unpack};
use crate::Error;

type Service = RunningService<RoleClient, ClientConfig>;

/// The two ways in which the protocol's revisions begin.
///
/// The handshake is tried first, since old servers answer the stateless probe with silence.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    Handshake,
    Stateless,
}

/// Each call holds its connection, so one that is replaced lasts until its calls have ended.
pub(super) struct Connection {
    peer: rmcp::Peer<RoleClient>,
    service: Mutex<Option<Service>>,
    process: Option<Process>,
    has_answered: AtomicBool,
    /// Why the last request had no result.
    last_failure: Mutex<Option<Failure>>,
}

impl Connection {
    pub async fn open(
        transport: impl Transport<RoleClient> + 'static,
        process: Option<Process>,
        opening: Opening,
    ) -> Result<Self, Failure> {
        match (handshake(transport, opening).await, process) {
            (Ok(service), process) => Ok(Self {
                peer: service.peer().clone(),
                service: Mutex::new(Some(service)),
                process,
                has_answered: AtomicBool::new(false),
                last_failure: Mutex::new(None),
            }),
            (Err(Failure::Closed), Some(process)) => {
                Err(Failure::Unknown(format!("it {}", process.end().await)))
            }
            (Err(failure), _) => Err(failure),
        }
    }

    /// Dropping the future cancels the call.
    pub async fn call(&self, params: CallToolRequestParams) -> Result<Value, Failure> {
        let result = match self.peer.call_tool_once(params).await {
            Ok(CallToolResponse::Complete(packed)) => unpack(packed),
            Ok(_) => Err(Failure::Unknown("it is not a tool's result".to_owned())),
            Err(error) => Err(error.into()),
        };
        let is_answered = matches!(result, Ok(_) | Err(Failure::Answered { .. }));
        self.has_answered.fetch_or(is_answered, Ordering::Relaxed);
        *lock(&self.last_failure) = result.as_ref().err().cloned();
        result
    }

    pub async fn list(&self, cursor: Option<String>, shown: Expected) -> Result<Value, Failure> {
        let params = PaginatedRequestParams::default().with_cursor(cursor);
        let mut request = ListToolsRequest::with_param(params);
        request.extensions.insert(shown);
        match self.peer.send_request(ClientRequest::ListToolsRequest(request)).await? {
            ServerResult::CallToolResult(packed) => unpack(packed),
            page => Ok(json!(page)),
        }
    }

    pub async fn ping(&self) -> Result<(), Failure> {
        self.peer.send_request(ClientRequest::PingRequest(PingRequest::default())).await?;
        Ok(())
    }

    pub fn has_ended(&self) -> bool {
        let has_exited = |process: &Process| {
            process.status().is_some() || matches!(self.last_failure(), Some(Failure::Closed))
        };
        self.peer.is_transport_closed() || self.process.as_ref().is_some_and(has_exited)
    }

    pub fn has_answered(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    pub fn last_failure(&self) -> Option<Failure> {
        lock(&self.last_failure).clone()
    }

    /// Words a failure for the host. What is left of a child whose pipes have closed is killed.
    pub async fn explain(&self, failure: &Failure) -> Error {
        match (failure, &self.process) {
            (Failure::Closed, Some(process)) => {
                unavailable(format_args!("the MCP server {}", process.end().await))
            }
            (Failure::Unreachable(why), _) => {
                unavailable(format_args!("the MCP server cannot be reached: {why}"))
            }
            (Failure::Refused { .. } | Failure::Answered { .. }, _) => {
                unavailable(format_args!("the MCP server refused the request: {failure}"))
            }
            _ => unavailable(format_args!("the MCP server gave no usable reply: {failure}")),
        }
    }

    /// Closing the service ends the HTTP session, or closes the child's stdin.
    pub async fn close(&self) {
        let service = lock(&self.service).take();
        if let Some(mut service) = service {
            let _ = service.close_with_timeout(GRACE).await;
        }
        if let Some(process) = &self.process {
            process.close().await;
        }
    }
}

async fn handshake(
    transport: impl Transport<RoleClient> + 'static,
    opening: Opening,
) -> Result<Service, Failure> {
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
    let Ok(opened) = timeout(PATIENCE, opened).await else {
        let seconds = PATIENCE.as_secs();
        return Err(Failure::Unknown(format!("it gave no answer in {seconds} seconds")));
    };
    opened.map_err(|error| match error {
        ClientInitializeError::JsonRpcError(error) => error.into(),
        ClientInitializeError::ConnectionClosed(_) => Failure::Closed,
        ClientInitializeError::TransportError { error, .. } => error.into(),
        _ => Failure::Unknown(causes(&error)),
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
