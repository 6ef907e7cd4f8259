//! The layout of a whole request.

use serde_json::{Value, json};

use super::reply::FORM;
use crate::provider::common::layout::{Call, Layout};

pub(super) const LAYOUT: Layout = Layout {
    start: r#"{"model":$,"store":false,"#,
    tools: [r#""tools":"#, ","],
    no_tools: "",
    with_system: r#""instructions":$,"input":["#,
    without_system: r#""input":["#,
    roles: None,
    user: r#"{"role":"user","content":$}"#,
    plain_result: |body, result| {
        let item = r#"{"type":"function_call_output","call_id":$,"output":$}"#;
        body.fill(item, &[&result.call_id, result.text]);
    },
    form: &FORM,
    rebuild,
    // The API itself withholds reasoning whose prefix has changed.
    is_bound: None,
    continuation: None,
};

fn rebuild(text: Option<&str>, calls: Vec<Call>) -> Vec<Value> {
    let text = text.map(|text| json!({ "role": "assistant", "content": text }));
    let calls = calls.into_iter().map(|Call { id, name, arguments }| {
        json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments })
    });
    text.into_iter().chain(calls).collect()
}
