//! Reads a whole response, and mends its echo.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::provider::common::echo;
use crate::provider::common::form::Form;
use crate::provider::common::reading::{Found, Reading, hash};
use crate::provider::common::wire::{self, Raw, Response};
use crate::{Error, Reply};

pub(super) const FORM: Form =
    Form { id: Some("call_id"), takes_id: |id| id.len() <= 64, ..Form::OPENAI };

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
    #[serde(borrow)]
    caller: Option<Raw<'a>>,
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

pub(super) fn read(response: Response) -> Result<Reply, Error> {
    let Body { status, incomplete_details, output } = wire::object(response.body, "the body")?;
    match incomplete_details.and_then(|details| details.reason).as_deref() {
        None | Some("") => completed(status)?,
        Some(reason @ "content_filter") => return Err(wire::filtered(reason)),
        Some(reason) => return Err(wire::cut_off(reason)),
    }
    let output = output.ok_or_else(|| wire::malformed("it has no `output`"))?;

    let mut reading = Reading::new(response, output, &FORM)?;
    for item in wire::value::<Vec<Raw>>(output.get(), "the output")? {
        match &*wire::kind(item, "an output item")? {
            "function_call" => {
                let Call { call_id, name, arguments, caller, status } =
                    wire::object(item, "a call")?;
                completed(status)?;
                let call = Found::new(item, call_id, name, arguments);
                reading.calls.push(Found { caller: unless_direct(caller)?, ..call });
            }
            "message" => reading.text += &text(item)?,
            _ => {}
        }
    }
    let reply = reading.finish(mend)?;
    Ok(Reply { unanswerable: unanswerable(&reply.messages), ..reply })
}

/// An item that waits for the host: a request, or a call of no function that has no output.
fn unanswerable(items: &[Value]) -> Option<String> {
    fn kind(item: &Value) -> &str {
        item["type"].as_str().unwrap_or_default()
    }
    let outputs = items.iter().filter(|item| kind(item).ends_with("_output"));
    let answered: HashSet<_> = outputs.filter_map(|item| item["call_id"].as_str()).collect();
    let waits = |item: &&Value| match kind(item) {
        "function_call" => false,
        kind if kind.ends_with("_call") && item["execution"] != "server" => {
            item["call_id"].as_str().is_some_and(|id| !answered.contains(id))
        }
        kind => kind.ends_with("_request"),
    };
    items.iter().find(waits).map(|item| format!("`{}`", wire::excerpt(kind(item))))
}

/// The model's code can make a call too, and its output must then name that code.
fn unless_direct(caller: Option<Raw>) -> Result<Option<String>, Error> {
    let Some(caller) = caller else { return Ok(None) };
    Ok((wire::kind(caller, "a call's `caller`")? != "direct").then(|| caller.get().to_owned()))
}

fn mend(output: Value) -> Vec<Value> {
    let mut items = echo::items(output);
    // The API refuses reasoning that led to nothing.
    while items.pop_if(|item| item["type"] == "reasoning").is_some() {}
    for item in &mut items {
        if wire::is_one_of(item, &["message", "reasoning", "function_call"]) {
            echo::drop_nulls(item);
        }
        if item["type"] == "reasoning" {
            require_id(item, "rs");
            echo::require(item, "summary", json!([]));
        } else if item["type"] == "message" {
            require_id(item, "msg");
            echo::require(item, "role", "assistant");
            echo::require(item, "status", "completed");
            let parts = echo::list_mut(item, "content").iter_mut();
            for part in parts.filter(|part| part["type"] == "output_text") {
                echo::drop_nulls(part);
                echo::require(part, "annotations", json!([]));
            }
        }
    }
    items
}

fn require_id(item: &mut Value, prefix: &str) {
    if item.get("id").is_none() {
        item["id"] = format!("{prefix}_{:x}", hash(&item.to_string())).into();
    }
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
