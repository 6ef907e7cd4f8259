//! Gemini's `generateContent`.

use serde::Deserialize;
use serde_json::{Value, json};

use super::offer::{GEMINI, Offer};
use super::reply::{Reading, Reply, without_blanks};
use super::wire::{self, Raw};
use crate::{Error, Outcome, ToolInfo};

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

pub(super) fn definitions(tools: &[ToolInfo]) -> Value {
    if tools.is_empty() {
        return json!([]);
    }
    let declare = |tool| {
        let Offer { name, description, schema, .. } = Offer::new(tool, &GEMINI);
        json!({ "name": name, "description": description, "parametersJsonSchema": schema })
    };
    json!([{ "functionDeclarations": tools.iter().map(declare).collect::<Value>() }])
}

pub(super) fn read(body: Raw) -> Result<Reply, Error> {
    let Body { candidates, prompt_feedback } = wire::object(body, "the body")?;
    if let Some(reason) = prompt_feedback.and_then(|feedback| feedback.block_reason) {
        return Err(wire::filtered(&reason));
    }
    let candidate = candidates.first().ok_or_else(|| wire::malformed("it has no candidates"))?;
    let Candidate { content, finish_reason, finish_message } =
        wire::object(candidate, "the first candidate")?;
    match finish_reason.as_deref() {
        Some("STOP") => {}
        None => return Err(wire::cut_off("it has no `finishReason`")),
        Some(reason @ "MAX_TOKENS") => return Err(wire::cut_off(reason)),
        Some(reason) if is_filter(reason) => return Err(wire::filtered(reason)),
        Some(reason) => {
            let detail = finish_message.map(|message| format!(": {message}")).unwrap_or_default();
            return Err(wire::failed(&format!("{reason}{detail}")));
        }
    }
    let Some(content) = content else { return Ok(Reply::EMPTY) };
    let Content { parts } = wire::object(content, "the content")?;

    let mut reading = Reading::new(body, content);
    for part in parts {
        let Part { text, thought, function_call } = wire::object(part, "a part")?;
        reading.text.extend(text.filter(|_| thought != Some(true)));
        let Some(call) = function_call else { continue };
        let call: Call = wire::object(call, "a function call")?;
        if call.partial_args.is_some() || call.will_continue == Some(true) {
            return Err(wire::cut_off("a call has only part of its arguments"));
        }
        // Without an id, Gemini pairs a result with its call by name and position.
        reading.call(call.id.unwrap_or_default(), call.name, call.args);
    }
    reading.finish(|content| without_blanks(content, "parts"))
}

fn is_filter(reason: &str) -> bool {
    let filters =
        ["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"];
    filters.contains(&reason.trim_start_matches("IMAGE_"))
}

pub(super) fn results(outcomes: &[Outcome]) -> Value {
    let part = |outcome: &Outcome| {
        // As a string, an output can have no `$ref` key, which Gemini would try to follow.
        let key = if wire::is_error(outcome) { "error" } else { "output" };
        let mut response = json!({ "name": outcome.tool(), "response": { key: outcome.text() } });
        if !outcome.call_id().is_empty() {
            response["id"] = outcome.call_id().into();
        }
        json!({ "functionResponse": response })
    };
    wire::message("user", "parts", outcomes.iter().map(part).collect())
}
