//! No way from JSON to an input struct skips a check.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::fixture::{Delivery, Item, NumbersInput, Sku, TextsInput};

/// From text, a reader, an owned `Value` and a borrowed one.
fn every_way<T: DeserializeOwned>(value: &Value) -> [serde_json::Result<T>; 4] {
    let text = value.to_string();
    [
        serde_json::from_str(&text),
        serde_json::from_reader(text.as_bytes()),
        serde_json::from_value(value.clone()),
        T::deserialize(value),
    ]
}

#[track_caller]
fn assert_fails<T: DeserializeOwned + Debug>(value: &Value, reason: &str) {
    for result in every_way::<T>(value) {
        let error = result.unwrap_err().to_string();
        assert!(error.starts_with(reason) && !error.contains("CANARY"), "{error}");
    }
}

#[test]
fn deserializing_trims_parses_and_fills_in() {
    for input in every_way::<TextsInput>(&json!({ "title": " a ", "hosts": ["::1"] })) {
        let input = input.unwrap();
        let expected = r#"TextsInput { title: Some("a"), folder: "inbox", hosts: [::1], steps: [1, 2], either: None }"#;
        assert_eq!(format!("{:?}", input.clone()), expected);
        assert_eq!(input.title.as_deref(), Some("a"));
    }
    for input in every_way::<NumbersInput>(&json!({ "byte": 3.0, "double": 0.1 })) {
        assert!(matches!(input.unwrap(), NumbersInput { byte: Some(3), double: Some(0.1), .. }));
    }
}

#[test]
fn deserializing_refuses_what_a_session_refuses() {
    assert_fails::<TextsInput>(&json!({ "CANARY": 1 }), "forbidden_field");
    assert_fails::<TextsInput>(&json!({ "title": "CANARY" }), "invalid_length");
    assert_fails::<TextsInput>(&json!({ "steps": [2, 1] }), "invalid_value");
    assert_fails::<TextsInput>(&json!(["a"]), "wrong_type");
    assert_fails::<NumbersInput>(
        &json!({ "byte": { "$serde_json::private::Number": "5" } }),
        "wrong_type",
    );
}

#[test]
fn nested_types_are_as_strict_alone() {
    assert_fails::<Sku>(&json!("CANARY"), "invalid_value");
    assert_fails::<Item>(&json!(["AB-1", 1]), "wrong_type");
    assert_fails::<Delivery>(&json!({ "type": "pickup", "CANARY": 1 }), "forbidden_field");
}
