//! Reads a whole response, and mends its echo.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::provider::common::echo;
use crate::provider::common::form::{Form, is_plain};
use crate::provider::common::reading::{Found, Reading};
use crate::provider::common::wire::{self, Raw, Response};
use crate::{Error, Reply};

pub(super) const FORM: Form = Form {
    id: Some("toolUseId"),
    takes_id: |id| id.len() <= 64 && is_plain(id, "_.:-"),
    ..Form::new("input")
};

/// The blocks that the model writes by itself.
const OWN_BLOCKS: [&str; 5] = ["text", "reasoningContent", "citationsContent", "toolUse", "image"];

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

pub(super) fn read(response: Response) -> Result<Reply, Error> {
    let Body { output, stop_reason } = wire::object(response.body, "the body")?;
    match &*stop_reason {
        "end_turn" | "tool_use" | "stop_sequence" => {}
        "max_tokens" => return Err(wire::cut_off(&stop_reason)),
        "model_context_window_exceeded" => return Err(wire::overflowed(&stop_reason)),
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
            reading
                .calls
                .push(Found { entry: block, ..Found::new(call, tool_use_id, name, input) });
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
    echo::without_last_thoughts(echo::without_blanks(message, "content")?, is_thought)
}

pub(super) fn is_thought(block: &Value) -> bool {
    block.get("reasoningContent").is_some()
}

fn is_external(block: &Value) -> bool {
    let mut kinds = block.as_object().into_iter().flat_map(|block| block.keys());
    let citations = echo::list(&block["citationsContent"], "citations");
    kinds.any(|kind| !OWN_BLOCKS.contains(&&**kind))
        || block["toolUse"]["type"] == "server_tool_use"
        || citations.iter().any(|citation| cites_a_search(&citation["location"]))
}

/// The other locations are in documents that the host sent.
fn cites_a_search(location: &Value) -> bool {
    let mut kinds = location.as_object().into_iter().flatten();
    kinds.any(|(kind, place)| !kind.starts_with("document") && !place.is_null())
}
