//! Anthropic's Messages API.

mod history;
mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;
use super::common::meter::Meter;
use super::common::room::Room;

pub(super) const API: Api = Api {
    response: "a response of Anthropic's Messages API",
    event: "an event of Anthropic's Messages API",
    definitions: request::definitions,
    results: |results, room| vec![request::results(results, room)],
    room: Room::ANTHROPIC,
    layout: Some(&history::LAYOUT),
    meter: Meter {
        at: &["usage", "message.usage"],
        input: &["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"],
        output: &["output_tokens"],
        cached: &["cache_read_input_tokens"],
    },
    read: reply::read,
    events: || Box::new(stream::Message::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::EVENT,
};
