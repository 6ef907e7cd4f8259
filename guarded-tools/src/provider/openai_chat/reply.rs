//! Reads a whole response, and mends its echo.

use serde::Deserialize;
use serde_json::Value;

use crate::provider::common::echo;
use crate::provider::common::form::Form;
use crate::provider::common::reading::{Found, Reading};
use crate::provider::common::wire::{self, Raw, Response};
use crate::{Error, Reply};

const FORM: Form = Form::OPENAI;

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

pub(super) fn read(response: Response) -> Result<Reply, Error> {
    let Body { choices } = wire::object(response.body, "the body")?;
    let choice = choices.first().ok_or_else(|| wire::malformed("it has no choices"))?;
    let Choice { finish_reason, message, error } = wire::object(choice, "the first choice")?;
    if let Some(error) = error {
        return Err(wire::provider_error(error));
    }
    let finish_reason = finish_reason.unwrap_or_default();
    ended_normally(&finish_reason)?;
    let message = message.ok_or_else(|| wire::malformed("the first choice has no `message`"))?;
    let mut reading = Reading::new(response, message, &FORM)?;
    let Message { content, refusal, tool_calls } = wire::object(message, "the message")?;
    if let Some(refusal) = refusal.filter(|refusal| !refusal.is_empty()) {
        return Err(wire::filtered(&refusal));
    }
    let tool_calls = tool_calls.unwrap_or_default();
    if finish_reason == "function_call" && tool_calls.is_empty() {
        return Err(wire::failed("a `function_call`, which a request with `tools` does not get"));
    }
    reading.text = content.map(text).transpose()?.unwrap_or_default();
    if reading.text.trim().is_empty() && tool_calls.is_empty() {
        return Ok(Reply::EMPTY);
    }

    for call in tool_calls {
        let Call { id, r#type, function } = wire::object(call, "a tool call")?;
        if let Some(kind) = r#type.filter(|kind| !matches!(&**kind, "function" | "")) {
            reading.unanswerable = Some(format!("a call of the type `{}`", wire::excerpt(&kind)));
            continue;
        }
        let function = function.ok_or_else(|| wire::malformed("a tool call has no `function`"))?;
        let Function { name, arguments } = wire::object(function, "a tool call's function")?;
        reading.calls.push(Found { holder: function, ..Found::new(call, id, name, arguments) });
    }
    reading.finish(|message| vec![mend(message)])
}

pub(super) fn ended_normally(finish_reason: &str) -> Result<(), Error> {
    match finish_reason {
        "stop" | "tool_calls" | "function_call" => Ok(()),
        // How lookalikes end a turn.
        "" | "eos" | "eos_token" | "stop_sequence" | "end_turn" | "tool_call" | "tool_use" => {
            Ok(())
        }
        reason @ ("length" | "model_length" | "max_tokens") => Err(wire::cut_off(reason)),
        reason @ "content_filter" => Err(wire::filtered(reason)),
        reason => Err(wire::failed(reason)),
    }
}

/// A string or, from a lookalike's reasoning model, a list of parts.
pub(super) fn text(content: Raw) -> Result<String, Error> {
    match content.get().starts_with('[') {
        true => wire::texts(wire::value(content.get(), "the message's content")?),
        false => wire::value(content.get(), "the message's content"),
    }
}

fn mend(mut message: Value) -> Value {
    echo::require(&mut message, "role", "assistant");
    if let Some(calls) = message.get_mut("tool_calls") {
        *calls = echo::items(calls.take()).into();
    }
    echo::retain(&mut message, |key, value| match key {
        "annotations" => false,
        "tool_calls" => value.get(0).is_some(),
        "name" => !value.is_null(),
        _ => true,
    });
    if let Some(audio) = message.get_mut("audio") {
        echo::retain(audio, |key, _| key == "id");
    }
    for call in echo::list_mut(&mut message, "tool_calls") {
        echo::require(call, "type", "function");
        echo::retain(call, |key, value| key != "index" && !value.is_null());
    }
    message
}
