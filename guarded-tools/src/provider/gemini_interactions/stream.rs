//! The events of Gemini's Interactions API.

use crate::Error;
use crate::provider::common::blocks::{Block, Blocks};
use crate::provider::common::draft::Draft;
use crate::provider::common::events::{Events, not_after_the_end};
use crate::provider::common::fields::Fields;
use crate::provider::common::wire::{self, Raw};

#[derive(Default)]
pub(super) struct Interaction {
    steps: Blocks,
    /// The interaction of the last event, which need not have the steps.
    end: Option<Draft>,
    /// It can come before the last event.
    continuation_token: Draft,
}

impl Events for Interaction {
    fn push(&mut self, raw: Raw) -> Result<String, Error> {
        let event = Fields::of(raw, "the event")?;
        let kind: String = event.read("event_type")?;
        if matches!(&*kind, "step.start" | "step.delta" | "interaction.completed") {
            not_after_the_end(self.has_ended())?;
        }
        if let Some(token) = event.get("continuation_token") {
            self.continuation_token.update(token);
        }
        match &*kind {
            "step.start" => self.start(event.read("index")?, event.needed("step")?),
            "step.delta" => self.add(event.read("index")?, event.needed("delta")?),
            "step.stop" => {
                self.steps.stop(event.read("index")?);
                Ok(String::new())
            }
            "interaction.completed" => {
                self.end(event.needed("interaction")?).map(|()| String::new())
            }
            "error" => Err(wire::provider_error(raw)),
            _ => Ok(String::new()),
        }
    }

    fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    fn is_whole(&self) -> bool {
        self.steps.0.values().all(Block::is_finished)
    }

    fn body(&self) -> String {
        let mut body = self.end.clone().unwrap_or_default();
        if let Ok(steps) = body.at("steps")
            && !self.steps.0.is_empty()
        {
            *steps = self.steps.list(&["arguments"]);
        }
        if let Ok(token @ Draft::Null) = body.at("continuation_token") {
            *token = self.continuation_token.clone();
        }
        body.to_string()
    }
}

impl Interaction {
    fn start(&mut self, index: u64, raw: Raw) -> Result<String, Error> {
        let step = Fields::of(raw, "a step")?;
        let kind: String = step.read("type")?;
        let is_open_call = kind == "function_call" && !wire::is_filled(step.get("arguments"));
        self.steps.start(index, raw.into(), is_open_call)?;
        match &*kind {
            "model_output" => wire::texts(step.read_or_default("content")?),
            _ => Ok(String::new()),
        }
    }

    /// The streamed steps are the turn, unless the last event lists more calls than they have.
    fn end(&mut self, interaction: Raw) -> Result<(), Error> {
        let mut listed = 0;
        for step in
            Fields::of(interaction, "the interaction")?.read_or_default::<Vec<Raw>>("steps")?
        {
            match &*wire::kind(step, "a step")? {
                "function_call" => listed += 1,
                "function_result" | "user_input" => listed = 0,
                _ => {}
            }
        }
        let is_call = |step: &&Block| step.draft.json("type") == Some(r#""function_call""#);
        if listed > self.steps.0.values().filter(is_call).count() {
            self.steps.0.clear();
        }
        self.end = Some(interaction.into());
        Ok(())
    }

    fn add(&mut self, index: u64, raw: Raw) -> Result<String, Error> {
        let (delta, step) = (Fields::of(raw, "the delta")?, self.steps.get(index)?);
        let draft = &mut step.draft;
        match &*delta.read::<String>("type")? {
            "arguments_delta" => {
                delta.get("arguments").into_iter().for_each(|piece| step.arguments.add(piece));
            }
            "text" | "image" | "audio" | "video" | "document" => {
                add_content(draft.at("content")?, raw)?;
                if draft.json("type") == Some(r#""model_output""#) {
                    return delta.read_or_default("text");
                }
            }
            "thought_summary" => {
                if let Some(content) = delta.get("content") {
                    add_content(draft.at("summary")?, content)?;
                }
            }
            "text_annotation_delta" | "image_annotation_delta" => {
                let last = draft.at("content")?.items()?.last_mut();
                if let Some((content, annotations)) = last.zip(delta.get("annotations")) {
                    content.at("annotations")?.extend(annotations)?;
                }
            }
            // A signature, or the fields of a step of Google's own tools.
            kind if kind == "thought_signature"
                || draft.json("type") == Some(&format!("\"{kind}\"")) =>
            {
                for (key, value) in delta.iter().filter(|(key, _)| *key != "type") {
                    draft.at(key)?.update(value);
                }
            }
            _ => {}
        }
        Ok(String::new())
    }
}

/// Text goes on from the text before it.
fn add_content(list: &mut Draft, raw: Raw) -> Result<(), Error> {
    let (content, list) = (Fields::of(raw, "a piece of content")?, list.items()?);
    if let Some((text, last)) = content.get("text").zip(list.last_mut())
        && last.fields()?.contains_key("text")
    {
        return last.at("text")?.join(text);
    }
    list.push(raw.into());
    Ok(())
}
