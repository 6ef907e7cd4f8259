//! OpenAI's Responses API.

mod history;
mod output;
mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;
use super::common::meter::Meter;
use super::common::room::Room;

pub(super) const API: Api = Api {
    response: "a response of OpenAI's Responses API",
    event: "an event of OpenAI's Responses API",
    definitions: request::definitions,
    results: request::results,
    room: Room::OPENAI,
    layout: Some(&history::LAYOUT),
    meter: Meter {
        at: &["usage", "response.usage"],
        input: &["input_tokens"],
        output: &["output_tokens"],
        cached: &["input_tokens_details.cached_tokens"],
    },
    read: reply::read,
    events: || Box::new(stream::Response::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::EVENT,
};
