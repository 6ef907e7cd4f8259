//! Amazon Bedrock's Converse API.

mod history;
mod reply;
mod request;
mod stream;

use super::common::api::Api;
use super::common::meter::Meter;
use super::common::room::Room;

pub(super) const API: Api = Api {
    response: "a response of Bedrock's Converse API",
    event: "an event of Bedrock's Converse API",
    definitions: request::definitions,
    results: |results, room| vec![request::results(results, room)],
    room: Room::BEDROCK,
    layout: Some(&history::LAYOUT),
    meter: Meter {
        at: &["usage", "metadata.usage"],
        input: &["inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"],
        output: &["outputTokens"],
        cached: &["cacheReadInputTokens"],
    },
    read: reply::read,
    events: || Box::new(stream::Message::default()),
    response_signs: &[],
    event_signs: &[],
};
