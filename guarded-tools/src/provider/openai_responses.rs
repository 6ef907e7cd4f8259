//! OpenAI's Responses API.

use std::iter;

use serde::Deserialize;
use serde_json::{Value, json};

use super::offer::Offer;
use super::reply::{Reading, Reply};
use super::wire::{self, Raw};
use crate::{Error, Outcome, ToolInfo};

/// The longest text that the API takes in one piece.
const MAX_TEXT: usize = 10 << 20;

#[derive(Deserialize)]
struct Body<'a> {
    status: Option<String>,
    incomplete_details: Option<Incomplete>,
    #[serde(borrow)]
    output: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Call<'a> {
    call_id: Option<String>,
    name: String,
    #[serde(borrow)]
    arguments: Option<Raw<'a>>,
    status: Option<String>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Vec<Raw<'a>>,
}

#[derive(Deserialize)]
struct Refusal {
    refusal: String,
}

pub(super) fn definitions(tools: &[ToolInfo], strict: bool) -> Value {
    let define = |Offer { name, description, schema, strict }| {
        json!({
            "type": "function",
            "name": name,
            "description": description,
            "parameters": schema,
            "strict": strict,
        })
    };
    Offer::for_openai(tools, strict).map(define).collect()
}

pub(super) fn read(body: Raw) -> Result<Reply, Error> {
    let Body { status, incomplete_details, output } = wire::object(body, "the body")?;
    match incomplete_details.and_then(|details| details.reason).as_deref() {
        None | Some("") => completed(status)?,
        Some(reason @ "content_filter") => return Err(wire::filtered(reason)),
        Some(reason) => return Err(wire::cut_off(reason)),
    }
    let output = output.ok_or_else(|| wire::malformed("it has no `output`"))?;

    let mut reading = Reading::new(body, output);
    for item in wire::value::<Vec<Raw>>(output.get(), "the output")? {
        match &*wire::kind(item, "an output item")? {
            "function_call" => {
                let Call { call_id, name, arguments, status } = wire::object(item, "a call")?;
                completed(status)?;
                let id = reading.id(item, "call_id", call_id);
                reading.quoted_call(id, name, arguments)?;
            }
            "message" => reading.text += &text(item)?,
            _ => {}
        }
    }
    reading.finish(|output| match output {
        Value::Array(items) => items,
        _ => Vec::new(),
    })
}

/// The status is optional, on a response as on an item.
fn completed(status: Option<String>) -> Result<(), Error> {
    match status.as_deref() {
        None | Some("completed") => Ok(()),
        Some(status @ ("incomplete" | "in_progress" | "queued" | "cancelled")) => {
            Err(wire::cut_off(status))
        }
        Some(status) => Err(wire::failed(status)),
    }
}

fn text(message: Raw) -> Result<String, Error> {
    let mut text = String::new();
    for part in wire::object::<Message>(message, "a message")?.content {
        match &*wire::kind(part, "a content part")? {
            "output_text" => text += &wire::text(part)?,
            "refusal" => {
                let Refusal { refusal } = wire::object(part, "a refusal")?;
                return Err(wire::filtered(&refusal));
            }
            _ => {}
        }
    }
    Ok(text)
}

pub(super) fn result(outcome: &Outcome) -> Value {
    let output = match outcome.text() {
        text if text.len() <= MAX_TEXT => text.into(),
        text => parts(text),
    };
    json!({ "type": "function_call_output", "call_id": outcome.call_id(), "output": output })
}

/// Cutting the text instead would lose the end of the wrapper around external data.
fn parts(mut text: &str) -> Value {
    let next = || {
        let part;
        (part, text) = text.split_at(text.floor_char_boundary(MAX_TEXT));
        (!part.is_empty()).then(|| json!({ "type": "input_text", "text": part }))
    };
    iter::from_fn(next).collect()
}
