//! Gemini's `generateContent`.

mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "a response of Gemini's generateContent",
    event: "an event of Gemini's generateContent",
    definitions: request::definitions,
    results: |outcomes| vec![request::results(outcomes)],
    read: reply::read,
    events: || Box::new(stream::Response::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::RESPONSE,
};
