//! OpenAI's Chat Completions API and its lookalikes.

use serde::Deserialize;
use serde_json::{Value, json};

use super::offer::Offer;
use super::reply::{Reading, Reply};
use super::wire::{self, Raw};
use crate::{Error, Outcome, ToolInfo};

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    choices: Vec<Raw<'a>>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    finish_reason: Option<String>,
    #[serde(borrow)]
    message: Option<Raw<'a>>,
    /// Gateways put here what went wrong after the model had begun.
    #[serde(borrow)]
    error: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<Raw<'a>>,
    refusal: Option<String>,
    #[serde(borrow)]
    tool_calls: Option<Vec<Raw<'a>>>,
}

#[derive(Deserialize)]
struct Call<'a> {
    id: Option<String>,
    r#type: Option<String>,
    #[serde(borrow)]
    function: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Function<'a> {
    name: String,
    #[serde(borrow)]
    arguments: Option<Raw<'a>>,
}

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

pub(super) fn read(body: Raw) -> Result<Reply, Error> {
    let Body { choices } = wire::object(body, "the body")?;
    let choice = choices.first().ok_or_else(|| wire::malformed("it has no choices"))?;
    let Choice { finish_reason, message, error } = wire::object(choice, "the first choice")?;
    if let Some(error) = error {
        return Err(wire::provider_error(error));
    }
    match finish_reason.as_deref().unwrap_or_default() {
        "stop" | "tool_calls" => {}
        // How lookalikes end a turn.
        "" | "eos" | "eos_token" | "stop_sequence" => {}
        reason @ ("length" | "model_length") => return Err(wire::cut_off(reason)),
        reason @ "content_filter" => return Err(wire::filtered(reason)),
        reason => return Err(wire::failed(reason)),
    }
    let message = message.ok_or_else(|| wire::malformed("the first choice has no `message`"))?;
    let Message { content, refusal, tool_calls } = wire::object(message, "the message")?;
    if let Some(refusal) = refusal.filter(|refusal| !refusal.is_empty()) {
        return Err(wire::filtered(&refusal));
    }
    let tool_calls = tool_calls.unwrap_or_default();
    let text = content.map(text).transpose()?.unwrap_or_default();
    if text.trim().is_empty() && tool_calls.is_empty() {
        return Ok(Reply::EMPTY);
    }

    let mut reading = Reading::new(body, message);
    reading.text = text;
    for call in tool_calls {
        let Call { id, r#type, function } = wire::object(call, "a tool call")?;
        if r#type.is_some_and(|kind| !matches!(&*kind, "function" | "")) {
            continue;
        }
        let function = function.ok_or_else(|| wire::malformed("a tool call has no `function`"))?;
        let Function { name, arguments } = wire::object(function, "a tool call's function")?;
        let id = reading.id(call, "id", id);
        reading.quoted_call(id, name, arguments)?;
    }
    reading.finish(|message| vec![message])
}

/// A string or, from a lookalike's reasoning model, a list of parts.
fn text(content: Raw) -> Result<String, Error> {
    if !content.get().starts_with('[') {
        return wire::value(content.get(), "the message's content");
    }
    let mut text = String::new();
    for part in wire::value::<Vec<Raw>>(content.get(), "the message's content")? {
        if wire::kind(part, "a content part")? == "text" {
            text += &wire::text(part)?;
        }
    }
    Ok(text)
}

pub(super) fn result(outcome: &Outcome) -> Value {
    json!({ "role": "tool", "tool_call_id": outcome.call_id(), "content": outcome.text() })
}
