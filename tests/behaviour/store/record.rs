//! Format 1 of the record. `record-1.json` is released: never edit it, and add a file for a new format.

use std::collections::BTreeSet;

use guarded_tools::{Decision, ErrorKind, Provider, ScriptedModel, Step, block_on};
use serde_json::Value;

use crate::fixture::{Desk, ends};

const VERSION_1: &str = include_str!("record-1.json");

/// The JSON pointer of every value in `json`, but the whole.
fn pointers(json: &Value, at: &str, found: &mut BTreeSet<String>) {
    let children: Vec<_> = match json {
        Value::Object(entries) => entries.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        found.insert(format!("{at}/{key}"));
        pointers(child, &format!("{at}/{key}"), found);
    }
}

fn layout(json: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    pointers(json, "", &mut found);
    found
}

fn version_1() -> Value {
    serde_json::from_str(VERSION_1).unwrap()
}

#[test]
fn a_version_1_request_can_be_approved() {
    let desk = Desk::holding(VERSION_1);
    let [request] = &block_on(desk.open().pending()).unwrap()[..] else { panic!("one waits") };
    assert_eq!(request.preview(), Some("Pay 0.1 EUR to ada"));
    assert_eq!(request.sources(), ["inbox"]);

    let turn = block_on(desk.open().resolve(request.id(), Decision::approve())).unwrap();
    assert_eq!(ends(&turn), ["done"; 2]);
    assert_eq!(turn.outcomes()[0].text(), request.idempotency_key());
    assert_eq!(turn.outcomes()[1].call_id(), "c2");
    assert_eq!(desk.ran(), ["pay ada 0.1"]);
}

#[test]
fn a_version_1_session_opens_as_a_conversation_with_its_exposure() {
    let desk = Desk::holding(VERSION_1);
    let model = ScriptedModel::new(Provider::Gemini).call("note", serde_json::json!({"text": "a"}));
    let chat =
        block_on(desk.builder().conversation(model).open(desk.store.clone(), "chat")).unwrap();
    let old = block_on(desk.open().pending()).unwrap().remove(0);
    let Step::Question(question) = block_on(chat.send("Note it.")).unwrap() else { panic!() };
    assert_eq!(question.requests()[0].sources(), ["inbox"]);
    let late = block_on(chat.decide(old.id(), Decision::approve())).unwrap_err();
    assert_eq!((late.kind(), desk.ran().len()), (ErrorKind::UnknownApproval, 0));
}

#[test]
fn a_version_1_request_can_be_declined_for_good() {
    let desk = Desk::holding(VERSION_1);
    let pending = block_on(desk.open().pending()).unwrap();
    block_on(desk.open().resolve(pending[0].id(), Decision::decline())).unwrap();
    assert_eq!(ends(&desk.turn(&[("pay", r#"{"to":"ada"}"#)])), ["user_declined"]);
    assert!(!desk.ran().iter().any(|call| call.starts_with("pay")));
}

#[test]
fn a_version_1_decision_stands() {
    let desk = Desk::holding(VERSION_1);
    for (turn, end) in [("settled/0", "user_declined"), ("open/1", "outcome_unknown")] {
        let json = version_1();
        let id = json.pointer(&format!("/state/ledger/{turn}/slots/0/approval_id")).unwrap();
        let session = desk.open();
        let turn = block_on(session.resolve(id.as_str().unwrap(), Decision::approve())).unwrap();
        assert_eq!(ends(&turn)[0], end);
    }
    assert!(desk.ran().is_empty());
}

#[test]
fn version_1_restrictions_hold() {
    let cases = [
        ("wipe", "{}", "unknown_tool"),
        ("calendar", "{}", "handed_off"),
        ("note", r#"{"admin":true}"#, "handed_off"),
        ("note", r#"{"text":"a"}"#, "approval_required"),
        ("pay", r#"{"to":"eve"}"#, "user_declined"),
    ];
    for (tool, arguments, end) in cases {
        let desk = Desk::holding(VERSION_1);
        assert_eq!(ends(&desk.turn(&[(tool, arguments)])), [end]);
        assert!(desk.ran().is_empty());
    }
    let desk = Desk::holding(VERSION_1);
    let turn = desk.turn(&[("pay", r#"{"to":"ada"}"#)]);
    assert!(turn.approval().unwrap().destinations()[0].named_by_user());
    // Nine steps were in the record, and the call above is the tenth.
    assert_eq!(ends(&desk.turn(&[("inbox", "{}"); 91]))[89..], ["done", "step_limit"]);
}

fn refuses(text: &str, kind: ErrorKind) -> String {
    let desk = Desk::holding(text);
    let before = desk.record();
    let opened = desk.builder().assume_external_data().open(desk.store.clone(), "chat");
    let error = block_on(opened).expect_err(text);
    assert_eq!(error.kind(), kind, "{text}");
    assert_eq!(desk.record(), before);
    error.to_string()
}

#[test]
fn a_newer_record_is_left_untouched() {
    let message = refuses(r#"{"format":4,"anything":"else"}"#, ErrorKind::NewerRecord);
    assert!(message.contains("has format 4") && message.contains("upgrade"), "{message}");
}

#[test]
fn a_record_that_is_cut_off_anywhere_is_damaged() {
    let text = version_1().to_string();
    for (end, _) in text.char_indices() {
        refuses(&text[..end], ErrorKind::DamagedRecord);
    }
}

#[test]
fn a_record_that_has_lost_any_field_is_damaged() {
    for pointer in layout(&version_1()) {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let mut json = version_1();
        // The keys of these two are data.
        let is_map = parent.ends_with("/tries") || parent.ends_with("/request/arguments");
        if let (Some(Value::Object(entries)), false) = (json.pointer_mut(parent), is_map) {
            entries.remove(key);
            refuses(&json.to_string(), ErrorKind::DamagedRecord);
        }
    }
}

#[test]
fn arguments_that_differ_from_what_the_human_saw_do_not_run() {
    for (part, value) in [("request/arguments/to", "eve"), ("replay", r#"{"to":"eve"}"#)] {
        let mut json = version_1();
        let pointer = format!("/state/ledger/open/0/slots/0/stage/asked/{part}");
        *json.pointer_mut(&pointer).unwrap() = value.into();
        let desk = Desk::holding(&json.to_string());
        let session = desk.open();
        let pending = block_on(session.pending()).unwrap();
        let turn = block_on(session.resolve(pending[0].id(), Decision::approve())).unwrap();
        assert_eq!(ends(&turn)[0], "approval_expired");
        assert!(desk.ran().is_empty());
    }
}

#[test]
fn a_record_with_a_repeated_turn_is_damaged() {
    for (list, number) in [("open", 5), ("settled", 5), ("open", 77)] {
        let mut json = version_1();
        let mut twin = json["state"]["ledger"]["open"][0].clone();
        twin["arrival"]["number"] = number.into();
        json["state"]["ledger"][list].as_array_mut().unwrap().push(twin);
        refuses(&json.to_string(), ErrorKind::DamagedRecord);
    }
}

#[test]
fn a_record_of_format_2_without_its_revision_is_damaged() {
    let mut json: Value = include_str!("record-2.json").parse().unwrap();
    json.as_object_mut().unwrap().remove("revision");
    refuses(&json.to_string(), ErrorKind::DamagedRecord);
}
