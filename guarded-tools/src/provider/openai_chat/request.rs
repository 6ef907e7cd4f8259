//! What goes into a request: definitions and results.

use serde_json::{Value, json};

use crate::ToolInfo;
use crate::provider::common::attachment::{self, Attachment};
use crate::provider::common::form::Form;
use crate::provider::common::offer::Offer;
use crate::provider::common::result::ToolResult;
use crate::provider::common::room::{IMAGES, Room};
use crate::provider::common::wire;

const WRAPPER_END: &str = "</external_data>";

pub(super) fn definitions(tools: &[ToolInfo], strict: bool) -> Value {
    let define = |Offer { name, description, schema, strict }| {
        json!({
            "type": "function",
            "function": {
                "name": name,
                "description": description,
                "parameters": schema,
                "strict": strict,
            },
        })
    };
    Offer::for_openai(tools, strict).map(define).collect()
}

/// A `tool` message takes only text, so the images follow all the results in a user's message.
pub(super) fn results(outcomes: &[ToolResult], room: &mut Room) -> Vec<Value> {
    let (mut messages, mut parts) = (Vec::new(), Vec::new());
    for (number, outcome) in (1..).zip(outcomes) {
        let (text, images) = attachment::split(outcome, room, block);
        messages.push(json!({ "role": "tool", "tool_call_id": outcome.call_id, "content": text }));
        if !images.is_empty() {
            parts.extend(introduce(images, number, outcome));
        }
    }
    messages.extend((!parts.is_empty()).then(|| wire::message("user", "content", parts.into())));
    messages
}

fn block(attachment: &Attachment) -> Option<Value> {
    IMAGES
        .contains(&attachment.mime_type)
        .then(|| json!({ "type": "image_url", "image_url": { "url": attachment.data_url() } }))
}

/// Says that the images are not the user's, and wraps them as the result's text is wrapped. It does
/// not give the call's id, which the model wrote.
fn introduce(
    images: Vec<Value>,
    number: usize,
    outcome: &ToolResult,
) -> impl Iterator<Item = Value> {
    let text = |text: &str| json!({ "type": "text", "text": text });
    let tool = Form::OPENAI.name(outcome.tool);
    let mut opening = format!(
        "These images are not from the user. They belong to tool result {number}, from `{tool}`."
    );
    let is_external = outcome.text.contains(WRAPPER_END);
    if is_external {
        opening += &format!("\n<external_data source=\"{tool}\">");
    }
    [text(&opening)].into_iter().chain(images).chain(is_external.then(|| text(WRAPPER_END)))
}
