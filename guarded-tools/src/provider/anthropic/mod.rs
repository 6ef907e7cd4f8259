//! Anthropic's Messages API.

mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "a response of Anthropic's Messages API",
    event: "an event of Anthropic's Messages API",
    definitions: request::definitions,
    results: |outcomes| vec![request::results(outcomes)],
    read: reply::read,
    events: || Box::new(stream::Message::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::EVENT,
};
