//! What a server sends: definitions and results.

use serde_json::{Value, json};

use crate::provider::common::attachment::{self, Attachment};
use crate::provider::common::offer::{Offer, PORTABLE};
use crate::provider::common::result::ToolResult;
use crate::provider::common::room::Room;
use crate::{ToolInfo, Verb};

pub(super) fn definitions(tools: &[ToolInfo], _strict: bool) -> Value {
    let define = |tool| {
        let Offer { name, description, schema, .. } = Offer::new(tool, &PORTABLE);
        json!({
            "name": name,
            "description": description,
            "inputSchema": schema,
            "annotations": annotations(tool),
        })
    };
    tools.iter().map(define).collect()
}

/// Clients skip their own prompt for a read-only tool, so a reader with a destination is not one.
/// A declaration does not say whether a tool is idempotent, and the default is that it is not.
/// Nor does it say whether a write only adds, which is what `destructiveHint: false` promises.
fn annotations(tool: &ToolInfo) -> Value {
    let sends = tool.permissions().iter().any(|held| matches!(held.verb(), Verb::Send | Verb::Pay));
    let changes = tool.permissions().iter().any(|held| held.verb() != Verb::Read);
    json!({
        "readOnlyHint": !tool.decl.is_sink(),
        "destructiveHint": changes || tool.irreversible(),
        "openWorldHint": tool.external_data() || sends || tool.decl.input.has_destination(),
    })
}

/// Revisions before 2026-07-28, which requires `resultType`, let it pass as an extra field.
pub(super) fn result(outcome: &ToolResult) -> Value {
    let mut room = Room::MCP;
    let (text, mut content) = attachment::split(outcome, &mut room, block);
    content.insert(0, json!({ "type": "text", "text": text }));
    json!({ "resultType": "complete", "content": content, "isError": outcome.is_error })
}

/// Audio is a resource too, since the first revision has no block for it.
fn block(attachment: &Attachment) -> Option<Value> {
    let (mime_type, data) = (attachment.mime_type, attachment.base64());
    if mime_type.starts_with("image/") {
        return Some(json!({ "type": "image", "data": data, "mimeType": mime_type }));
    }
    let uri = format!("attachment:{}", attachment.number);
    let resource = json!({ "uri": uri, "mimeType": mime_type, "blob": data });
    Some(json!({ "type": "resource", "resource": resource }))
}

#[cfg(feature = "mcp")]
pub(crate) fn outcome(outcome: &crate::Outcome) -> Value {
    result(&outcome.into())
}
