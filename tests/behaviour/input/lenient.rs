//! `.lenient()` takes a value that has lost its type, where the declaration leaves one reading.

use std::sync::Arc;

use guarded_tools::Reason::{self, *};
use guarded_tools::{Session, agent, block_on, input, tool};
use serde_json::{Value, json};

use crate::fixture::{Everything, Log, call, delivered, received};

pub fn lenient(tool: &str, arguments: &str) -> (Option<Reason>, Option<Value>) {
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
        ("plain", r#"{"labels":"[a, b]"}"#, WrongType),
        ("texts", r#"{"folder":5}"#, WrongType),
        ("update", r#"{"estimate":""}"#, WrongType),
        ("open", &deep, TooLarge),
    ] {
        assert_eq!(lenient(tool, sent), (Some(reason), None), "{sent}");
    }
}

#[test]
fn a_union_takes_the_one_variant_that_a_lost_type_can_be() {
    #[input]
    #[serde(untagged)]
    enum Owner {
        Id(u8),
        Logins(Vec<String>),
        User { user: u8 },
        Team { team: u8 },
    }
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn assign(owner: Owner) -> String {
        format!("{owner:?}")
    }
    #[agent(permissions = "none", tools(assign))]
    struct Assigner;

    let session = Session::builder(Assigner).lenient().build();
    for (owner, expected) in [
        (r#"{"team":"3"}"#, Ok("Team { team: 3 }")),
        (r#" {"user":3}"#, Ok("User { user: 3 }")),
        ("ada", Ok(r#"Logins(["ada"])"#)),
        (r#"{"user":3,"team":3}"#, Err(ForbiddenField)),
        // An id, or one login.
        ("3", Err(WrongType)),
    ] {
        let outcome = block_on(session.call("assign", &json!({ "owner": owner }).to_string()));
        assert_eq!(outcome.reason().map_or(Ok(outcome.text()), Err), expected, "{owner}");
    }
}
