//! Gemini's Interactions API.

mod reply;
mod request;
mod stream;

use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "a response of Gemini's Interactions API",
    event: "an event of Gemini's Interactions API",
    definitions: request::definitions,
    results: |outcomes| outcomes.iter().map(request::result).collect(),
    read: reply::read,
    events: || Box::new(stream::Interaction::default()),
};
