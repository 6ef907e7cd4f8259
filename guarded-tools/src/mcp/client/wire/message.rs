//! A server's message, and the form in which rmcp gets it.

use rmcp::model::{CallToolResult, ClientRequest, GetExtensions};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::mcp::client::failure::{Failure, UNREADABLE};

const INTERNAL_ERROR: i32 = -32603;

/// No notification is among these, since the client acts on none.
pub enum Message {
    /// The client offers nothing but `ping`, so a request's parameters are of no use.
    Request {
        id: Value,
        method: String,
    },
    Result {
        id: Value,
        json: String,
    },
    Error {
        id: Value,
        code: i32,
        message: String,
    },
}

/// What rmcp needs to see of a request's result.
#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    Nothing,
    /// The tools' schemas, from which it learns the arguments that are also sent as headers.
    Schemas,
    Everything,
}

impl Expected {
    pub fn of(request: &ClientRequest) -> Self {
        match request {
            ClientRequest::InitializeRequest(_) | ClientRequest::DiscoverRequest(_) => {
                Self::Everything
            }
            _ => request.extensions().get().copied().unwrap_or(Self::Nothing),
        }
    }
}

#[derive(Deserialize)]
struct Envelope<'a> {
    jsonrpc: Option<String>,
    #[serde(default)]
    id: Value,
    method: Option<String>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Value>,
}

impl Message {
    pub(super) fn read(text: &str) -> serde_json::Result<Option<Self>> {
        let Envelope { jsonrpc, id, method, result, error } = serde_json::from_str(text)?;
        Ok(match (method, error) {
            _ if jsonrpc.is_none() => None,
            // A server that logs what it gets repeats our own requests.
            (Some(method), _) if method == "initialize" || method.starts_with("tools/") => None,
            (Some(method), _) => (!id.is_null()).then_some(Self::Request { id, method }),
            (None, Some(error)) => Some(Self::error(id, &error)),
            (None, None) => {
                Some(Self::Result { id, json: result.map_or("null", RawValue::get).to_owned() })
            }
        })
    }

    /// `data` often names the field at fault, so it follows the message.
    fn error(id: Value, error: &Value) -> Self {
        let code = error["code"].as_i64().and_then(|code| code.try_into().ok());
        let message = match (error["message"].as_str().or(error.as_str()), &error["data"]) {
            (None, _) => error.to_string(),
            (Some(message), Value::Null) => message.to_owned(),
            (Some(message), Value::String(data)) if data.is_empty() => message.to_owned(),
            (Some(message), data) => format!("{message}\n{data}"),
        };
        Self::Error { id, code: code.unwrap_or(INTERNAL_ERROR), message }
    }

    /// Turns a reply into an error that ends its call, and gives the cause.
    pub fn unreadable(self, message: String) -> Self {
        match self {
            Self::Request { .. } => self,
            Self::Result { id, .. } | Self::Error { id, .. } => {
                Self::Error { id, code: UNREADABLE, message }
            }
        }
    }

    /// The id of the request that this answers, if it is a reply.
    pub fn answers(&self) -> Option<&Value> {
        match self {
            Self::Request { .. } => None,
            Self::Result { id, .. } | Self::Error { id, .. } => Some(id),
        }
    }

    /// For a reply that can only be to one request, whichever id it has.
    pub fn addressed_to(mut self, request: &Value) -> Self {
        if let Self::Result { id, .. } | Self::Error { id, .. } = &mut self {
            id.clone_from(request);
        }
        self
    }

    pub fn for_rmcp(self, expected: Expected) -> Value {
        let (id, key, value) = match self {
            Self::Request { id, method } => (id, "method", method.into()),
            Self::Error { id, code, message } => {
                (id, "error", json!({ "code": code, "message": message }))
            }
            Self::Result { id, json } => (id, "result", shown(json, expected)),
        };
        Value::from_iter([("jsonrpc", "2.0".into()), ("id", id), (key, value)])
    }
}

fn shown(json: String, expected: Expected) -> Value {
    let parsed = || json.parse::<Value>().unwrap_or_default();
    match expected {
        Expected::Everything => parsed(),
        // One odd entry would make rmcp pass over the whole page.
        Expected::Schemas => {
            let page = parsed();
            let tools = page["tools"].as_array().into_iter().flatten();
            let tools: Vec<_> = tools
                .filter(|tool| tool["name"].is_string() && tool["inputSchema"].is_object())
                .map(|tool| json!({ "name": tool["name"], "inputSchema": tool["inputSchema"] }))
                .collect();
            json!({ "tools": tools, "nextCursor": page["nextCursor"].as_str() })
        }
        // rmcp cancels an abandoned call only in the method that returns a tool's result.
        Expected::Nothing => {
            Value::from_iter([("content", json!([])), ("structuredContent", json.into())])
        }
    }
}

/// The result that [`Expected::Nothing`] has passed through rmcp.
pub fn unpack(packed: CallToolResult) -> Result<Value, Failure> {
    let json = packed.structured_content.as_ref().and_then(Value::as_str).unwrap_or_default();
    json.parse().map_err(|error| Failure::Unknown(format!("it is not valid JSON: {error}")))
}
