//! The layout of a whole request.

use serde_json::{Value, json};

use super::reply::FORM;
use crate::provider::common::layout::{Call, Layout, NO_SIGNATURE};

pub(super) const LAYOUT: Layout = Layout {
    start: r#"{"model":$,"store":false,"#,
    tools: [r#""tools":"#, ","],
    no_tools: "",
    with_system: r#""system_instruction":$,"input":["#,
    without_system: r#""input":["#,
    roles: None,
    user: r#"{"type":"user_input","content":[{"type":"text","text":$}]}"#,
    plain_result: |body, result| {
        let step = r#"{"type":"function_result","call_id":$,"name":$,"result":$,"is_error":false}"#;
        body.fill(step, &[&result.call_id, &FORM.name(result.tool), result.text]);
    },
    form: &FORM,
    rebuild,
    is_bound: None,
    continuation: Some(r#","continuation_token":$"#),
};

fn rebuild(text: Option<&str>, calls: Vec<Call>) -> Vec<Value> {
    let thought = calls.first().map(|_| json!({ "type": "thought", "signature": NO_SIGNATURE }));
    let text = text.map(
        |text| json!({ "type": "model_output", "content": [{ "type": "text", "text": text }] }),
    );
    let calls = calls.into_iter().map(|Call { id, name, arguments }| {
        json!({ "type": "function_call", "id": id, "name": name, "arguments": arguments })
    });
    thought.into_iter().chain(text).chain(calls).collect()
}
