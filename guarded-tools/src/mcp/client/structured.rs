//! Whether a structured result only repeats the blocks beside it.
//!
//! Most servers send the same data in both, and the model should not pay for it twice.

use serde_json::Value;

use super::limits::MAX_VALUES;
use super::wire::Outline;

pub(super) fn repeats(structured: &Value, content: &[Value]) -> bool {
    // A text is one value of the message, however many it holds as JSON.
    let values = content.iter().filter_map(|block| block["text"].as_str()).map(|text| {
        let mut outline = Outline::default();
        outline.feed(text.as_bytes());
        outline.values()
    });
    let may_parse = values.sum::<usize>() <= MAX_VALUES;
    let says = |block: &Value, value: &Value| {
        block == value
            || block["text"].as_str().is_some_and(|text| {
                value == text || may_parse && text.parse::<Value>().is_ok_and(|json| json == *value)
            })
    };
    let is_given = |value: &Value| {
        let is_each_given = value.as_array().is_some_and(|items| {
            items.len() == content.len()
                && content.iter().zip(items).all(|(block, item)| says(block, item))
        });
        is_each_given || content.iter().any(|block| says(block, value))
    };
    !content.is_empty() && (is_given(structured) || unwrapped(structured).is_some_and(is_given))
}

/// The protocol long required an object, so servers put other values under one key. That key is
/// all that explains a bare number or flag, unless it is the `result` that SDKs add.
fn unwrapped(structured: &Value) -> Option<&Value> {
    let (key, value) = structured.as_object().filter(|map| map.len() == 1)?.iter().next()?;
    (key == "result" || value.is_string() || value.is_array() || value.is_object()).then_some(value)
}
