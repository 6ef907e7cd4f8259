//! Gemini's Interactions API.

mod history;
mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;
use super::common::meter::Meter;
use super::common::room::Room;

pub(super) const API: Api = Api {
    response: "a response of Gemini's Interactions API",
    event: "an event of Gemini's Interactions API",
    definitions: request::definitions,
    results: request::results,
    room: Room::GEMINI,
    layout: Some(&history::LAYOUT),
    meter: Meter {
        at: &["usage", "interaction.usage"],
        input: &["total_input_tokens", "total_tool_use_tokens"],
        output: &["total_output_tokens", "total_thought_tokens"],
        cached: &["total_cached_tokens"],
    },
    read: reply::read,
    events: || Box::new(stream::Interaction::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::EVENT,
};
