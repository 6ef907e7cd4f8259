//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::offer::Offer;
use super::reply::{Reading, Reply, without_blanks};
use super::wire::{self, Raw};
use crate::{Error, Outcome, ToolInfo};

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    content: Raw<'a>,
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
struct ToolUse<'a> {
    id: Option<String>,
    name: String,
    #[serde(borrow)]
    input: Option<Raw<'a>>,
}

pub(super) fn definitions(tools: &[ToolInfo], strict: bool) -> Value {
    let define = |Offer { name, description, schema, strict }| {
        json!({
            "name": name,
            "description": description,
            "input_schema": schema,
            "strict": strict,
        })
    };
    Offer::for_anthropic(tools, strict).map(define).collect()
}

pub(super) fn read(body: Raw) -> Result<Reply, Error> {
    let Body { content, stop_reason } = wire::object(body, "the body")?;
    let paused = match stop_reason.as_deref() {
        Some("end_turn" | "tool_use" | "stop_sequence") => false,
        Some("pause_turn") => true,
        None => return Err(wire::cut_off("it has no `stop_reason`")),
        Some(reason @ ("max_tokens" | "model_context_window_exceeded")) => {
            return Err(wire::cut_off(reason));
        }
        Some(reason @ "refusal") => return Err(wire::filtered(reason)),
        Some(reason) => return Err(wire::failed(reason)),
    };
    let blocks: Vec<Raw> = wire::value(content.get(), "the content")?;
    let mut reading = Reading::new(body, content);
    for block in blocks {
        match &*wire::kind(block, "a content block")? {
            "tool_use" => {
                let ToolUse { id, name, input } = wire::object(block, "a `tool_use` block")?;
                let id = reading.id(block, "id", id);
                reading.call(id, name, input);
            }
            "text" => reading.text += &wire::text(block)?,
            _ => {}
        }
    }
    let echo = |content| without_blanks(wire::message("assistant", "content", content), "content");
    Ok(Reply { paused, ..reading.finish(echo)? })
}

pub(super) fn results(outcomes: &[Outcome]) -> Value {
    let block = |outcome: &Outcome| {
        json!({
            "type": "tool_result",
            "tool_use_id": outcome.call_id(),
            "content": wire::never_blank(outcome),
            "is_error": wire::is_error(outcome),
        })
    };
    wire::message("user", "content", outcomes.iter().map(block).collect())
}
