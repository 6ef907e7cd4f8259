//! OpenAI's Chat Completions API and its lookalikes.

mod calls;
mod history;
mod merge;
mod reply;
mod request;
mod signs;
mod stream;

use super::common::api::Api;
use super::common::meter::Meter;
use super::common::room::Room;

pub(super) const API: Api = Api {
    response: "a response of OpenAI's Chat Completions API",
    event: "an event of OpenAI's Chat Completions API",
    definitions: request::definitions,
    results: request::results,
    room: Room::OPENAI,
    layout: Some(&history::LAYOUT),
    meter: Meter {
        at: &["usage", "x_groq.usage"],
        input: &["prompt_tokens"],
        output: &["completion_tokens"],
        cached: &["prompt_tokens_details.cached_tokens"],
    },
    read: reply::read,
    events: || Box::new(stream::Completion::default()),
    response_signs: signs::RESPONSE,
    event_signs: signs::RESPONSE,
};
