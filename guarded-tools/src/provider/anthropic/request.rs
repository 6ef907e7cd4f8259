//! What goes into a request: definitions and results.

use serde_json::{Value, json};

use crate::provider::common::attachment::{self, Attachment, IMAGES, MAX_IMAGE_BYTES, PDF, Unfit};
use crate::provider::common::offer::Offer;
use crate::provider::common::wire;
use crate::{Outcome, ToolInfo};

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

pub(super) fn results(outcomes: &[Outcome]) -> Value {
    let result = |outcome: &Outcome| {
        let (text, blocks) = attachment::split(outcome, block);
        json!({
            "type": "tool_result",
            "tool_use_id": outcome.call_id(),
            "content": attachment::text_or_blocks(wire::never_blank(text), blocks),
            "is_error": wire::is_error(outcome),
        })
    };
    wire::message("user", "content", outcomes.iter().map(result).collect())
}

fn block(attachment: &Attachment) -> Result<Value, Unfit> {
    let (kind, data) = match attachment.mime_type {
        image if IMAGES.contains(&image) => ("image", attachment.base64_up_to(MAX_IMAGE_BYTES)?),
        PDF => ("document", attachment.base64()),
        _ => return Err(Unfit::Type),
    };
    let source = json!({ "type": "base64", "media_type": attachment.mime_type, "data": data });
    Ok(json!({ "type": kind, "source": source }))
}
