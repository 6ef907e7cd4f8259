//! The events of Bedrock's ConverseStream, as JSON.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::Error;
use crate::provider::common::blocks::{Block, Blocks};
use crate::provider::common::draft::Draft;
use crate::provider::common::events::{Events, not_after_the_end};
use crate::provider::common::fields::Fields;
use crate::provider::common::wire::{self, Raw};

/// AWS's SDKs put an event under its type. In a frame the type is a header, and the fields tell it.
const TYPES: [&str; 4] =
    ["contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop"];

#[derive(Default)]
pub(super) struct Message {
    blocks: Blocks,
    stop_reason: Option<Draft>,
}

impl Events for Message {
    fn push(&mut self, event: Raw) -> Result<String, Error> {
        let mut event = Fields::of(event, "the event")?;
        let exception = event.iter().find(|(key, _)| key.ends_with("Exception"));
        if let Some(error) = exception.map(|(_, error)| error).or(event.get("message")) {
            return Err(wire::labelled_error(exception.map(|(key, _)| key), error));
        }
        if let Some(kind) = TYPES.iter().find(|kind| event.get(kind).is_some()) {
            event = event.object(kind)?;
        }
        if ["start", "delta", "stopReason"].iter().any(|key| event.get(key).is_some()) {
            not_after_the_end(self.has_ended())?;
        }
        if let Some(start) = event.get("start") {
            let is_call = event.object("start")?.get("toolUse").is_some();
            self.blocks.start(event.read("contentBlockIndex")?, start.into(), is_call)?;
        } else if event.get("delta").is_some() {
            return self.add(event.read("contentBlockIndex")?, &event.object("delta")?);
        } else if let Some(reason) = event.get("stopReason") {
            self.stop_reason = Some(reason.into());
        } else if event.get("contentBlockIndex").is_some() {
            self.blocks.stop(event.read("contentBlockIndex")?);
        }
        Ok(String::new())
    }

    fn has_ended(&self) -> bool {
        self.stop_reason.is_some()
    }

    fn is_whole(&self) -> bool {
        self.blocks.0.values().all(Block::is_finished)
    }

    fn body(&self) -> String {
        let content = self.blocks.list(&["toolUse", "input"]);
        let message = Draft::object([("role", Draft::string("assistant")), ("content", content)]);
        let body = Draft::object([
            ("output", Draft::object([("message", message)])),
            ("stopReason", self.stop_reason.clone().unwrap_or_default()),
        ]);
        body.to_string()
    }
}

impl Message {
    fn add(&mut self, index: u64, delta: &Fields) -> Result<String, Error> {
        if delta.get("toolUse").is_some() {
            let input = delta.object("toolUse")?.needed("input")?;
            self.blocks.get(index)?.arguments.add(input);
            return Ok(String::new());
        }
        // Text and reasoning have no event for their start.
        let block = &mut self.blocks.0.entry(index).or_default().draft;
        block.fields()?;
        for (key, piece) in delta.iter().filter(|(key, _)| delta.get(key).is_some()) {
            match key {
                "text" => text(block)?.join(piece)?,
                "citation" => cited(block)?.at("citations")?.items()?.push(piece.into()),
                "reasoningContent" => reason(block.at(key)?, &delta.object(key)?)?,
                "toolResult" => block.at(key)?.at("content")?.extend(piece)?,
                "image" => {
                    let piece = delta.object(key)?.object("source")?.read::<String>("bytes")?;
                    join_base64(block.at(key)?.at("source")?.at("bytes")?, &piece)?;
                }
                _ => block.at(key)?.update(piece),
            }
        }
        delta.read_or_default("text")
    }
}

/// Where a block's text is.
fn text(block: &mut Draft) -> Result<&mut Draft, Error> {
    if !block.fields()?.contains_key("citationsContent") {
        return block.at("text");
    }
    let content = block.at("citationsContent")?.at("content")?.items()?;
    if content.is_empty() {
        content.push(Draft::Null);
    }
    content[0].at("text")
}

/// Text becomes a block of another kind with its first citation.
fn cited(block: &mut Draft) -> Result<&mut Draft, Error> {
    let text = block.fields()?.remove("text");
    let cited = block.at("citationsContent")?;
    cited.at("content")?.items()?.extend(text.map(|text| Draft::object([("text", text)])));
    Ok(cited)
}

fn reason(reasoning: &mut Draft, delta: &Fields) -> Result<(), Error> {
    for key in ["text", "signature"] {
        if let Some(piece) = delta.get(key) {
            reasoning.at("reasoningText")?.at(key)?.join(piece)?;
        }
    }
    match delta.read_or_default::<Option<String>>("redactedContent")? {
        Some(piece) => join_base64(reasoning.at("redactedContent")?, &piece),
        None => Ok(()),
    }
}

/// Each piece of bytes is encoded by itself, so the padding so far has to go.
fn join_base64(draft: &mut Draft, piece: &str) -> Result<(), Error> {
    let not_base64 = || wire::malformed("a piece of bytes is not base64");
    let decode = |text: &str| BASE64_STANDARD.decode(text).map_err(|_| not_base64());
    let mut json = match std::mem::take(draft) {
        Draft::Null => r#""""#.to_owned(),
        Draft::Json(json) if json.starts_with('"') && json.len() % 4 == 2 => json,
        _ => return Err(not_base64()),
    };
    json.pop();
    let last_group = json.len().saturating_sub(4).max(1);
    let bytes = [decode(json.get(last_group..).ok_or_else(not_base64)?)?, decode(piece)?].concat();
    json.truncate(last_group);
    BASE64_STANDARD.encode_string(bytes, &mut json);
    json.push('"');
    *draft = Draft::Json(json);
    Ok(())
}
