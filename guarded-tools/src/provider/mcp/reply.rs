//! Reads a `tools/call` request, which stands in for a response.

use serde::Deserialize;

use crate::provider::common::reading::arguments_text;
use crate::provider::common::wire::{self, Raw, Response};
use crate::{Error, Reply, ToolCall};

/// A server cannot see what its client's model has read, so every call counts as exposed.
const SOURCE: &str = "mcp_client";

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    id: Raw<'a>,
    method: String,
    #[serde(borrow)]
    params: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Params<'a> {
    name: String,
    #[serde(borrow)]
    arguments: Option<Raw<'a>>,
}

pub(super) fn read(response: Response) -> Result<Reply, Error> {
    let Request { id, method, params } = wire::object(response.body, "the request")?;
    if method != "tools/call" {
        return Err(wire::malformed("it has another method"));
    }
    let params = params.ok_or_else(|| wire::malformed("it has no `params`"))?;
    let Params { name, arguments } = wire::object(params, "the params")?;
    let id = wire::string(id).unwrap_or_else(|| id.get().to_owned());
    let call = ToolCall::new(id, name, arguments_text(arguments)).after_reading(SOURCE);
    Ok(Reply { calls: vec![call], ..Reply::EMPTY })
}
