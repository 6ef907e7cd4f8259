//! Amazon Bedrock's Converse API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::offer::Offer;
use super::reply::{Reading, Reply, without_blanks};
use super::wire::{self, Raw};
use crate::{Error, Outcome, ToolInfo};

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
    Offer::for_anthropic(tools, has_strict).map(define).collect()
}

pub(super) fn read(body: Raw) -> Result<Reply, Error> {
    let Body { output, stop_reason } = wire::object(body, "the body")?;
    match &*stop_reason {
        "end_turn" | "tool_use" | "stop_sequence" => {}
        "max_tokens" | "model_context_window_exceeded" => return Err(wire::cut_off(&stop_reason)),
        "guardrail_intervened" | "content_filtered" => return Err(wire::filtered(&stop_reason)),
        _ => return Err(wire::failed(&stop_reason)),
    }
    let output = output.ok_or_else(|| wire::malformed("it has no `output`"))?;
    let Output { message } = wire::object(output, "the output")?;
    let Message { content } = wire::object(message, "the message")?;

    let mut reading = Reading::new(body, message);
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
        if r#type.as_deref() != Some("server_tool_use") {
            let id = reading.id(call, "toolUseId", tool_use_id);
            reading.call(id, name, input);
        }
    }
    reading.finish(|message| without_blanks(message, "content"))
}

pub(super) fn results(outcomes: &[Outcome]) -> Value {
    let block = |outcome: &Outcome| {
        let content = json!([{ "text": wire::never_blank(outcome) }]);
        let mut result = json!({ "toolUseId": outcome.call_id(), "content": content });
        // Some models refuse the field, so it is there only when it says something.
        if wire::is_error(outcome) {
            result["status"] = "error".into();
        }
        json!({ "toolResult": result })
    };
    wire::message("user", "content", outcomes.iter().map(block).collect())
}
