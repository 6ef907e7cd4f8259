//! Amazon Bedrock's Converse API.

mod reply;
mod request;
mod stream;

use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "a response of Bedrock's Converse API",
    event: "an event of Bedrock's Converse API",
    definitions: request::definitions,
    results: |outcomes| vec![request::results(outcomes)],
    read: reply::read,
    events: || Box::new(stream::Message::default()),
    response_signs: &[],
    event_signs: &[],
};
