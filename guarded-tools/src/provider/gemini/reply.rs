//! Reads a whole response, and mends its echo.

use serde::Deserialize;
use serde_json::Value;

use crate::provider::common::echo;
use crate::provider::common::form::Form;
use crate::provider::common::reading::{Found, Reading};
use crate::provider::common::wire::{self, Raw, Response};
use crate::{Error, Reply};

/// Without an id, Gemini pairs a result with its call by name and position.
pub(super) const FORM: Form = Form { punctuation: "_-.:", id: None, ..Form::new("args") };

/// What the model writes by itself. A part has one of these, or only a signature.
const OWN_PARTS: [&str; 3] = ["text", "functionCall", "inlineData"];

const FILTERS: [&str; 9] = [
    "SAFETY",
    "RECITATION",
    "LANGUAGE",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "MODEL_ARMOR",
    "ESCALATION",
    "PUP_LIMITED_DISABLED",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    #[serde(borrow, default)]
    candidates: Vec<Raw<'a>>,
    prompt_feedback: Option<Feedback>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    #[serde(borrow)]
    content: Option<Raw<'a>>,
    finish_reason: Option<String>,
    finish_message: Option<String>,
    continuation_token: Option<String>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow, default)]
    parts: Vec<Raw<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    text: Option<String>,
    thought: Option<bool>,
    #[serde(borrow)]
    function_call: Option<Raw<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call<'a> {
    id: Option<String>,
    name: String,
    #[serde(borrow)]
    args: Option<Raw<'a>>,
    #[serde(borrow)]
    partial_args: Option<Raw<'a>>,
    will_continue: Option<bool>,
}

pub(super) fn read(response: Response) -> Result<Reply, Error> {
    let Body { candidates, prompt_feedback } = wire::object(response.body, "the body")?;
    if let Some(reason) = prompt_feedback.and_then(|feedback| feedback.block_reason) {
        return Err(wire::filtered(&reason));
    }
    let candidate = candidates.first().ok_or_else(|| wire::malformed("it has no candidates"))?;
    let Candidate { content, finish_reason, finish_message, continuation_token } =
        wire::object(candidate, "the first candidate")?;
    let goes_on = finish_reason.as_deref() == Some("CONTINUATION");
    let token = continuation_token.filter(|token| goes_on && !token.is_empty());
    match finish_reason.as_deref() {
        Some("STOP") => {}
        Some(_) if token.is_some() => {}
        None => return Err(wire::cut_off("it has no `finishReason`")),
        Some(reason @ ("MAX_TOKENS" | "CONTINUATION")) => return Err(wire::cut_off(reason)),
        Some(reason) if FILTERS.contains(&reason.trim_start_matches("IMAGE_")) => {
            return Err(wire::filtered(reason));
        }
        Some(reason) => {
            let detail = finish_message.map(|message| format!(": {message}")).unwrap_or_default();
            return Err(wire::failed(&format!("{reason}{detail}")));
        }
    }
    let Some(content) = content else { return Ok(Reply::EMPTY.continued_by(token)) };

    let mut reading = Reading::new(response, content, &FORM)?;
    let Content { parts } = wire::object(content, "the content")?;
    for part in parts {
        let Part { text, thought, function_call } = wire::object(part, "a part")?;
        reading.text.extend(text.filter(|_| thought != Some(true)));
        let Some(raw) = function_call else { continue };
        let call: Call = wire::object(raw, "a function call")?;
        if call.partial_args.is_some() || call.will_continue == Some(true) {
            return Err(wire::cut_off("a call has only part of its arguments"));
        }
        reading.calls.push(Found { entry: part, ..Found::new(raw, call.id, call.name, call.args) });
    }
    let reply = reading.finish(|mut content| {
        echo::require(&mut content, "role", "model");
        echo::without_blanks(content, "parts").into_iter().collect()
    })?;
    let external = echo::blocks(&reply.messages, "parts").any(is_external);
    Ok(Reply { external, ..reply }.continued_by(token))
}

fn is_external(part: &Value) -> bool {
    let mut fields = part.as_object().into_iter().flatten();
    OWN_PARTS.iter().all(|key| part[key].is_null())
        && fields.any(|(key, value)| !key.starts_with("thought") && !value.is_null())
}
