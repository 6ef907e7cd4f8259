//! The layout of a whole request.

use serde_json::{Value, json};

use crate::provider::common::form::Form;
use crate::provider::common::layout::{Call, Layout};

pub(super) const LAYOUT: Layout = Layout {
    start: r#"{"model":$,"store":false,"#,
    tools: [r#""tools":"#, ","],
    no_tools: "",
    with_system: r#""messages":[{"role":"system","content":$},"#,
    without_system: r#""messages":["#,
    roles: None,
    user: r#"{"role":"user","content":$}"#,
    plain_result: |body, result| {
        let message = r#"{"role":"tool","tool_call_id":$,"content":$}"#;
        body.fill(message, &[&result.call_id, result.text]);
    },
    form: &Form::OPENAI,
    rebuild,
    is_bound: None,
    continuation: None,
};

fn rebuild(text: Option<&str>, calls: Vec<Call>) -> Vec<Value> {
    let mut message = json!({ "role": "assistant", "content": text });
    if !calls.is_empty() {
        let calls = calls.into_iter().map(|Call { id, name, arguments }| {
            let function = json!({ "name": name, "arguments": arguments });
            json!({ "id": id, "type": "function", "function": function })
        });
        message["tool_calls"] = calls.collect();
    }
    vec![message]
}
