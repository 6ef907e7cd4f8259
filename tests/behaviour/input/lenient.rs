//! `.lenient()` takes a value that has lost its type, where the declaration leaves one reading.

use std::sync::Arc;

use guarded_tools::Reason::{self, *};
use guarded_tools::{Session, block_on};
use serde_json::Value;

use crate::fixture::{Everything, Log, call, delivered, received};

fn lenient(tool: &str, arguments: &str) -> (Option<Reason>, Option<Value>) {
    let log = Arc::new(Log::default());
    let session = Session::builder(Everything(log.clone())).lenient().build();
    (block_on(session.call(tool, arguments)).reason(), log.0.lock().unwrap().pop())
}

#[test]
fn a_lost_type_gives_what_clean_input_gives() {
    let post = delivered(r#"{"type":"post","city":"Oslo","weight":1.5}"#);
    for (tool, sent, clean) in [
        ("numbers", r#"{"byte":" 5 ","double":"-1e0"}"#, r#"{"byte":5,"double":-1}"#),
        ("numbers", r#"{"big":"18446744073709551615"}"#, r#"{"big":18446744073709551615}"#),
        ("numbers", r#"{"byte":"","big":"null"}"#, "{}"),
        ("numbers", r#""{\"byte\":\"5\"}""#, r#"{"byte":5}"#),
        ("lists", r#"{"isOn":"True","tags":""}"#, r#"{"isOn":true}"#),
        ("lists", r#"{"tags":"[\"a\", \"b\"]"}"#, r#"{"tags":["a","b"]}"#),
        ("lists", r#"{"tags":"[a]","grid":"5"}"#, r#"{"tags":["[a]"],"grid":[[5]]}"#),
        ("lists", r#"{"tags":"12"}"#, r#"{"tags":["12"]}"#),
        ("order", &delivered(r#"{"weight":"1.5","city":"Oslo","type":"post"}"#), &post),
        ("order", r#"{"order":"{\"items\":{\"sku\":\"AB-1\"}}"}"#, &delivered("null")),
        ("typed", r#"{"amount":1.005,"wait":"2"}"#, r#"{"amount":"1.005","wait":2}"#),
        ("update", r#"{"estimate":"null"}"#, r#"{"estimate":null}"#),
        ("open", r#"{"filter":"{\"a\":\"1\"}"}"#, r#"{"filter":{"a":"1"}}"#),
    ] {
        assert_eq!(lenient(tool, sent), (None, Some(received(tool, clean))), "{sent}");
        assert_eq!(call(tool, sent).1, None, "a strict session took {sent}");
    }
}

#[test]
fn a_string_stays_a_string_where_one_is_taken() {
    for (tool, sent) in [
        ("update", r#"{"due":"null"}"#),
        ("unions", r#"{"cell":"5"}"#),
        ("open", r#"{"payload":"[1]"}"#),
        ("texts", r#"{"folder":""}"#),
    ] {
        assert_eq!(lenient(tool, sent), (None, Some(received(tool, sent))), "{sent}");
    }
}

#[test]
fn every_rule_still_applies() {
    let deep = format!(r#"{{"filter":"{}1{}"}}"#, r#"{\"a\":"#.repeat(40), "}".repeat(40));
    for (tool, sent, reason) in [
        ("numbers", r#"{"byte":"256"}"#, InvalidValue),
        ("numbers", r#"{"byte":"1,5"}"#, WrongType),
        ("numbers", r#"{"byte":"1,\"big\":2"}"#, WrongType),
        ("numbers", r#"{"byte":"5","admin":true}"#, ForbiddenField),
        ("numbers", r#""{\"byte\":1,\"byte\":2}""#, DuplicateField),
        ("numbers", r#"{"byte":"5""#, InvalidJson),
        ("numbers", r#""{\"byte\":5""#, WrongType),
        ("lists", r#"{"isOn":"yes"}"#, WrongType),
        ("lists", r#"{"isOn":""}"#, EmptyUpdate),
        ("lists", r#"{"tags":"[\"a"}"#, WrongType),
        ("plain", r#"{"labels":"['a']"}"#, WrongType),
        ("texts", r#"{"folder":5}"#, WrongType),
        ("update", r#"{"estimate":""}"#, WrongType),
        ("open", &deep, TooLarge),
    ] {
        assert_eq!(lenient(tool, sent), (Some(reason), None), "{sent}");
    }
}
