//! Reads a whole response, and mends its echo.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use crate::provider::common::echo;
use crate::provider::common::form::{Form, is_plain};
use crate::provider::common::reading::{Found, Reading};
use crate::provider::common::wire::{self, Raw, Response};
use crate::{Error, Reply};

pub(super) const FORM: Form = Form { takes_id: |id| is_plain(id, "_-"), ..Form::new("input") };

/// What the API will not take back from a model that gave way to another.
const WITHDRAWN: [&str; 4] = ["tool_use", "thinking", "redacted_thinking", "connector_text"];

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    content: Raw<'a>,
    stop_reason: Option<String>,
    #[serde(borrow)]
    incomplete_content: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Block {
    r#type: String,
    id: Option<String>,
    tool_use_id: Option<String>,
}

#[derive(Deserialize)]
struct ToolUse<'a> {
    name: String,
    toolset_name: Option<String>,
    #[serde(borrow)]
    input: Option<Raw<'a>>,
}

pub(super) fn read(response: Response) -> Result<Reply, Error> {
    let Body { content, stop_reason, incomplete_content } =
        wire::object(response.body, "the body")?;
    let paused = is_paused(stop_reason.as_deref())?;
    if !paused && wire::is_filled(incomplete_content) {
        return Err(wire::cut_off("a content block is incomplete"));
    }
    let mut reading = Reading::new(response, content, &FORM)?;
    let blocks = wire::value::<Vec<Raw>>(content.get(), "the content")?.into_iter();
    let blocks = blocks.map(|raw| Ok((raw, wire::object(raw, "a content block")?)));
    let blocks: Vec<(Raw, Block)> = blocks.collect::<Result<_, Error>>()?;
    let last_fallback = blocks.iter().rposition(|(_, block)| block.r#type == "fallback");
    let answered: HashSet<_> = blocks.iter().map(|(_, block)| &block.tool_use_id).collect();

    for (position, (raw, Block { r#type, id, .. })) in blocks.iter().enumerate() {
        let is_call = r#type.ends_with("tool_use");
        let is_withdrawn = WITHDRAWN.contains(&&**r#type) || is_call && !answered.contains(id);
        if is_withdrawn && Some(position) < last_fallback {
            reading.leave_out(raw);
        } else if is_call {
            let ToolUse { name, toolset_name, input } = wire::object(raw, "a `tool_use` block")?;
            // A toolset's members have plain names, which one of ours may share.
            if r#type == "tool_use" && toolset_name.is_none() {
                reading.calls.push(Found::new(raw, id.clone(), name, input));
            } else {
                reading.arguments(raw, input)?;
                if r#type == "tool_use" {
                    reading.unanswerable = Some("a call of a toolset".to_owned());
                }
            }
        } else if r#type == "text" {
            reading.text += &wire::text(raw)?;
        }
    }
    let reply = reading.finish(|content| mend(content).into_iter().collect())?;
    Ok(Reply { paused, ..reply })
}

fn is_paused(stop_reason: Option<&str>) -> Result<bool, Error> {
    match stop_reason.ok_or_else(|| wire::cut_off("it has no `stop_reason`"))? {
        "end_turn" | "tool_use" | "stop_sequence" => Ok(false),
        "pause_turn" | "compaction" => Ok(true),
        reason @ ("max_tokens" | "server_timeout") => Err(wire::cut_off(reason)),
        reason @ "model_context_window_exceeded" => Err(wire::overflowed(reason)),
        reason @ "refusal" => Err(wire::filtered(reason)),
        reason => Err(wire::failed(reason)),
    }
}

pub(super) fn is_thought(block: &Value) -> bool {
    wire::is_one_of(block, &["thinking", "redacted_thinking"])
}

fn mend(content: Value) -> Option<Value> {
    let mut blocks = echo::items(content);
    for block in &mut blocks {
        echo::retain(block, |key, value| key != "caller" || !value.is_null());
        if block["type"] == "thinking" {
            echo::require(block, "thinking", "");
            echo::require(block, "signature", "");
        }
    }
    let message = wire::message("assistant", "content", blocks.into());
    echo::without_last_thoughts(echo::without_blanks(message, "content")?, is_thought)
}
