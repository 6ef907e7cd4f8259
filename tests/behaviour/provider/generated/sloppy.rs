//! Spoils a response in the ways that lookalikes, gateways and models do.

use fastrand::Rng;
use guarded_tools::Provider::{self, *};
use serde_json::{Value, json};

/// What only the provider can write, so that nobody else could mend it.
const OPAQUE: [&str; 13] = [
    "program",
    "web_search_call",
    "server_tool_use",
    "web_search_tool_result",
    "google_search_result",
    "redacted_thinking",
    "redactedContent",
    "codeExecutionResult",
    "toolResult",
    "citationsContent",
    "citations",
    "summary",
    "$raw",
];

pub fn spoil(provider: Provider, whole: &mut Value, rng: &mut Rng) {
    let turn = match provider {
        OpenAiResponses => "/output",
        OpenAiChat => "/choices/0/message",
        Anthropic => "/content",
        Gemini => "/candidates/0/content",
        GeminiInteractions => "/steps",
        _ => "/output/message",
    };
    walk(whole.pointer_mut(turn).unwrap(), rng);
}

fn walk(value: &mut Value, rng: &mut Rng) {
    if OPAQUE.iter().any(|kind| value["type"] == *kind) {
        return;
    }
    if let Value::Array(items) = value {
        items.iter_mut().for_each(|item| walk(item, rng));
    }
    let Value::Object(object) = value else { return };
    object.retain(|key, value| {
        if rng.u8(..8) > 0 || OPAQUE.contains(&&**key) && key != "summary" {
            if !OPAQUE.contains(&&**key) {
                walk(value, rng);
            }
            return true;
        }
        let spoiled = rng.choice(spoiled(key, value)).unwrap();
        spoiled.map(|spoiled| *value = spoiled).is_some()
    });
}

/// `None` takes the field away.
fn spoiled(key: &str, value: &Value) -> Vec<Option<Value>> {
    let own = match key {
        "name" => json!(["shop.count", "", "add two", "я", "n".repeat(200)]),
        "id" | "call_id" | "toolUseId" => json!(["", "call_00", "a b/c", "i".repeat(200)]),
        "arguments" | "input" | "args" => json!(["", "{\"a\":", "{}", {"a": 1}, [1], 5]),
        "text" | "content" if value.is_string() => json!(["", " \n"]),
        "tool_calls" | "content" | "parts" => json!([[]]),
        _ => json!([]),
    };
    let own = own.as_array().unwrap().iter().cloned();
    own.chain([Value::Null]).map(Some).chain([None]).collect()
}
