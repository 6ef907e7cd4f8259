//! The events of Anthropic's Messages API.

use crate::Error;
use crate::provider::common::blocks::{Block, Blocks};
use crate::provider::common::draft::Draft;
use crate::provider::common::events::{Events, not_after_the_end};
use crate::provider::common::fields::Fields;
use crate::provider::common::wire::{self, Raw};

#[derive(Default)]
pub(super) struct Message {
    blocks: Blocks,
    /// A block that the API gave up on, unless another has started since.
    incomplete: Option<Draft>,
    stop_reason: Draft,
    has_ended: bool,
}

impl Events for Message {
    fn push(&mut self, event: Raw) -> Result<String, Error> {
        let event = Fields::of(event, "the event")?;
        let kind: String = event.read("type")?;
        if kind != "message_stop" && (kind.starts_with("message_") || kind.starts_with("content_"))
        {
            not_after_the_end(self.has_ended)?;
        }
        match &*kind {
            "message_start" => return self.begin(&event.object("message")?),
            "content_block_start" => {
                return self.start(event.read("index")?, event.needed("content_block")?);
            }
            "content_block_delta" => {
                return self.add(event.read("index")?, &event.object("delta")?);
            }
            "content_block_stop" if event.read_or_default("incomplete")? => {
                self.incomplete = self.blocks.0.remove(&event.read("index")?).map(|it| it.draft);
            }
            "content_block_stop" => self.blocks.stop(event.read("index")?),
            "message_delta" => self.stop(&event.object("delta")?),
            "message_stop" => self.has_ended = true,
            _ => {}
        }
        Ok(String::new())
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn is_whole(&self) -> bool {
        // The calls before a fallback are withdrawn.
        let is_fallback = |block: &Block| block.draft.json("type") == Some(r#""fallback""#);
        self.blocks.0.values().rev().take_while(|block| !is_fallback(block)).all(Block::is_finished)
    }

    fn body(&self) -> String {
        let body = Draft::object([
            ("content", self.blocks.list(&["input"])),
            ("incomplete_content", self.incomplete.iter().cloned().collect()),
            ("stop_reason", self.stop_reason.clone()),
        ]);
        body.to_string()
    }
}

impl Message {
    /// The first event has the whole turn when the model's code resumes and makes another call.
    fn begin(&mut self, message: &Fields) -> Result<String, Error> {
        if !self.blocks.0.is_empty() {
            return Err(wire::malformed("a second message starts before the first has ended"));
        }
        self.stop(message);
        let blocks: Vec<Raw> = message.read_or_default("content")?;
        let whole = |(index, block)| self.start(index, block).inspect(|_| self.blocks.stop(index));
        (0..).zip(blocks).map(whole).collect()
    }

    fn stop(&mut self, message: &Fields) {
        message.get("stop_reason").into_iter().for_each(|reason| self.stop_reason.update(reason));
    }

    fn start(&mut self, index: u64, raw: Raw) -> Result<String, Error> {
        self.incomplete = None;
        let block = Fields::of(raw, "a content block")?;
        let kind: String = block.read("type")?;
        let is_open_call = kind == "tool_use" && !wire::is_filled(block.get("input"));
        self.blocks.start(index, raw.into(), is_open_call)?;
        match &*kind {
            "text" => block.read_or_default("text"),
            _ => Ok(String::new()),
        }
    }

    fn add(&mut self, index: u64, delta: &Fields) -> Result<String, Error> {
        let block = self.blocks.get(index)?;
        let draft = &mut block.draft;
        match &*delta.read::<String>("type")? {
            "text_delta" => {
                draft.at("text")?.join(delta.needed("text")?)?;
                if draft.json("type") == Some(r#""text""#) {
                    return delta.read("text");
                }
            }
            "input_json_delta" => block.arguments.add(delta.needed("partial_json")?),
            "thinking_delta" => draft.at("thinking")?.join(delta.needed("thinking")?)?,
            "citations_delta" => {
                draft.at("citations")?.items()?.push(delta.needed("citation")?.into())
            }
            "signature_delta" | "compaction_delta" => {
                for (key, value) in delta.iter().filter(|(key, _)| *key != "type") {
                    draft.at(key)?.update(value);
                }
            }
            _ => {}
        }
        Ok(String::new())
    }
}
