//! OpenAI's Responses API.

mod output;
mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "a response of OpenAI's Responses API",
    event: "an event of OpenAI's Responses API",
    definitions: request::definitions,
    results: request::results,
    read: reply::read,
    events: || Box::new(stream::Response::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::EVENT,
};
