//! What goes into a request: definitions and results.

use serde_json::{Value, json};

use super::reply::FORM;
use crate::ToolInfo;
use crate::provider::common::attachment::{self, Attachment};
use crate::provider::common::offer::{GEMINI, Offer};
use crate::provider::common::result::ToolResult;
use crate::provider::common::room::{PDF, Room};
use crate::provider::common::wire;

pub(super) fn definitions(tools: &[ToolInfo], _strict: bool) -> Value {
    if tools.is_empty() {
        return json!([]);
    }
    let declare = |tool| {
        let Offer { name, description, schema, .. } = Offer::new(tool, &GEMINI);
        json!({ "name": name, "description": description, "parametersJsonSchema": schema })
    };
    json!([{ "functionDeclarations": tools.iter().map(declare).collect::<Value>() }])
}

pub(super) fn results(outcomes: &[ToolResult], room: &mut Room) -> Value {
    let part = |outcome: &ToolResult| {
        let (text, parts) = attachment::split(outcome, room, block);
        // As a string, an output can have no `$ref` key, which Gemini would try to follow.
        let key = if outcome.is_error { "error" } else { "output" };
        let mut response = json!({ "name": FORM.name(outcome.tool), "response": { key: text } });
        if !outcome.call_id.is_empty() {
            response["id"] = (*outcome.call_id).into();
        }
        if !parts.is_empty() {
            response["parts"] = parts.into();
        }
        json!({ "functionResponse": response })
    };
    wire::message("user", "parts", outcomes.iter().map(part).collect())
}

fn block(attachment: &Attachment) -> Option<Value> {
    match attachment.mime_type {
        mime_type @ ("image/png" | "image/jpeg" | "image/webp" | PDF) => {
            Some(json!({ "inlineData": { "mimeType": mime_type, "data": attachment.base64() } }))
        }
        _ => None,
    }
}
