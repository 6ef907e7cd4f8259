//! What goes into a request: definitions and results.

use serde_json::{Value, json};

use crate::provider::common::attachment::{self, Unfit};
use crate::provider::common::offer::Offer;
use crate::{Outcome, ToolInfo};

pub(super) fn definitions(tools: &[ToolInfo], strict: bool) -> Value {
    let define = |Offer { name, description, schema, strict }| {
        json!({
            "type": "function",
            "function": {
                "name": name,
                "description": description,
                "parameters": schema,
                "strict": strict,
            },
        })
    };
    Offer::for_openai(tools, strict).map(define).collect()
}

pub(super) fn result(outcome: &Outcome) -> Value {
    let (text, _) = attachment::split(outcome, |_| Err(Unfit::Type));
    json!({ "role": "tool", "tool_call_id": outcome.call_id(), "content": text })
}
