//! A model's turn in the form of the API that gets it.

use std::borrow::Cow;
use std::iter::Peekable;

use serde_json::{Map, Value};

use super::transcript::ModelTurn;
use crate::ToolCall;
use crate::provider::common::form::Form;
use crate::provider::common::layout::{Call, Layout};
use crate::provider::common::literal::Literal;
use crate::provider::common::reading::can_echo;
use crate::provider::common::result::ToolResult;

/// The turn as it was received, but with the ids that its results have.
pub(super) fn native<'a>(
    turn: &ModelTurn<'a>,
    results: &[ToolResult],
    form: &Form,
) -> Cow<'a, [Value]> {
    let ids = || turn.calls.iter().zip(results).map(|(call, result)| (call.id(), &*result.call_id));
    if ids().all(|(old, new)| old == new) {
        return turn.messages.into();
    }
    let mut messages = turn.messages.to_vec();
    let mut ids = ids().filter(|(old, _)| !old.is_empty()).peekable();
    messages.iter_mut().for_each(|message| rename(message, form, &mut ids));
    messages.into()
}

/// `ids` has the old and the new id of each call, in the order of the messages.
fn rename<'a>(
    value: &mut Value,
    form: &Form,
    ids: &mut Peekable<impl Iterator<Item = (&'a str, &'a str)>>,
) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, form, ids)),
        Value::Object(fields) => {
            for (key, field) in fields.iter_mut().filter(|(key, _)| *key != form.arguments) {
                let is_id = key == form.id.unwrap_or("id");
                match ids.next_if(|(old, _)| is_id && field == old) {
                    Some((_, new)) => *field = new.into(),
                    None => rename(field, form, ids),
                }
            }
        }
        _ => {}
    }
}

/// The turn's text and calls, and nothing that only its maker understands.
pub(super) fn rebuilt(turn: &ModelTurn, results: &[ToolResult], layout: &Layout) -> Vec<Value> {
    let text = Some(turn.raw_text).filter(|text| !text.trim().is_empty());
    if text.is_none() && turn.calls.is_empty() {
        return Vec::new();
    }
    let calls = turn.calls.iter().zip(results).map(|(call, result)| Call {
        id: &result.call_id,
        name: layout.form.name(call.name()),
        arguments: arguments(call, layout.form),
    });
    (layout.rebuild)(text, calls.collect())
}

fn arguments(call: &ToolCall, form: &Form) -> Value {
    let json = Some(call.arguments()).filter(|json| can_echo(json)).unwrap_or("{}");
    match form.quoted {
        true => json.into(),
        false => serde_json::from_str::<Literal>(json).map_or(Map::new().into(), Value::from),
    }
}
