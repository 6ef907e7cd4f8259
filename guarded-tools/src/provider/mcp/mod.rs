//! The Model Context Protocol's tools, in shapes that every revision takes.

mod reply;
mod request;
mod stream;

#[cfg(feature = "mcp")]
pub(crate) use self::request::outcome;
use super::common::api::Api;
use super::common::meter::Meter;
use super::common::room::Room;

pub(super) const API: Api = Api {
    response: "an MCP `tools/call` request",
    event: "an MCP `tools/call` request",
    definitions: request::definitions,
    results: |results, _| results.iter().map(request::result).collect(),
    room: Room::MCP,
    layout: None,
    meter: Meter { at: &[], input: &[], output: &[], cached: &[] },
    read: reply::read,
    events: || Box::new(stream::Single::default()),
    response_signs: &[],
    event_signs: &[],
};
