//! The Model Context Protocol's tools, in shapes that every revision takes.

mod reply;
mod request;
mod stream;

#[cfg(feature = "mcp")]
pub(crate) use self::request::result;
use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "an MCP `tools/call` request",
    event: "an MCP `tools/call` request",
    definitions: request::definitions,
    results: |outcomes| outcomes.iter().map(request::result).collect(),
    read: reply::read,
    events: || Box::new(stream::Single::default()),
    response_signs: &[],
    event_signs: &[],
};
