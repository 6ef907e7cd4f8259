//! Turns a record of format 1 or 2 into one of format 3.
//!
//! Format 1 nests what format 3 has side by side. Format 2 is format 1 with `additions`. Keys are
//! only moved and added here, so the reader of format 3 still finds any that is unknown or lost.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

/// `None` if the record is damaged.
pub(super) fn to_format_3(text: &str) -> Option<Value> {
    let mut record: Object = serde_json::from_str(text).ok()?;
    if record.remove("revision").is_none() {
        let plans = json!({ "planning": "off", "host": null, "model": "undeclared" });
        add(&mut record, json!({ "additions": { "permits": [], "plans": plans, "calls": [] } }))?;
    }
    ["state", "ledger", "additions"].into_iter().try_for_each(|key| lift(&mut record, key))?;
    record.remove("format");
    let new = json!({ "format": 3, "interrupted_through": 0, "stop": null, "unfinished": [] });
    add(&mut record, new)?;

    // An addition names its turn by its position among the open and then the settled ones.
    let mut additions = BTreeMap::new();
    for mut addition in objects(record.remove("calls")?)? {
        let place = (addition.remove("turn")?.as_u64()?, addition.remove("index")?.as_u64()?);
        additions.insert(place, addition).is_none().then_some(())?;
    }
    let mut positions = 0..;
    for (key, is_open) in [("open", true), ("settled", false)] {
        for (old, position) in record.get_mut(key)?.as_array_mut()?.iter_mut().zip(&mut positions) {
            turn(old.as_object_mut()?, is_open, |index| additions.remove(&(position, index)))?;
        }
    }
    additions.is_empty().then_some(record.into())
}

fn turn(
    turn: &mut Object,
    is_open: bool,
    mut addition: impl FnMut(u64) -> Option<Object>,
) -> Option<()> {
    lift(turn, "arrival")?;
    let (mut calls, mut requests) = (objects(turn.remove("slots")?)?, Vec::new());
    for (call, index) in calls.iter_mut().zip(0..) {
        match call.remove("approval_id")? {
            Value::Null => {}
            id => requests.push(json!([index, id])),
        }
        let nothing = json!({ "caller": null, "following": [], "decided": null, "media": [] });
        add(call, addition(index).map_or(nothing, Value::Object))?;
        let [following, mut decided, media] =
            [call.remove("following")?, call.remove("decided")?, call.remove("media")?];
        let stage = call.get_mut("stage")?;
        if let Some(held) = stage.get_mut("held") {
            if let Some(decided) = decided.as_object_mut() {
                request(decided.get_mut("asked")?, index.into(), Vec::new())?;
                add(decided, json!({ "number": 0 }))?;
            }
            add(held.as_object_mut()?, json!({ "decided": decided }))?;
        } else if let Some(asked) = stage.get_mut("asked") {
            let following = objects(following)?.into_iter().map(|mut later| {
                let mut asked = later.remove("asked")?;
                request(&mut asked, later.remove("index")?, Vec::new())?;
                later.is_empty().then_some(asked)
            });
            request(asked, index.into(), following.collect::<Option<_>>()?)?;
        } else if let Some(ended) = stage.get_mut("ended") {
            add(ended.as_object_mut()?, json!({ "is_error_visible": false, "media": media }))?;
        }
    }
    add(turn, json!({ "is_owed": is_open, "stops_at": null, "spared_from": null }))?;
    add(turn, json!({ "requests": requests, "calls": calls }))
}

fn request(asked: &mut Value, index: Value, following: Vec<Value>) -> Option<()> {
    let asked = asked.as_object_mut()?;
    lift(asked, "request")?;
    add(asked, json!({ "index": index, "agent_type": null, "following": following }))
}

/// Puts the entries of the object at `key` in its place.
fn lift(object: &mut Object, key: &str) -> Option<()> {
    let inner = object.remove(key)?;
    add(object, inner)
}

/// Fails if `object` has one of the keys already.
fn add(object: &mut Object, entries: Value) -> Option<()> {
    let Value::Object(entries) = entries else { return None };
    entries.into_iter().all(|(key, value)| object.insert(key, value).is_none()).then_some(())
}

fn objects(list: Value) -> Option<Vec<Object>> {
    serde_json::from_value(list).ok()
}
