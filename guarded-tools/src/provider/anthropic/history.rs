//! The layout of a whole request.

use serde_json::{Value, json};

use super::reply::{FORM, is_thought};
use crate::provider::common::body::Roles;
use crate::provider::common::layout::{Call, Layout};
use crate::provider::common::wire;

pub(super) const LAYOUT: Layout = Layout {
    // The API needs a limit. The marker moves the cache's end along with the history.
    start: r#"{"model":$,"max_tokens":16384,"cache_control":{"type":"ephemeral"},"#,
    tools: [r#""tools":"#, ","],
    no_tools: "",
    with_system: r#""system":$,"messages":["#,
    without_system: r#""messages":["#,
    roles: Some(&Roles {
        key: "content",
        user: r#"{"role":"user","content":["#,
        model: r#"{"role":"assistant","content":["#,
        joins_results: true,
    }),
    user: r#"{"type":"text","text":$}"#,
    plain_result: |body, result| {
        let block = r#"{"type":"tool_result","tool_use_id":$,"content":$,"is_error":false}"#;
        body.fill(block, &[&result.call_id, result.text]);
    },
    form: &FORM,
    rebuild,
    is_bound: Some(is_thought),
    continuation: None,
};

fn rebuild(text: Option<&str>, calls: Vec<Call>) -> Vec<Value> {
    let text = text.map(|text| json!({ "type": "text", "text": text }));
    let calls = calls.into_iter().map(|Call { id, name, arguments }| {
        json!({ "type": "tool_use", "id": id, "name": name, "input": arguments })
    });
    vec![wire::message("assistant", "content", text.into_iter().chain(calls).collect())]
}
