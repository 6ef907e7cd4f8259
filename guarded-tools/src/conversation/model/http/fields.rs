//! The fields that a model's settings add to each request.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::settings::{Settings, invalid};
use crate::Error;
use crate::Provider::*;

/// The conversation's own fields. Through these a model could lose the library's notices, or read a
/// history that the session has not seen.
const RESERVED: [&str; 12] = [
    "model",
    "stream",
    "messages",
    "input",
    "contents",
    "system",
    "instructions",
    "systemInstruction",
    "system_instruction",
    "conversation",
    "previous_response_id",
    "previous_interaction_id",
];

/// What an API refuses in a request without tools.
const ABOUT_TOOLS: [&str; 3] = ["tool_choice", "toolConfig", "parallel_tool_calls"];

pub(super) struct Fields(Map<String, Value>);

#[derive(Serialize)]
#[serde(untagged)]
enum Field<'a> {
    Kept(&'a RawValue),
    Set(Value),
}

impl Fields {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let mut fields = match (settings.provider, settings.streams) {
            (Gemini, _) | (_, false) => json!({}),
            (OpenAiChat, _) => {
                json!({ "stream": true, "stream_options": { "include_usage": true } })
            }
            _ => json!({ "stream": true }),
        };
        if let Some(limit) = settings.max_tokens {
            let limit = match settings.provider {
                OpenAiResponses => json!({ "max_output_tokens": limit }),
                OpenAiChat => json!({ "max_completion_tokens": limit }),
                Gemini => json!({ "generationConfig": { "maxOutputTokens": limit } }),
                GeminiInteractions => {
                    json!({ "generation_config": { "max_output_tokens": limit } })
                }
                Bedrock => json!({ "inferenceConfig": { "maxTokens": limit } }),
                Anthropic | Mcp => json!({ "max_tokens": limit }),
            };
            merge(&mut fields, &limit);
        }
        for extra in &settings.extras {
            check(extra)?;
            merge(&mut fields, extra);
        }
        let Value::Object(mut fields) = fields else { unreachable!("objects merge into one") };
        // They are among the model's definitions.
        fields.remove("tools");
        Ok(Self(fields))
    }

    /// The history stays the text that it is.
    pub fn add_to(&self, body: &str) -> Result<Vec<u8>, Error> {
        let not_json = |error| invalid("a request's body is not a JSON object").caused_by(error);
        let given: BTreeMap<String, &RawValue> = serde_json::from_str(body).map_err(not_json)?;
        let has_tools = given.contains_key("tools") || given.contains_key("toolConfig");
        let mut all: BTreeMap<_, _> =
            given.iter().map(|(key, raw)| (key, Field::Kept(raw))).collect();
        for (key, value) in &self.0 {
            if value.is_null() || !has_tools && ABOUT_TOOLS.contains(&&**key) {
                all.remove(key);
                continue;
            }
            let old = given.get(key).map_or("null", |raw| raw.get());
            let mut field = old.parse().map_err(not_json)?;
            merge(&mut field, value);
            all.insert(key, Field::Set(field));
        }
        serde_json::to_vec(&all).map_err(not_json)
    }
}

fn check(extra: &Value) -> Result<(), Error> {
    let fields = extra.as_object().ok_or_else(|| invalid("`extra` takes a JSON object"))?;
    if let Some(key) = RESERVED.iter().find(|key| fields.contains_key(**key)) {
        return Err(invalid(format!("`extra` cannot set `{key}`, which the conversation decides")));
    }
    if extra["toolConfig"].get("tools").is_some()
        || !fields.get("tools").is_none_or(Value::is_array)
    {
        return Err(invalid("`extra` takes more tools as a list under `tools`"));
    }
    Ok(())
}

fn merge(old: &mut Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.iter().for_each(|(key, new)| merge(old.entry(key).or_insert(Value::Null), new));
        }
        (old, new) => *old = new.clone(),
    }
}
