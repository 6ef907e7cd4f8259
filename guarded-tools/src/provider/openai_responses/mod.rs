//! OpenAI's Responses API.

mod reply;
mod request;
mod stream;

use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "a response of OpenAI's Responses API",
    event: "an event of OpenAI's Responses API",
    definitions: request::definitions,
    results: |outcomes| outcomes.iter().map(request::result).collect(),
    read: reply::read,
    events: || Box::new(stream::Response::default()),
};
