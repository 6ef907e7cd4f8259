//! What an HTTP error says about the request that met it.

use std::error::Error as _;
use std::fmt::Write;

use reqwest::StatusCode;
use serde_json::Value;

use crate::mcp::client::failure::{Failure, UNREADABLE, causes};
use crate::mcp::client::wire::Message;

/// The statuses that are given before a request runs. A 408, a 409 or any 5xx can come after.
const REFUSALS: &[u16] = &[
    301, 307, 308, 400, 401, 402, 403, 404, 405, 406, 407, 410, 411, 413, 414, 415, 421, 422, 426,
    428, 429, 431,
];
/// The protocol prescribes 404 for a forgotten session, and many servers send 400.
const FORGOTTEN: &[u16] = &[400, 404, 410];
/// "Method not found" and "invalid params" come from a server that has read the request.
const UNDERSTOOD: &[i32] = &[-32601, -32602];

pub struct Status {
    pub code: StatusCode,
    pub retry_after: Option<u32>,
    pub has_session: bool,
}

impl Status {
    /// Whether `body` is the server's own error for the request, which says more than the status.
    pub fn is_answered_by(&self, body: &Message, request: &Value) -> bool {
        let Message::Error { id, code, .. } = body else { return false };
        id == request
            && match self.code.as_u16() {
                401 | 403 | 429 => false,
                404 => !self.has_session || UNDERSTOOD.contains(code),
                _ => true,
            }
    }

    pub fn failure(&self, body: Option<Message>) -> Failure {
        let status = self.code.as_u16();
        let mut why = format!("HTTP {}", self.code);
        let mut is_session_in_doubt = self.has_session && FORGOTTEN.contains(&status);
        match body {
            // These bodies can repeat the token.
            _ if matches!(status, 401 | 403) => {
                why += ": the server wants a valid token in a header";
            }
            Some(Message::Error { code, message, .. }) if code != UNREADABLE => {
                is_session_in_doubt &= !UNDERSTOOD.contains(&code);
                let _ = write!(why, ": {message}");
            }
            _ => {}
        }
        if let Some(seconds) = self.retry_after {
            let _ = write!(why, "; try again in {seconds} seconds");
        }
        match REFUSALS.contains(&status) {
            true => Failure::Refused { status, is_session_in_doubt, why },
            false => Failure::Unknown(why),
        }
    }
}

/// reqwest's own text is the URL, which can hold a token.
pub fn broken(error: reqwest::Error) -> Failure {
    let why = error.source().map_or_else(|| "the request failed".to_owned(), causes);
    if error.is_connect() { Failure::Unreachable(why) } else { Failure::Unknown(why) }
}
