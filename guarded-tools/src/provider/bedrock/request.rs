//! What goes into a request: definitions and results.

use serde_json::{Value, json};

use crate::ToolInfo;
use crate::provider::common::attachment::{self, Attachment};
use crate::provider::common::offer::{Offer, PORTABLE};
use crate::provider::common::reading::hash;
use crate::provider::common::result::ToolResult;
use crate::provider::common::room::{IMAGES, PDF, Room};
use crate::provider::common::wire;

const DOCUMENTS: [(&str, &str); 9] = [
    (PDF, "pdf"),
    ("text/csv", "csv"),
    ("text/html", "html"),
    ("text/markdown", "md"),
    ("text/plain", "txt"),
    ("application/msword", "doc"),
    ("application/vnd.ms-excel", "xls"),
    ("application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"),
];

pub(super) fn definitions(tools: &[ToolInfo], has_strict: bool) -> Value {
    let define = |Offer { name, description, mut schema, strict }| {
        // Nova takes only `type`, `properties` and `required` at the root.
        if let Some(root) = schema.as_object_mut().filter(|_| !has_strict) {
            root.remove("additionalProperties");
        }
        let mut spec =
            json!({ "name": name, "description": description, "inputSchema": { "json": schema } });
        // Only some models know the field.
        if has_strict {
            spec["strict"] = strict.into();
        }
        json!({ "toolSpec": spec })
    };
    match has_strict {
        true => Offer::for_anthropic(tools, true).map(define).collect(),
        false => tools.iter().map(|tool| define(Offer::new(tool, &PORTABLE))).collect(),
    }
}

pub(super) fn results(outcomes: &[ToolResult], room: &mut Room) -> Value {
    let result = |outcome: &ToolResult| {
        let (text, mut content) = attachment::split(outcome, room, |media| block(media, outcome));
        content.insert(0, json!({ "text": wire::never_blank(text) }));
        let mut result = json!({ "toolUseId": outcome.call_id, "content": content });
        // Some models refuse the field, so it is there only when it says something.
        if outcome.is_error {
            result["status"] = "error".into();
        }
        json!({ "toolResult": result })
    };
    wire::message("user", "content", outcomes.iter().map(result).collect())
}

fn block(attachment: &Attachment, outcome: &ToolResult) -> Option<Value> {
    let source = || json!({ "bytes": attachment.base64() });
    if IMAGES.contains(&attachment.mime_type) {
        let format = attachment.mime_type.trim_start_matches("image/");
        return Some(json!({ "image": { "format": format, "source": source() } }));
    }
    let known = DOCUMENTS.iter().find(|(mime_type, _)| *mime_type == attachment.mime_type);
    let (_, format) = known?;
    // No two documents of a conversation may have the same name.
    let name = format!("attachment-{}-{:x}", attachment.number, hash(&outcome.call_id));

    Some(json!({ "document": { "format": format, "name": name, "source": source() } }))
}
