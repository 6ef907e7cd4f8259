//! One API's functions, and the steps around them that are the same for all.

use serde_json::Value;

use super::events::Events;
use super::layout::Layout;
use super::meter::{Counts, Meter};
use super::result::ToolResult;
use super::room::Room;
use super::signs::{Sign, Signs};
use super::size;
use super::spoken::Spoken;
use super::wire::{self, Response};
use crate::text::RevealedLines;
use crate::{Error, ErrorKind, Reply, ToolInfo};

pub(crate) struct Api {
    /// What an error calls a response.
    pub response: &'static str,
    /// What an error calls an event.
    pub event: &'static str,
    /// The flag asks for strict mode, where the API has it on a tool.
    pub definitions: fn(&[ToolInfo], bool) -> Value,
    /// Gets at least one result.
    pub results: fn(&[ToolResult], &mut Room) -> Vec<Value>,
    pub room: Room,
    /// `None` for MCP, which has no history.
    pub layout: Option<&'static Layout>,
    pub meter: Meter,
    pub read: fn(Response) -> Result<Reply, Error>,
    pub events: fn() -> Box<dyn Events>,
    /// The traces of the provider's own tools that `read` does not judge.
    pub response_signs: Signs,
    pub event_signs: Signs,
}

/// What a stream's events showed beside the response that they add up to.
#[derive(Clone, Copy)]
pub(crate) struct Streamed {
    pub hash: u64,
    pub has_signs: bool,
}

impl Api {
    pub fn parse(&self, text: &str, stream: Option<Streamed>) -> Result<Reply, Error> {
        size::check_bytes(text.len())?;
        let read = |body| {
            let response = Response { body, stream: stream.map(|stream| stream.hash) };
            let mut reply = wire::unless_error(body, || (self.read)(response))?;
            reply.external |= stream.is_some_and(|stream| stream.has_signs)
                || Sign::Within(self.response_signs).is_in(body);
            let mut counts = Counts::default();
            self.meter.read(body, &mut counts);
            Ok(Reply { usage: counts.usage(), ..reply })
        };
        let mut reply = wire::json(text, "it is an event stream, which `Provider::stream` reads")
            .and_then(read)
            .map_err(|error| expecting(self.response, error))?;
        if reply.external {
            reply.calls =
                reply.calls.into_iter().map(|call| call.after_reading(Reply::SOURCE)).collect();
        }
        let raw_text = Spoken::of(&reply.text);
        Ok(Reply { text: RevealedLines(&raw_text).to_string(), raw_text, ..reply })
    }

    #[cfg(feature = "http")]
    pub fn failure(&self, status: u16, body: &str) -> Error {
        use ErrorKind::{MalformedReply, ModelUnavailable, ProviderError};
        let (kind, said) = match self.parse(body, None) {
            Err(error) if error.kind() != MalformedReply => (error.kind(), error.to_string()),
            _ if body.trim().is_empty() => (ProviderError, "it gave no reason".to_owned()),
            _ => (super::failure::kind(&[], body), wire::excerpt(body.trim())),
        };
        let is_gateways = kind == ProviderError && matches!(status, 408 | 502 | 504);
        let kind = if is_gateways { ModelUnavailable } else { kind };
        Error::new(super::failure::of_status(status).unwrap_or(kind), said)
    }
}

/// Makes the error for malformed input say what was expected.
pub(crate) fn expecting(what: &str, error: Error) -> Error {
    match error.kind() {
        ErrorKind::MalformedReply => wire::malformed(format_args!("this is not {what}: {error}")),
        _ => error,
    }
}
