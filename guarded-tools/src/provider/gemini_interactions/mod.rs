//! Gemini's Interactions API.

mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "a response of Gemini's Interactions API",
    event: "an event of Gemini's Interactions API",
    definitions: request::definitions,
    results: request::results,
    read: reply::read,
    events: || Box::new(stream::Interaction::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::EVENT,
};
