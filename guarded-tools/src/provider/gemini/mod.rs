//! Gemini's `generateContent`.

mod history;
mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;
use super::common::meter::Meter;
use super::common::room::Room;

pub(super) const API: Api = Api {
    response: "a response of Gemini's generateContent",
    event: "an event of Gemini's generateContent",
    definitions: request::definitions,
    results: |results, room| vec![request::results(results, room)],
    room: Room::GEMINI,
    layout: Some(&history::LAYOUT),
    meter: Meter {
        at: &["usageMetadata"],
        input: &["promptTokenCount", "toolUsePromptTokenCount"],
        output: &["candidatesTokenCount", "thoughtsTokenCount"],
        cached: &["cachedContentTokenCount"],
    },
    read: reply::read,
    events: || Box::new(stream::Response::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::RESPONSE,
};
