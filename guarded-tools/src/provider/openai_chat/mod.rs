//! OpenAI's Chat Completions API and its lookalikes.

mod calls;
mod merge;
mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;

pub(super) const API: Api = Api {
    response: "a response of OpenAI's Chat Completions API",
    event: "an event of OpenAI's Chat Completions API",
    definitions: request::definitions,
    results: request::results,
    read: reply::read,
    events: || Box::new(stream::Completion::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::RESPONSE,
};
