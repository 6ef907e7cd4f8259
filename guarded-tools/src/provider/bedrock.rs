//! Amazon Bedrock's Converse API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::attachment::{self, Attachment, IMAGES, MAX_IMAGE_BYTES, PDF, Unfit};
use super::offer::{Offer, PORTABLE};
use super::reading::{Form, Reading, hash, is_plain};
use super::wire::{self, Raw, Response};
use super::{Reply, echo};
use crate::{Error, Outcome, ToolInfo};

const FORM: Form = Form::new("input");

/// The blocks that the model writes by itself.
const OWN_BLOCKS: [&str; 5] = ["text", "reasoningContent", "citationsContent", "toolUse", "image"];

const MAX_DOCUMENT_BYTES: usize = 4_500_000;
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    #[serde(borrow)]
    output: Option<Raw<'a>>,
    stop_reason: String,
}

#[derive(Deserialize)]
struct Output<'a> {
    #[serde(borrow)]
    message: Raw<'a>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Vec<Raw<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block<'a> {
    text: Option<String>,
    #[serde(borrow)]
    citations_content: Option<Raw<'a>>,
    #[serde(borrow)]
    tool_use: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Cited<'a> {
    #[serde(borrow, default)]
    content: Vec<Raw<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolUse<'a> {
    tool_use_id: Option<String>,
    name: String,
    #[serde(borrow)]
    input: Option<Raw<'a>>,
    r#type: Option<String>,
}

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

pub(super) fn read(response: Response) -> Result<Reply, Error> {
    let Body { output, stop_reason } = wire::object(response.body, "the body")?;
    match &*stop_reason {
        "end_turn" | "tool_use" | "stop_sequence" => {}
        "max_tokens" | "model_context_window_exceeded" => return Err(wire::cut_off(&stop_reason)),
        "guardrail_intervened" | "content_filtered" => return Err(wire::filtered(&stop_reason)),
        _ => return Err(wire::failed(&stop_reason)),
    }
    let output = output.ok_or_else(|| wire::malformed("it has no `output`"))?;
    let Output { message } = wire::object(output, "the output")?;

    let mut reading = Reading::new(response, message, &FORM)?;
    let Message { content } = wire::object(message, "the message")?;
    for block in content {
        let Block { text, citations_content, tool_use } = wire::object(block, "a content block")?;
        reading.text.extend(text);
        if let Some(cited) = citations_content {
            for piece in wire::object::<Cited>(cited, "a block with citations")?.content {
                reading.text += &wire::text(piece)?;
            }
        }
        let Some(call) = tool_use else { continue };
        let ToolUse { tool_use_id, name, input, r#type } = wire::object(call, "a `toolUse` block")?;
        if r#type.as_deref() == Some("server_tool_use") {
            reading.arguments(call, input)?;
        } else {
            let id = tool_use_id.filter(|id| id.len() <= 64 && is_plain(id, "_.:-"));
            let id = reading.id(call, "toolUseId", id);
            let call = reading.call(id, call, name, input)?;
            reading.calls.push(call);
        }
    }
    let reply = reading.finish(|message| mend(message).into_iter().collect())?;
    let external = echo::blocks(&reply.messages, "content").any(is_external);
    Ok(Reply { external, ..reply })
}

fn mend(mut message: Value) -> Option<Value> {
    echo::require(&mut message, "role", "assistant");
    for block in echo::list_mut(&mut message, "content") {
        echo::drop_nulls(block);
        if let Some(call) = block.get_mut("toolUse") {
            // A request knows no other type.
            echo::retain(call, |key, value| key != "type" || value == "server_tool_use");
        }
        if let Some(reasoning) = block.get_mut("reasoningContent") {
            echo::drop_nulls(reasoning);
            if let Some(text) = reasoning.get_mut("reasoningText") {
                echo::drop_nulls(text);
                echo::require(text, "text", "");
            }
        }
        echo::retain(block, |key, value| key != "reasoningContent" || *value != json!({}));
    }
    let is_thought = |block: &Value| block.get("reasoningContent").is_some();
    echo::without_last_thoughts(echo::without_blanks(message, "content")?, is_thought)
}

fn is_external(block: &Value) -> bool {
    let mut kinds = block.as_object().into_iter().flat_map(|block| block.keys());
    let citations = echo::list(&block["citationsContent"], "citations");
    kinds.any(|kind| !OWN_BLOCKS.contains(&&**kind))
        || block["toolUse"]["type"] == "server_tool_use"
        || citations.iter().any(|citation| !citation["location"]["web"].is_null())
}

pub(super) fn results(outcomes: &[Outcome]) -> Value {
    let result = |outcome: &Outcome| {
        let (text, mut content) = attachment::split(outcome, |media| block(media, outcome));
        content.insert(0, json!({ "text": wire::never_blank(text) }));
        let mut result = json!({ "toolUseId": outcome.call_id(), "content": content });
        // Some models refuse the field, so it is there only when it says something.
        if wire::is_error(outcome) {
            result["status"] = "error".into();
        }
        json!({ "toolResult": result })
    };
    wire::message("user", "content", outcomes.iter().map(result).collect())
}

fn block(attachment: &Attachment, outcome: &Outcome) -> Result<Value, Unfit> {
    let source = |limit| attachment.base64_up_to(limit).map(|bytes| json!({ "bytes": bytes }));
    if IMAGES.contains(&attachment.mime_type) {
        let format = attachment.mime_type.trim_start_matches("image/");
        return Ok(json!({ "image": { "format": format, "source": source(MAX_IMAGE_BYTES)? } }));
    }
    let known = DOCUMENTS.iter().find(|(mime_type, _)| *mime_type == attachment.mime_type);
    let (_, format) = known.ok_or(Unfit::Type)?;
    // No two documents of a conversation may have the same name.
    let name = format!("attachment-{}-{:x}", attachment.number, hash(outcome.call_id()));
    let source = source(MAX_DOCUMENT_BYTES)?;
    Ok(json!({ "document": { "format": format, "name": name, "source": source } }))
}
