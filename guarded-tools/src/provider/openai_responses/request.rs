//! What goes into a request: definitions and results.

use std::iter;

use serde_json::{Value, json};

use crate::ToolInfo;
use crate::provider::common::attachment::{self, Attachment};
use crate::provider::common::literal::Literal;
use crate::provider::common::offer::Offer;
use crate::provider::common::result::ToolResult;
use crate::provider::common::room::{IMAGES, PDF, Room};

/// The longest text that the API takes in one piece.
const MAX_TEXT: usize = 10 << 20;

pub(super) fn definitions(tools: &[ToolInfo], strict: bool) -> Value {
    let define = |Offer { name, description, schema, strict }| {
        json!({
            "type": "function",
            "name": name,
            "description": description,
            "parameters": schema,
            "strict": strict,
        })
    };
    Offer::for_openai(tools, strict).map(define).collect()
}

pub(super) fn results(outcomes: &[ToolResult], room: &mut Room) -> Vec<Value> {
    outcomes.iter().map(|outcome| result(outcome, room)).collect()
}

fn result(outcome: &ToolResult, room: &mut Room) -> Value {
    let output: Value = match attachment::split(outcome, room, block) {
        (text, blocks) if text.len() <= MAX_TEXT && blocks.is_empty() => text.into(),
        (text, blocks) => parts(&text).chain(blocks).collect(),
    };
    let mut result =
        json!({ "type": "function_call_output", "call_id": outcome.call_id, "output": output });
    if let Some(Ok(caller)) = outcome.caller.map(serde_json::from_str::<Literal>) {
        result["caller"] = caller.into();
    }
    result
}

fn block(attachment: &Attachment) -> Option<Value> {
    match attachment.mime_type {
        image if IMAGES.contains(&image) => {
            Some(json!({ "type": "input_image", "image_url": attachment.data_url() }))
        }
        PDF => Some(json!({
            "type": "input_file",
            "filename": format!("attachment-{}.pdf", attachment.number),
            "file_data": attachment.data_url(),
        })),
        _ => None,
    }
}

/// Cutting the text instead would lose the end of the wrapper around external data.
fn parts(mut text: &str) -> impl Iterator<Item = Value> {
    let next = move || {
        let part;
        (part, text) = text.split_at(text.floor_char_boundary(MAX_TEXT));
        (!part.is_empty()).then(|| json!({ "type": "input_text", "text": part }))
    };
    iter::from_fn(next)
}
