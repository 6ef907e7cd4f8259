//! What goes into a request: definitions and results.

use serde_json::{Value, json};

use crate::ToolInfo;
use crate::provider::common::attachment::{self, Attachment};
use crate::provider::common::offer::Offer;
use crate::provider::common::result::ToolResult;
use crate::provider::common::room::{IMAGES, PDF, Room};
use crate::provider::common::wire;

pub(super) fn definitions(tools: &[ToolInfo], strict: bool) -> Value {
    let define = |Offer { name, description, schema, strict }| {
        let mut tool = json!({ "name": name, "description": description, "input_schema": schema });
        // Off is the default, and Claude on Vertex is reported to refuse the key.
        if strict {
            tool["strict"] = true.into();
        }
        tool
    };
    Offer::for_anthropic(tools, strict).map(define).collect()
}

pub(super) fn results(outcomes: &[ToolResult], room: &mut Room) -> Value {
    let result = |outcome: &ToolResult| {
        let (text, blocks) = attachment::split(outcome, room, block);
        json!({
            "type": "tool_result",
            "tool_use_id": outcome.call_id,
            "content": attachment::text_or_blocks(wire::never_blank(text), blocks),
            "is_error": outcome.is_error,
        })
    };
    wire::message("user", "content", outcomes.iter().map(result).collect())
}

fn block(attachment: &Attachment) -> Option<Value> {
    let kind = match attachment.mime_type {
        image if IMAGES.contains(&image) => "image",
        PDF => "document",
        _ => return None,
    };
    let data = attachment.base64();
    let source = json!({ "type": "base64", "media_type": attachment.mime_type, "data": data });
    Some(json!({ "type": kind, "source": source }))
}
