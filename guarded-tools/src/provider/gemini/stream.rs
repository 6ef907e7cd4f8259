//! The chunks of Gemini's `streamGenerateContent`.

use crate::Error;
use crate::provider::common::draft::Draft;
use crate::provider::common::events::{Events, first};
use crate::provider::common::fields::Fields;
use crate::provider::common::wire::Raw;

#[derive(Default)]
pub(super) struct Response {
    /// The first candidate, but for its content.
    candidate: Draft,
    parts: Vec<Draft>,
    /// If the last part is only text, whether that is a thought.
    open_text: Option<bool>,
    blocked: Option<Draft>,
}

impl Events for Response {
    fn push(&mut self, event: Raw) -> Result<String, Error> {
        let event = Fields::of(event, "the event")?;
        if let Some(feedback) = event.get("promptFeedback")
            && event.object("promptFeedback")?.get("blockReason").is_some()
        {
            self.blocked = Some(feedback.into());
        }
        match first(&event, "candidates")? {
            Some(candidate) => self.add(&candidate),
            None => Ok(String::new()),
        }
    }

    fn has_ended(&self) -> bool {
        self.blocked.is_some() || self.candidate.json("finishReason").is_some()
    }

    fn body(&self) -> String {
        let mut candidate = self.candidate.clone();
        if let Ok(content) = candidate.at("content") {
            let parts = Draft::List(self.parts.clone());
            *content = Draft::object([("role", Draft::string("model")), ("parts", parts)]);
        }
        let feedback = self.blocked.clone().unwrap_or_default();
        Draft::object([("candidates", Draft::List(vec![candidate])), ("promptFeedback", feedback)])
            .to_string()
    }
}

impl Response {
    fn add(&mut self, candidate: &Fields) -> Result<String, Error> {
        for (key, value) in candidate.iter() {
            let is_news = match key {
                // A later chunk must not make a failed turn a good one.
                "finishReason" => {
                    value.get() != r#""FINISH_REASON_UNSPECIFIED""#
                        && matches!(self.candidate.json(key), None | Some(r#""STOP""#))
                }

                _ => matches!(key, "finishMessage" | "continuationToken"),
            };
            if is_news {
                self.candidate.at(key)?.update(value);
            }
        }
        if candidate.get("content").is_none() {
            return Ok(String::new());
        }
        let parts: Vec<Raw> = candidate.object("content")?.read_or_default("parts")?;
        parts
            .into_iter()
            .enumerate()
            .map(|(position, part)| self.part(part, position == 0))
            .collect()
    }

    /// A chunk's first part may go on from the last one. A signed part is never joined to another,
    /// since its signature must come back on the part that carried it.
    fn part(&mut self, raw: Raw, is_first: bool) -> Result<String, Error> {
        let part = Fields::of(raw, "a part")?;
        let thought: bool = part.read_or_default("thought")?;
        let only_text = part.iter().all(|(key, _)| key == "text" || key == "thought");
        let text = part.get("text").filter(|_| only_text);
        match (text, self.parts.last_mut()) {
            (Some(text), Some(last)) if is_first && self.open_text == Some(thought) => {
                last.at("text")?.join(text)?;
            }
            _ => self.parts.push(raw.into()),
        }
        self.open_text = text.map(|_| thought);
        if thought { Ok(String::new()) } else { part.read_or_default("text") }
    }
}
