//! Small mends that give a turn the form of a request. Each passes over a value of another type.

use serde_json::{Map, Value};

/// Sets a field that a request must have, if it is absent, `null` or empty text.
pub(crate) fn require(object: &mut Value, key: &str, value: impl Into<Value>) {
    if let Some(object) = object.as_object_mut() {
        let field = object.entry(key).or_insert(Value::Null);
        if field.is_null() || field == "" {
            *field = value.into();
        }
    }
}

/// Keeps the fields that `keep` chooses, in their order.
pub(crate) fn retain(object: &mut Value, mut keep: impl FnMut(&str, &Value) -> bool) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|key, value| keep(key, value));
    }
}

/// Servers and SDKs write `null` for fields that a request must then not have.
pub(crate) fn drop_nulls(object: &mut Value) {
    retain(object, |_, value| !value.is_null());
}

pub(crate) fn list<'v>(object: &'v Value, key: &str) -> &'v [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn list_mut<'v>(object: &'v mut Value, key: &str) -> &'v mut [Value] {
    object.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

/// The blocks under `key` in all of `messages`.
pub(crate) fn blocks<'v>(messages: &'v [Value], key: &str) -> impl Iterator<Item = &'v Value> {
    messages.iter().flat_map(move |message| list(message, key))
}

/// The items of a list, without those that were left out.
pub(crate) fn items(list: Value) -> Vec<Value> {
    let Value::Array(mut items) = list else { return Vec::new() };
    items.retain(|item| !item.is_null());
    items
}

/// `message` without the blank text among its blocks under `key`, which APIs send and then refuse
/// to be sent. A block with more in it, such as a signature, stays. Nothing, if no block is left.
pub(crate) fn without_blanks(mut message: Value, key: &str) -> Option<Value> {
    let says_nothing = |(key, value): (&String, &Value)| match (&**key, value) {
        (_, Value::Null) => true,
        ("text", Value::String(text)) => text.trim().is_empty(),
        ("type", kind) => kind == "text",
        (_, Value::Array(items)) => items.is_empty(),
        _ => false,
    };
    let blocks = message.get_mut(key)?.as_array_mut()?;
    blocks.retain(|block| !block.as_object().into_iter().flat_map(Map::iter).all(says_nothing));
    (!blocks.is_empty()).then_some(message)
}

/// `message` without reasoning that nothing follows, which Claude refuses. Nothing, if that was all.
pub(crate) fn without_last_thoughts(
    mut message: Value,
    is_thought: fn(&Value) -> bool,
) -> Option<Value> {
    let blocks = message.get_mut("content")?.as_array_mut()?;
    while blocks.pop_if(|block| is_thought(block)).is_some() {}
    (!blocks.is_empty()).then_some(message)
}
