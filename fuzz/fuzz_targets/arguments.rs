//! The argument checker: any text, as the arguments of each tool.

#![no_main]

use guarded_tools::{Decision, Status, block_on};
use guarded_tools_fuzz::board::PinInput;
use guarded_tools_fuzz::booking::BookInput;
use guarded_tools_fuzz::desk::{self, LENIENT, NoteInput, STRICT, Settings, ShipInput};
use guarded_tools_fuzz::oracle;
use libfuzzer_sys::fuzz_target;
use serde_json::Value;

fuzz_target!(|text: &str| {
    // A session reads empty text and `null` as `{}`.
    let json = if text.trim_ascii().is_empty() || matches!(serde_json::from_str(text), Ok(())) {
        "{}"
    } else {
        text
    };
    check("note", text, json, serde_json::from_str::<NoteInput>(json).is_ok());
    check("ship", text, json, serde_json::from_str::<ShipInput>(json).is_ok());
    check("pin", text, json, serde_json::from_str::<PinInput>(json).is_ok());
    check("book", text, json, serde_json::from_str::<BookInput>(json).is_ok());
});

fn check(tool: &str, text: &str, json: &str, deserializes: bool) {
    let ran = block_on(call(STRICT, tool, text));
    let relaxed = block_on(call(LENIENT, tool, text));
    assert!(ran.is_none() || relaxed == ran, "leniency changed a valid call");
    assert_eq!(ran.is_some(), deserializes, "`Deserialize` and the session disagree");
    if let Some(ran) = ran {
        oracle::assert_ran_as_sent(json, &ran);
        let reordered = reversed(serde_json::from_str(json).unwrap()).to_string();
        assert_eq!(
            block_on(call(STRICT, tool, &reordered)),
            Some(ran),
            "the order of keys matters"
        );
    }
}

/// What the body got, if it ran.
async fn call(settings: Settings, tool: &str, text: &str) -> Option<Value> {
    let (session, runs) = desk::session(settings);
    let mut outcome = session.call(tool, text).await;
    let request = outcome.approval().cloned();
    if let Some(request) = &request {
        assert!(runs.take().is_empty(), "a call ran before its approval");
        assert!(!request.to_string().contains(|c: char| c.is_control() && c != '\n'));
        let turn = session.resolve(request.id(), Decision::approve()).await.unwrap();
        outcome = turn.outcomes()[0].clone();
        assert_eq!(outcome.status(), Status::Done, "approved, and then {outcome:?}");
    }
    if outcome.status() != Status::Done {
        assert!(runs.take().is_empty(), "a refused call ran");
        oracle::assert_clean_refusal(&outcome);
        return None;
    }
    let [ran] = runs.take().try_into().expect("a call runs once");
    assert_eq!(request.is_some(), tool != "note");
    assert!(request.is_none_or(|request| oracle::arrived("", request.arguments(), &ran)));
    Some(ran)
}

fn reversed(value: Value) -> Value {
    match value {
        Value::Object(map) => map.into_iter().rev().map(|(key, v)| (key, reversed(v))).collect(),
        Value::Array(items) => items.into_iter().map(reversed).collect(),
        scalar => scalar,
    }
}
