//! One call of a server's tool.

use std::fmt;
use std::pin::pin;
use std::time::Duration;

use rmcp::model::CallToolRequestParams;
use serde_json::{Map, Value};

use super::failure::Failure;
use super::output::Output;
use super::server::Server;
use crate::ToolError;
use crate::input::Arg;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// A call that [`Client::call`](super::Client::call) has begun.
#[must_use = "nothing is sent before `send`"]
pub struct Call<'a> {
    server: &'a Server,
    tool: String,
    arguments: Map<String, Value>,
    timeout: Duration,
}

impl<'a> Call<'a> {
    pub(super) fn new(server: &'a Server, tool: &str) -> Self {
        Self { server, tool: tool.to_owned(), arguments: Map::new(), timeout: DEFAULT_TIMEOUT }
    }

    /// Adds an argument under the server's key for it. `None` adds nothing, and `Some(None)` a `null`.
    ///
    /// `value` has any type that a tool's argument can have.
    pub fn arg(mut self, key: &str, value: impl Arg) -> Self {
        if let Some(mut json) = value.given() {
            restore_integers(&mut json);
            self.arguments.insert(key.to_owned(), json);
        }
        self
    }

    /// How long [`send`](Self::send) may take, after which the call is cancelled. The default is
    /// five minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Sends the call, once, and waits for its result. Dropping the future cancels it.
    ///
    /// # Errors
    ///
    /// The server's own errors, an `isError` result or a JSON-RPC error, are visible to the model,
    /// and so is the reason why a call was not sent or was refused. Other causes are for the host.
    pub async fn send(self) -> Result<Output, ToolError> {
        let Self { server, tool, arguments, timeout } = self;
        let mut expired = pin!(server.sleep(timeout));
        let connection = tokio::select! {
            biased;
            connection = server.connection() => connection.map_err(unsent)?,
            () = &mut expired => {
                return Err(unsent(format_args!("the MCP server was not ready in {timeout:?}")));
            }
        };
        let params = CallToolRequestParams::new(tool).with_arguments(arguments);
        let result = tokio::select! {
            biased;
            () = server.closed() => return Err(ToolError::internal("the MCP client was closed")),
            result = connection.call(params) => result,
            () = expired => Err(Failure::Unknown(format!("none came in {timeout:?}"))),
        };
        match result {
            Ok(result) => Output::of(result),
            Err(Failure::Answered { message, .. }) => Err(ToolError::visible(message)),
            Err(failure @ Failure::Unreachable(_)) => {
                Err(unsent(server.explain(connection, failure).await))
            }
            Err(failure @ Failure::Refused { is_session_in_doubt, .. }) => {
                let why = server.explain(connection, failure).await;
                let advice =
                    if is_session_in_doubt { "\nYou can make the call again." } else { "" };
                Err(ToolError::visible(format_args!("Nothing ran: {why}{advice}")))
            }
            Err(failure) => Err(ToolError::internal(server.explain(connection, failure).await)),
        }
    }
}

fn unsent(why: impl fmt::Display) -> ToolError {
    ToolError::visible(format_args!("Nothing was sent: {why}"))
}

/// An `f64` writes the model's `5` as `5.0`, which a server that wants an integer can refuse.
fn restore_integers(value: &mut Value) {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|real| real.fract() == 0.0 && real.abs() <= EXACT);
            if let Some(whole) = whole {
                *number = (whole as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(entries) => entries.values_mut().for_each(restore_integers),
        _ => {}
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("tool", &self.tool).finish_non_exhaustive()
    }
}
