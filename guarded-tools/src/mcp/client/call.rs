//! One call of a server's tool.

use std::fmt;

use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use serde_json::{Map, Value};

use super::{Output, Server};
use crate::ToolError;
use crate::input::Arg;

/// A call that [`Client::call`](super::Client::call) has begun.
#[must_use = "nothing is sent before `send`"]
pub struct Call<'a> {
    server: &'a Server,
    tool: String,
    arguments: Map<String, Value>,
}

impl<'a> Call<'a> {
    pub(super) fn new(server: &'a Server, tool: &str) -> Self {
        Self { server, tool: tool.to_owned(), arguments: Map::new() }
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

    /// Sends the call, once, and waits for its result. Dropping the future cancels it.
    ///
    /// # Errors
    ///
    /// The server's own errors, an `isError` result or a JSON-RPC error, are visible to the model,
    /// and so is the reason why a call could not be sent. Other causes are for the host.
    pub async fn send(self) -> Result<Output, ToolError> {
        let peer = self.server.peer().await;
        let peer =
            peer.map_err(|why| ToolError::visible(format_args!("Nothing was sent: {why}")))?;
        let params = CallToolRequestParams::new(self.tool).with_arguments(self.arguments);
        match peer.call_tool_once(params).await {
            Ok(CallToolResponse::Complete(result)) => Output::of(result),
            Ok(_) => Err(ToolError::internal(
                "the MCP server asked for more input or began a task, and the client offers neither",
            )),
            Err(ServiceError::McpError(error)) => Err(ToolError::visible(error.message)),
            Err(error) => Err(ToolError::internal(self.server.failed(&error).await)),
        }
    }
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
