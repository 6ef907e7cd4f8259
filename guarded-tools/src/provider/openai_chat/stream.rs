//! The chunks of OpenAI's Chat Completions API and its lookalikes.

use super::calls::Calls;
use super::merge::merge;
use super::reply::{ended_normally, text};
use crate::Error;
use crate::provider::common::draft::Draft;
use crate::provider::common::events::{Events, first, not_after_the_end};
use crate::provider::common::fields::Fields;
use crate::provider::common::wire::{self, Raw};

#[derive(Default)]
pub(super) struct Completion {
    /// The message, but for its calls. `Null` until a choice has come.
    message: Draft,
    calls: Calls,
    finish_reason: String,
    is_done: bool,
}

impl Events for Completion {
    fn push(&mut self, event: Raw) -> Result<String, Error> {
        let event = Fields::of(event, "the event")?;
        let Some(choice) = first(&event, "choices")? else {
            let error = event.get("message").or(event.get("detail"));
            return error.map_or(Ok(String::new()), |error| Err(wire::provider_error(error)));
        };
        not_after_the_end(self.is_done)?;
        if let Some(error) = choice.get("error") {
            return Err(wire::provider_error(error));
        }
        // Some lookalikes give a reason with each call. A later one must not mend a failed turn.
        let reason: String = choice.read_or_default("finish_reason")?;
        let has_reason = !reason.is_empty();
        if has_reason && ended_normally(&self.finish_reason).is_ok() {
            self.finish_reason = reason;
        }
        self.message.fields()?;
        let text = match (choice.get("delta"), choice.get("message")) {
            (Some(delta), _) => self.add(&Fields::of(delta, "the delta")?),
            (None, Some(_)) => Err(wire::malformed("it is a whole response, which `parse` reads")),
            (None, None) => Ok(String::new()),
        };
        if has_reason {
            self.calls.confirm();
        }
        text
    }

    fn done(&mut self) {
        self.is_done = true;
    }

    /// SDKs keep `[DONE]` to themselves, and some lookalikes give no reason, so either will do.
    fn has_ended(&self) -> bool {
        !self.finish_reason.is_empty() || self.is_done && !matches!(self.message, Draft::Null)
    }

    fn is_whole(&self) -> bool {
        self.calls.are_finished(self.is_done)
    }

    fn body(&self) -> String {
        let mut message = self.message.clone();
        if let Ok(calls) = message.at("tool_calls") {
            *calls = self.calls.list();
        }
        let reason = Draft::string(&self.finish_reason);
        let choice = Draft::object([("message", message), ("finish_reason", reason)]);
        Draft::object([("choices", Draft::List(vec![choice]))]).to_string()
    }
}

impl Completion {
    fn add(&mut self, delta: &Fields) -> Result<String, Error> {
        for piece in delta.read_or_default::<Vec<Raw>>("tool_calls")? {
            self.calls.add(&Fields::of(piece, "a piece of a tool call")?)?;
        }
        for (key, piece) in delta.iter().filter(|(key, _)| *key != "tool_calls") {
            merge(self.message.at(key)?, key, piece, 0)?;
        }
        delta.get("content").map_or(Ok(String::new()), text)
    }
}
