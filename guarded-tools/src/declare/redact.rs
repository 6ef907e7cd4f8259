//! Keeps the text of an `Err` within a tool's output from the model.
//!
//! This reads the JSON and not the types, since a `Result` loses its type in `json!` and under
//! `#[serde(flatten)]`.

use serde::Deserialize;
use serde_json::value::RawValue;

/// The end of the key that serde writes for an `Err`. A quote first would slow the search, since
/// JSON is full of them.
const KEY_END: &str = "Err\":";

const WITHHELD: &str = "\"This part failed. Its error is not shown.\"";

/// The JSON for the model, and the errors for the host, one on each line.
#[inline(always)]
pub(super) fn without_errors(json: String) -> serde_json::Result<(String, Option<Box<str>>)> {
    if json.contains(KEY_END) { redact(&json) } else { Ok((json, None)) }
}

fn redact(mut rest: &str) -> serde_json::Result<(String, Option<Box<str>>)> {
    let (mut shown, mut errors) = (String::with_capacity(rest.len()), Vec::new());
    while let Some(at) = rest.find(KEY_END) {
        let is_whole_key = rest[..at].ends_with('"') && !rest[..at].ends_with("\\\"");
        let (head, tail) = rest.split_at(at + KEY_END.len());
        shown.push_str(head);
        if !is_whole_key {
            rest = tail;
            continue;
        }
        rest = tail.trim_ascii_start();
        let value = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest))?.get();
        rest = &rest[value.len()..];
        // A value with no text in it, such as a count under the key `Err`, gives nothing away.
        if value.contains('"') {
            shown.push_str(WITHHELD);
            errors.push(value);
        } else {
            shown.push_str(value);
        }
    }
    shown.push_str(rest);
    Ok((shown, (!errors.is_empty()).then(|| errors.join("\n").into())))
}
