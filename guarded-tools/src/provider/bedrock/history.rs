//! The layout of a whole request. The model's name is in the URL.

use serde_json::{Value, json};

use super::reply::{FORM, is_thought};
use crate::provider::common::body::Roles;
use crate::provider::common::layout::{Call, Layout};
use crate::provider::common::wire;

pub(super) const LAYOUT: Layout = Layout {
    start: "{",
    tools: [r#""toolConfig":{"tools":"#, "},"],
    // The API refuses a history with calls unless it is offered a tool.
    no_tools: concat!(
        r#""toolConfig":{"tools":[{"toolSpec":{"name":"no_tool","description":"Never call this.","#,
        r#""inputSchema":{"json":{"type":"object","properties":{}}}}}]},"#,
    ),
    with_system: r#""system":[{"text":$}],"messages":["#,
    without_system: r#""messages":["#,
    roles: Some(&Roles {
        key: "content",
        user: r#"{"role":"user","content":["#,
        model: r#"{"role":"assistant","content":["#,
        joins_results: true,
    }),
    user: r#"{"text":$}"#,
    plain_result: |body, result| {
        let block = r#"{"toolResult":{"toolUseId":$,"content":[{"text":$}]}}"#;
        body.fill(block, &[&result.call_id, result.text]);
    },
    form: &FORM,
    rebuild,
    is_bound: Some(is_thought),
    continuation: None,
};

fn rebuild(text: Option<&str>, calls: Vec<Call>) -> Vec<Value> {
    let text = text.map(|text| json!({ "text": text }));
    let calls = calls.into_iter().map(|Call { id, name, arguments }| {
        json!({ "toolUse": { "toolUseId": id, "name": name, "input": arguments } })
    });
    vec![wire::message("assistant", "content", text.into_iter().chain(calls).collect())]
}
