//! The chunks of OpenAI's Chat Completions API and its lookalikes.

use super::chat_calls::Calls;
use super::draft::Draft;
use super::fields::Fields;
use super::{Events, not_after_the_end};
use crate::Error;
use crate::provider::openai_chat::{ended_normally, text};
use crate::provider::wire::{self, Raw};

/// The strings that come in pieces. Any other, such as a role or a signature, is repeated whole.
const JOINED: [&str; 9] = [
    "content",
    "refusal",
    "reasoning",
    "reasoning_content",
    "thinking",
    "text",
    "summary",
    "arguments",
    "input",
];

/// A value that lies deeper in a delta is taken whole.
const MAX_DEPTH: usize = 6;

#[derive(Default)]
pub(super) struct Completion {
    /// What is kept from beside the choices.
    sources: Draft,
    /// The message, but for its calls. `Null` until a choice has come.
    message: Draft,
    calls: Calls,
    finish_reason: String,
    is_done: bool,
}

impl Events for Completion {
    fn push(&mut self, event: Raw) -> Result<String, Error> {
        let event = Fields::of(event, "the event")?;
        for key in ["citations", "search_results"] {
            if let Some(sources) = event.get(key).filter(|raw| wire::is_filled(Some(raw))) {
                self.sources.at(key)?.update(sources);
            }
        }
        let Some(choice) = super::first(&event, "choices")? else {
            let error = event.get("message").or(event.get("detail"));
            return error.map_or(Ok(String::new()), |error| Err(wire::provider_error(error)));
        };
        not_after_the_end(self.is_done)?;
        if let Some(error) = choice.get("error") {
            return Err(wire::provider_error(error));
        }
        // Some lookalikes give a reason with each call. A later one must not mend a failed turn.
        let reason: String = choice.read_or_default("finish_reason")?;
        if !reason.is_empty() && ended_normally(&self.finish_reason).is_ok() {
            self.finish_reason = reason;
        }
        self.message.fields()?;
        match (choice.get("delta"), choice.get("message")) {
            (Some(delta), _) => self.add(&Fields::of(delta, "the delta")?),
            (None, Some(_)) => Err(wire::malformed("it is a whole response, which `parse` reads")),
            (None, None) => Ok(String::new()),
        }
    }

    fn done(&mut self) {
        self.is_done = true;
    }

    /// SDKs keep `[DONE]` to themselves, and some lookalikes give no reason, so either will do.
    fn has_ended(&self) -> bool {
        !self.finish_reason.is_empty() || self.is_done && !matches!(self.message, Draft::Null)
    }

    fn body(&self) -> String {
        let (mut body, mut message) = (self.sources.clone(), self.message.clone());
        if let Ok(calls) = message.at("tool_calls") {
            *calls = self.calls.list();
        }
        let reason = Draft::string(&self.finish_reason);
        if let Ok(choices) = body.at("choices") {
            let choice = Draft::object([("message", message), ("finish_reason", reason)]);
            *choices = Draft::List(vec![choice]);
        }
        body.to_string()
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

/// Adds `piece` to the value under `key`.
pub(super) fn merge(draft: &mut Draft, key: &str, piece: Raw, depth: usize) -> Result<(), Error> {
    match piece.get().as_bytes()[0] {
        // Mistral's reasoning models send a list of parts, and then go on with plain strings.
        b'"' if key == "content" && matches!(draft, Draft::List(_)) => {
            if piece.get() != r#""""# {
                let part = text_part(piece.into()).to_string();
                add_item(draft.items()?, wire::value(&part, "a content part")?, depth)?;
            }
        }
        b'"' if JOINED.contains(&key) => draft.join(piece)?,
        b'[' if depth < MAX_DEPTH => {
            if draft.is_string() {
                let text = std::mem::take(draft);
                *draft =
                    (text.to_string() != r#""""#).then(|| text_part(text)).into_iter().collect();
            }
            let items = draft.items()?;
            for item in wire::value::<Vec<Raw>>(piece.get(), "a list")? {
                add_item(items, item, depth)?;
            }
        }
        b'{' if depth < MAX_DEPTH => {
            draft.fields()?;
            for (key, piece) in Fields::of(piece, "an object")?.iter() {
                merge(draft.at(key)?, key, piece, depth + 1)?;
            }
        }
        _ => draft.update(piece),
    }
    Ok(())
}

/// An item with text goes on from the last one, if that has its `type` and `index`.
fn add_item(items: &mut Vec<Draft>, raw: Raw, depth: usize) -> Result<(), Error> {
    if let Ok(item) = Fields::of(raw, "an item")
        && JOINED.iter().chain(&["signature"]).any(|key| item.get(key).is_some())
        && let Some(last) = items.last_mut()
        && last.fields().is_ok()
        && ["type", "index"].iter().all(|key| last.json(key) == item.get(key).map(|raw| raw.get()))
    {
        return merge(last, "", raw, depth + 1);
    }
    items.push(raw.into());
    Ok(())
}

fn text_part(text: Draft) -> Draft {
    Draft::object([("type", Draft::string("text")), ("text", text)])
}
