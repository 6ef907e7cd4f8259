//! The layout of a whole request. The model's name is in the URL.

use serde_json::{Value, json};

use super::reply::FORM;
use crate::provider::common::body::{Body, Roles};
use crate::provider::common::layout::{Call, Layout, NO_SIGNATURE};
use crate::provider::common::result::ToolResult;
use crate::provider::common::wire;

pub(super) const LAYOUT: Layout = Layout {
    start: "{",
    tools: [r#""tools":"#, ","],
    no_tools: "",
    with_system: r#""systemInstruction":{"parts":[{"text":$}]},"contents":["#,
    without_system: r#""contents":["#,
    roles: Some(&Roles {
        key: "parts",
        user: r#"{"role":"user","parts":["#,
        model: r#"{"role":"model","parts":["#,
        // The turn after the calls has as many parts as there were calls.
        joins_results: false,
    }),
    user: r#"{"text":$}"#,
    plain_result,
    form: &FORM,
    rebuild,
    is_bound: None,
    continuation: Some(r#","continuationToken":$"#),
};

fn plain_result(body: &mut Body, result: &ToolResult) {
    let part = match result.call_id.is_empty() {
        true => r#"{"functionResponse":{"name":$,"response":{"output":$}}}"#,
        false => r#"{"functionResponse":{"name":$,"response":{"output":$},"id":$}}"#,
    };
    body.fill(part, &[&FORM.name(result.tool), result.text, &result.call_id]);
}

fn rebuild(text: Option<&str>, calls: Vec<Call>) -> Vec<Value> {
    let text = text.map(|text| json!({ "text": text }));
    let calls = calls.into_iter().enumerate().map(|(position, Call { name, arguments, .. })| {
        let mut part = json!({ "functionCall": { "name": name, "args": arguments } });
        if position == 0 {
            part["thoughtSignature"] = NO_SIGNATURE.into();
        }
        part
    });
    vec![wire::message("model", "parts", text.into_iter().chain(calls).collect())]
}
