//! Cleared values, sets, unions, open values and the other forms of real tools.

use guarded_tools::Reason::*;
use guarded_tools::Status;
use serde_json::json;

use crate::fixture::{call, received, refusal, refused_at};

#[test]
fn null_clears_and_absence_does_not() {
    for (arguments, expected) in [
        (r#"{"due":null}"#, "Some(None) None Some(Some(3))"),
        (r#"{"due":"May","estimate":null}"#, r#"Some(Some("May")) Some(None) Some(Some(3))"#),
        (r#"{"level":null}"#, "None None Some(None)"),
    ] {
        assert_eq!(received("update", arguments), expected);
    }
    refused_at("update", "{}", EmptyUpdate, "$");
    refused_at("update", r#"{"due":""}"#, InvalidLength, "due");
    refused_at("update", r#"{"due":null,"due":null}"#, DuplicateField, "due");
}

#[test]
fn a_set_refuses_a_repeated_item() {
    let got = received("plain", r#"{"labels":["b","a"],"ids":[2,1]}"#);
    assert_eq!([&got["labels"], &got["ids"]], [&json!(["a", "b"]), &json!([1, 2])]);
    refused_at("plain", r#"{"labels":["a","a"]}"#, InvalidValue, "labels");
    refused_at("plain", r#"{"ids":[1,2,1.0]}"#, InvalidValue, "ids");
    refused_at("plain", r#"{"labels":["a","b","c"]}"#, InvalidLength, "labels");
    refused_at("plain", r#"{"labels":["long"]}"#, InvalidLength, "labels[0]");
    // Two spellings of one address.
    refused_at("typed", r#"{"hosts":["::1","0::1"]}"#, InvalidValue, "hosts");
}

#[test]
fn paths_and_nonzero_numbers() {
    let got = received("plain", r#"{"path":"a/b","page":1,"step":-128}"#);
    assert_eq!(json!([got["path"], got["page"], got["step"]]), json!(["a/b", 1, -128]));
    refused_at("plain", r#"{"path":"a/b/c/d"}"#, InvalidLength, "path");
    refused_at("plain", r#"{"page":0}"#, InvalidValue, "page");
    refused_at("plain", r#"{"step":-0.0}"#, InvalidValue, "step");
    #[cfg(unix)]
    refused_at("plain", r#"{"path":"/etc"}"#, InvalidValue, "path");
}

#[test]
fn one_of_lists_the_values() {
    let got = received("plain", r#"{"words":["LOW","ab","AB"],"-n":-2.0,"share":0.1}"#);
    let expected = json!([["low", "ab", "AB"], -2, "0.1"]);
    assert_eq!(json!([got["words"], got["days"], got["share"]]), expected);
    refused_at("plain", r#"{"words":["Ab"]}"#, InvalidValue, "words[0]");
    refused_at("plain", r#"{"-n":2}"#, InvalidValue, "-n");
    refused_at("plain", r#"{"share":1}"#, InvalidValue, "share");
    refused_at("typed", r#"{"local":"10.0.0.1"}"#, InvalidValue, "local");
}

#[test]
fn a_union_goes_by_the_json_type() {
    for cell in [json!("abc"), json!(1.5), json!(true), json!([1, 9]), json!(null)] {
        assert_eq!(received("unions", &json!({ "cell": cell }).to_string())["cell"], cell);
    }
    refused_at("unions", "{}", MissingField, "cell");
    refused_at("unions", r#"{"cell":{}}"#, WrongType, "cell");
    refused_at("unions", r#"{"cell":"long"}"#, InvalidLength, "cell");
    refused_at("unions", r#"{"cell":[10]}"#, InvalidValue, "cell[0]");
}

#[test]
fn a_union_of_objects_goes_by_their_keys() {
    let with = |target: &str| format!(r#"{{"cell":1,"targets":[{target}]}}"#);
    let by_id = json!({ "value": 1, "id": 2, "note": null });
    for (target, expected) in [
        (r#""ada""#, json!("ada")),
        (r#"{"value":1}"#, json!({ "value": 1 })),
        (r#"{"value":1,"id":2}"#, by_id.clone()),
        (r#"{"id":2,"note":null,"value":1}"#, by_id),
        (r#"{"value":1,"field-name":"a"}"#, json!({ "value": 1, "field-name": "a" })),
    ] {
        assert_eq!(received("unions", &with(target))["targets"][0], expected);
    }
    for (target, reason, path) in [
        ("{}", MissingField, "targets[0]"),
        (r#"{"id":2}"#, MissingField, "targets[0].value"),
        (r#"{"value":1,"id":2,"field-name":"a"}"#, ForbiddenField, "targets[0]"),
        (r#"{"admin":true,"value":1}"#, ForbiddenField, "targets[0]"),
        (r#"{"value":1,"value":2,"id":2}"#, DuplicateField, "targets[0].value"),
        ("null", WrongType, "targets[0]"),
    ] {
        refused_at("unions", &with(target), reason, path);
    }
}

#[test]
fn a_data_enum_may_name_its_tag() {
    let got = received("unions", r#"{"cell":1,"figure":{"type":"thin","kind":"line"}}"#);
    assert_eq!(got["figure"], json!({ "kind": "line", "type": "thin" }));
    refused_at("unions", r#"{"cell":1,"figure":{"type":"dot"}}"#, MissingField, "figure.kind");
}

#[test]
fn open_values_arrive_whole() {
    let payload = json!({ "a": [1, -2, 0.5, null, { "": true }], "big": u64::MAX, "é\n": "x" });
    let sent = json!({
        "labels": { "any key": "abc" }, "cells": { "a": null, "b": [1] }, "payload": payload,
        "filter": { "gone": null },
    });
    let mut expected = sent.clone();
    expected["payload"] = json!([payload]);
    assert_eq!(received("open", &sent.to_string()), expected);
    assert_eq!(received("open", r#"{"payload":null}"#)["payload"], json!([null]));
    assert_eq!(received("open", "{}")["payload"], json!(null));
}

#[test]
fn open_values_keep_the_limits_and_no_key_comes_back() {
    let deep = format!(r#"{{"payload":{}1{}}}"#, r#"{"CANARY":"#.repeat(32), "}".repeat(32));
    for (arguments, reason) in [
        (r#"{"labels":{"CANARY":"a","CANAR\u0059":"a"}}"#, DuplicateField),
        (r#"{"payload":[{"CANARY":{"CANARY":1,"b":2,"CANARY":1}}]}"#, DuplicateField),
        (r#"{"labels":{"CANARY":"a","b":"a","c":"a"}}"#, InvalidLength),
        (r#"{"labels":{"CANARY":"CANARY"}}"#, InvalidLength),
        (r#"{"labels":{"CANARY":1}}"#, WrongType),
        (r#"{"filter":["CANARY"]}"#, WrongType),
        (r#"{"payload":{"CANARY":1e999}}"#, InvalidValue),
        (r#"{"payload":{"$serde_json::private::RawValue":"CANARY"}}"#, ForbiddenField),
        (r#"{"payload":{"$serde_json::private::Number":"5"}}"#, ForbiddenField),
        (&deep, TooLarge),
    ] {
        assert!(!refusal("open", arguments, reason).to_string().contains("CANARY"), "{arguments}");
    }
    refused_at("open", r#"{"labels":{"a":"a","b":2}}"#, WrongType, "labels.(entry 2)");
}

#[test]
fn a_parse_type_has_bounds() {
    for amount in ["0.01", "500.0", "1.005"] {
        let got = received("typed", &json!({ "amount": amount }).to_string());
        assert_eq!(got["amount"].as_f64(), amount.parse().ok());
    }
    for amount in ["0.009", "500.01", "NaN", "ten"] {
        refused_at("typed", &json!({ "amount": amount }).to_string(), InvalidValue, "amount");
    }
}

#[test]
fn a_bound_that_does_not_parse_fails_every_call() {
    for arguments in ["{}", r#"{"amount":"5"}"#] {
        let (outcome, received) = call("mistaken", arguments);
        assert_eq!((outcome.status(), received), (Status::Failed, None));
    }
}

#[test]
fn a_mirror_converts_and_a_default_need_not_display_as_it_parses() {
    let rest = |arguments| received("typed", arguments)["rest"].clone();
    assert_eq!(rest("{}"), "None 2030-05-06T12:00:00 {} None 1.5s None");
    let sent = r#"{"day":"2030-01-02","wait":2,"pauses":[0.25]}"#;
    assert_eq!(rest(sent), "Some(2030-01-02) 2030-05-06T12:00:00 {} None 2s Some([250ms])");
    refused_at("typed", r#"{"pauses":[1,-1]}"#, InvalidValue, "pauses[1]");
    assert!(!refusal("typed", r#"{"wait":-424242}"#, InvalidValue).to_string().contains("424242"));
}
