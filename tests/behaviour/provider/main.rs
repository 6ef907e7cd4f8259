//! Each provider's definitions, replies and results. `tests/oracles` has outsiders judge the same.

mod dialects;
mod echoes;
mod failures;
mod forms;
mod generated;
mod interactions;
mod limits;
mod lookalike_streams;
mod media;
mod once;
mod own_tools;
mod replies;
mod results;
mod screen;
mod scripted;
mod streams;
mod tools;
mod usage;

use guarded_tools::Provider::{self, *};
use guarded_tools::ToolInfo;
use serde_json::{Value, json};

const MODELS: [Provider; 5] = [OpenAiResponses, OpenAiChat, Anthropic, Gemini, Bedrock];
const ALL: [Provider; 6] = [OpenAiResponses, OpenAiChat, Anthropic, Gemini, Bedrock, Mcp];

/// A definition without its provider's envelope.
struct Defined {
    name: String,
    description: String,
    schema: Value,
    strict: Option<bool>,
}

fn unwrap(provider: Provider, definitions: &Value) -> Vec<Defined> {
    let (list, spec, schema) = match provider {
        OpenAiResponses => ("", "", "/parameters"),
        OpenAiChat => ("", "/function", "/parameters"),
        Anthropic => ("", "", "/input_schema"),
        Gemini => ("/0/functionDeclarations", "", "/parametersJsonSchema"),
        Bedrock => ("", "/toolSpec", "/inputSchema/json"),
        _ => ("", "", "/inputSchema"),
    };
    let list = definitions.pointer(list).unwrap().as_array().unwrap();
    let specs = list.iter().map(|definition| definition.pointer(spec).unwrap());
    let defined = |spec: &Value| Defined {
        name: spec["name"].as_str().unwrap().to_owned(),
        description: spec["description"].as_str().unwrap().to_owned(),
        schema: spec.pointer(schema).unwrap().clone(),
        strict: spec["strict"].as_bool(),
    };
    specs.map(defined).collect()
}

fn defined(provider: Provider, tools: &[ToolInfo]) -> Vec<Defined> {
    unwrap(provider, &provider.definitions(tools))
}

/// Whether serde_json's `preserve_order` is on.
fn keeps_order() -> bool {
    json!({"b": 0, "a": 0}).to_string().starts_with(r#"{"b""#)
}

/// A finished response with one call, `add`. `id` and `arguments` are JSON text, or left out.
fn response(provider: Provider, id: Option<&str>, arguments: Option<&str>) -> String {
    let (id_key, arguments_key, template) = match provider {
        OpenAiResponses => (
            "call_id",
            "arguments",
            r#"{"status":"completed","output":[{ID"type":"function_call",CALL}]}"#,
        ),
        OpenAiChat => (
            "id",
            "arguments",
            r#"{"choices":[{"finish_reason":"tool_calls",
                "message":{"role":"assistant","tool_calls":[{ID"function":{CALL}}]}}]}"#,
        ),
        Anthropic => {
            ("id", "input", r#"{"stop_reason":"tool_use","content":[{ID"type":"tool_use",CALL}]}"#)
        }
        Gemini => (
            "id",
            "args",
            r#"{"candidates":[{"finishReason":"STOP",
                "content":{"role":"model","parts":[{"functionCall":{IDCALL}}]}}]}"#,
        ),
        Bedrock => (
            "toolUseId",
            "input",
            r#"{"stopReason":"tool_use",
                "output":{"message":{"role":"assistant","content":[{"toolUse":{IDCALL}}]}}}"#,
        ),
        _ => ("id", "arguments", r#"{"jsonrpc":"2.0",ID"method":"tools/call","params":{CALL}}"#),
    };
    let id = id.map(|id| format!(r#""{id_key}":{id},"#)).unwrap_or_default();
    let arguments = arguments.map(|json| format!(r#","{arguments_key}":{json}"#));
    let call = format!(r#""name":"add"{}"#, arguments.unwrap_or_default());
    template.replace("ID", &id).replace("CALL", &call)
}
