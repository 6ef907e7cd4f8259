//! What is refused, at every depth. Each helper asserts that the function did not run.

use guarded_tools::Reason::*;

use crate::fixture::{delivered, refusal, refused_at};

#[test]
fn unknown_keys() {
    refused_at("nothing", r#"{"is_admin":true}"#, ForbiddenField, "$");
    refused_at("nothing", r#"{"is_admin":null}"#, ForbiddenField, "$");
    refused_at("numbers", r#"{"Byte":1}"#, ForbiddenField, "$");
    refused_at("lists", r#"{"flag":true}"#, ForbiddenField, "$");
    refused_at(
        "order",
        r#"{"order":{"items":[{"sku":"AB-1","price":0}]}}"#,
        ForbiddenField,
        "order.items[0]",
    );
    for delivery in [r#"{"type":"pickup","city":"Oslo"}"#, r#"{"city":"Oslo","type":"pickup"}"#] {
        refused_at("order", &delivered(delivery), ForbiddenField, "order.delivery");
    }
    let before_the_tag = r#"{"gift":{"sku":"AB-1","free":true},"city":"Oslo","type":"post"}"#;
    refused_at("order", &delivered(before_the_tag), ForbiddenField, "order.delivery.gift");
}

#[test]
fn repeated_keys() {
    for arguments in
        [r#"{"byte":1,"byte":1}"#, r#"{"byte":null,"byte":1}"#, r#"{"byte":1,"b\u0079te":2}"#]
    {
        refused_at("numbers", arguments, DuplicateField, "byte");
    }
    for (delivery, path) in [
        (r#"{"type":"pickup","type":"post"}"#, "type"),
        (r#"{"city":"Oslo","type":"post","city":"Rome"}"#, "city"),
        (r#"{"gift":{"sku":"AB-1","sku":"AB-2"},"city":"Oslo","type":"post"}"#, "gift.sku"),
    ] {
        refused_at(
            "order",
            &delivered(delivery),
            DuplicateField,
            &format!("order.delivery.{path}"),
        );
    }
}

#[test]
fn missing_keys() {
    for arguments in ["", "null", "{}"] {
        refused_at("order", arguments, MissingField, "order");
    }
    refused_at("order", r#"{"order":{"items":[{}]}}"#, MissingField, "order.items[0].sku");
    refused_at("order", &delivered(r#"{"city":"Oslo"}"#), MissingField, "order.delivery.type");
    refused_at("order", &delivered(r#"{"type":"post"}"#), MissingField, "order.delivery.city");
}

#[test]
fn wrong_types_are_not_repaired() {
    for whole in ["[]", "[1]", "5", "1.5", "true", r#""{}""#] {
        refused_at("numbers", whole, WrongType, "$");
    }
    for value in [r#""5""#, "true", "[5]", r#"{"value":5}"#] {
        refused_at("numbers", &format!(r#"{{"byte":{value}}}"#), WrongType, "byte");
    }
    for order in ["null", "1.5", r#"[[{"sku":"AB-1"}]]"#, r#""{\"items\":[]}""#] {
        refused_at("order", &format!(r#"{{"order":{order}}}"#), WrongType, "order");
    }
    refused_at("order", r#"{"order":{"items":[["AB-1",1]]}}"#, WrongType, "order.items[0]");
    refused_at("order", r#"{"order":{"items":[{"sku":null}]}}"#, WrongType, "order.items[0].sku");
    refused_at("order", &delivered(r#""pickup""#), WrongType, "order.delivery");
    refused_at("order", &delivered(r#"{"type":0}"#), WrongType, "order.delivery.type");
    refused_at("lists", r#"{"tags":"a"}"#, WrongType, "tags");
    refused_at("lists", r#"{"tags":[null]}"#, WrongType, "tags[0]");
    refused_at("lists", r#"{"isOn":"true"}"#, WrongType, "isOn");
    refused_at("texts", r#"{"folder":1.5}"#, WrongType, "folder");
}

#[test]
fn serde_jsons_private_keys_mean_nothing() {
    for key in ["$serde_json::private::Number", "$serde_json::private::RawValue"] {
        for digits in ["5", r"\u0035"] {
            let forged = format!(r#"{{"{key}":"{digits}"}}"#);
            refused_at("numbers", &format!(r#"{{"byte":{forged}}}"#), WrongType, "byte");
            refused_at("nothing", &forged, ForbiddenField, "$");
            let late = format!(r#"{{"weight":{forged},"city":"Oslo","type":"post"}}"#);
            refused_at("order", &delivered(&late), WrongType, "order.delivery.weight");
        }
    }
}

#[test]
fn numbers_outside_their_type_or_bounds() {
    for (key, values) in [
        ("byte", &["256", "-1", "3.5", "1e-1", "1e999"][..]),
        ("big", &["18446744073709551616", "9007199254740992.0", "1e19"]),
        ("signed", &["9223372036854775808", "-9223372036854775809", "-9007199254740992.0"]),
        ("bounded", &["101", "-101", "101.0"]),
        ("single", &["0.11", "-0.1", "1e39"]),
        ("double", &["-1.6", "-2", "1e999"]),
    ] {
        for value in values {
            refused_at("numbers", &format!(r#"{{"{key}":{value}}}"#), InvalidValue, key);
        }
    }
    refused_at("lists", r#"{"grid":[[1],[2,6]]}"#, InvalidValue, "grid[1][1]");
}

#[test]
fn unknown_enum_values() {
    for priority in ["urgent", "VeryHigh", " low", ""] {
        let arguments =
            format!(r#"{{"order":{{"items":[{{"sku":"AB-1"}}],"priority":"{priority}"}}}}"#);
        refused_at("order", &arguments, InvalidValue, "order.priority");
    }
    // The Kelvin sign lower-cases to `k`, but not in ASCII.
    refused_at(
        "order",
        &delivered(r#"{"type":"pic\u212aup"}"#),
        InvalidValue,
        "order.delivery.type",
    );
}

#[test]
fn lengths() {
    refused_at("texts", r#"{"title":" \t"}"#, InvalidLength, "title");
    refused_at("texts", r#"{"title":"abcde"}"#, InvalidLength, "title");
    refused_at(
        "order",
        &delivered(r#"{"type":"post","city":"🦀"}"#),
        InvalidLength,
        "order.delivery.city",
    );
    refused_at("lists", r#"{"tags":["a","long"]}"#, InvalidLength, "tags[1]");
    refused_at("lists", r#"{"tags":["a","b","c"]}"#, InvalidLength, "tags");
    refused_at("lists", r#"{"grid":[]}"#, InvalidLength, "grid");
}

#[test]
fn patterns_checks_and_parses() {
    for partial in ["ab", "xa", "bx", r"a\n", ""] {
        refused_at("texts", &format!(r#"{{"either":"{partial}"}}"#), InvalidValue, "either");
    }
    refused_at("texts", r#"{"title":"a\nb"}"#, InvalidValue, "title");
    refused_at("texts", r#"{"steps":[2,1]}"#, InvalidValue, "steps");
    refused_at("texts", r#"{"hosts":["::1","localhost"]}"#, InvalidValue, "hosts[1]");
}

#[test]
fn empty_updates() {
    refused_at("lists", "{}", EmptyUpdate, "$");
    refused_at("lists", r#"{"tags":null,"isOn":null}"#, EmptyUpdate, "$");
}

#[test]
fn text_that_is_not_one_json_value() {
    for text in [
        r#"{"byte":1"#,
        r#"{"byte":1}{"byte":2}"#,
        r#"{"byte":1} ok"#,
        r#"{"byte":1,}"#,
        r#"{"byte":NaN}"#,
        r#"{"unknown":1,"byte":"#,
        r#"{"unknown":"\ud800"}"#,
        "{'byte':1}",
        "```json\n{}\n```",
    ] {
        refused_at("numbers", text, InvalidJson, "$");
    }
}

#[test]
fn nesting_over_32() {
    for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
        let nest = |depth: usize| format!("{}1.5{}", open.repeat(depth), close.repeat(depth));
        refusal("numbers", &format!(r#"{{"byte":{}}}"#, nest(31)), WrongType);
        for depth in [32, 100_000] {
            refusal("numbers", &format!(r#"{{"byte":{}}}"#, nest(depth)), TooLarge);
            refusal("numbers", &format!(r#"{{"unknown":{}}}"#, nest(depth)), TooLarge);
            refusal(
                "order",
                &delivered(&format!(r#"{{"x":{},"type":"post"}}"#, nest(depth))),
                TooLarge,
            );
        }
    }
    refusal("numbers", &r#"{"$serde_json::private::Number":"#.repeat(1000), TooLarge);
}

#[test]
fn more_than_a_mebibyte() {
    let of_size = |bytes: usize| format!(r#"{{"title":"{}"}}"#, "a".repeat(bytes - 12));
    refusal("texts", &of_size(1 << 20), InvalidLength);
    refusal("texts", &of_size((1 << 20) + 1), TooLarge);
}
