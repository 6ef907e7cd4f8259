//! What passes, and the values that the function then gets.

use serde_json::json;

use crate::fixture::{delivered, received};

#[test]
fn empty_text_or_null_is_an_empty_object() {
    for arguments in ["", " \n", "null", " null ", "{}"] {
        assert_eq!(received("nothing", arguments), json!({}));
        assert_eq!(received("texts", arguments)["folder"], "inbox");
    }
}

#[test]
fn null_is_absent_at_any_depth() {
    let nulls =
        r#"{"order":{"items":[{"sku":"AB-1","count":null}],"delivery":null,"priority":null}}"#;
    let expected =
        json!({ "items": [{ "sku": "AB-1", "count": 1 }], "delivery": null, "priority": "normal" });
    assert_eq!(received("order", nulls), expected);
    assert_eq!(received("order", r#"{"order":{"items":[{"sku":"AB-1"}]}}"#), expected);
}

#[test]
fn defaults_are_filled_in() {
    let expected =
        json!({ "title": null, "folder": "inbox", "hosts": [], "steps": [1, 2], "either": null });
    assert_eq!(received("texts", r#"{"folder":null}"#), expected);
}

#[test]
fn a_whole_float_is_an_integer() {
    for (written, value) in [("3.0", 3), ("3e0", 3), ("1.2e2", 120), ("-0", 0), ("-0.0", 0)] {
        assert_eq!(received("numbers", &format!(r#"{{"byte":{written}}}"#))["byte"], value);
    }
    let largest = received("numbers", r#"{"signed":-9007199254740991.0}"#);
    assert_eq!(largest["signed"], -9_007_199_254_740_991_i64);
}

#[test]
fn integers_keep_all_their_bits() {
    let got = received("numbers", &json!({ "big": u64::MAX, "signed": i64::MIN }).to_string());
    assert_eq!((got["big"].as_u64(), got["signed"].as_i64()), (Some(u64::MAX), Some(i64::MIN)));
}

#[test]
fn bounds_are_inclusive() {
    let got = received("numbers", r#"{"bounded":-100,"single":0.1,"double":-1.5}"#);
    assert_eq!(
        [&got["bounded"], &got["single"], &got["double"]],
        [&json!(-100), &json!("0.1"), &json!(-1.5)]
    );
    assert_eq!(received("numbers", r#"{"double":2}"#)["double"].as_f64(), Some(2.0));
}

#[test]
fn enum_values_and_tags_may_be_in_any_ascii_case() {
    let arguments = r#"{"order":{"items":[{"sku":"AB-1"}],"priority":"VERY_High","delivery":{"type":"Pickup"}}}"#;
    let got = received("order", arguments);
    assert_eq!(
        (&got["priority"], &got["delivery"]),
        (&json!("very_high"), &json!({ "type": "pickup" }))
    );
}

#[test]
fn the_tag_may_come_anywhere() {
    let fields =
        [r#""city":"Os\u006co""#, r#""gift":{"count":2.0,"sku":"CD-2"}"#, r#""weight":1.5"#];
    let expected = json!({ "type": "post", "city": "Oslo", "gift": { "sku": "CD-2", "count": 2 }, "weight": 1.5 });
    for place in 0..=fields.len() {
        let mut entries = fields.to_vec();
        entries.insert(place, r#""type":"post""#);
        let arguments = delivered(&format!("{{{}}}", entries.join(",")));
        assert_eq!(received("order", &arguments)["delivery"], expected);
    }
}

#[test]
fn only_trim_trims_and_it_comes_before_the_other_rules() {
    let got =
        received("texts", r#"{"title":"\u00a0 🦀🦀🦀🦀\n","folder":" a ","hosts":[" ::1 "]}"#);
    assert_eq!([&got["title"], &got["folder"], &got["hosts"][0]], ["🦀🦀🦀🦀", " a ", "::1"]);
}

#[test]
fn keys_may_be_escaped_or_renamed() {
    assert_eq!(received("lists", r#"{"is\u004fn":false}"#)["flag"], false);
}

#[test]
fn item_rules_are_for_the_outermost_list() {
    let grid = json!([[], [1, null, 3, 5]]);
    assert_eq!(received("lists", &json!({ "grid": grid }).to_string())["grid"], grid);
}
