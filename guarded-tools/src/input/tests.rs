//! What only the session sees of an input: its shown form, its paths and its lenient reading.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use super::ArgumentKind::*;
use super::*;
use crate::input;

#[input(crate = crate)]
enum Payee {
    Person { id: u32 },
    Group { id: u32 },
    Bank { iban: Option<String> },
    Cash,
}

#[input(crate = crate)]
#[serde(untagged)]
enum Limit {
    Count(u32),
    All(bool),
    Pages { pages: Vec<u8> },
}

fn ticket() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[input(crate = crate)]
struct Call {
    #[arg(destination)]
    to: Option<Vec<Payee>>,
    #[arg(parse)]
    amount: Option<f64>,
    share: Option<f32>,
    due: Option<Option<u8>>,
    tags: Option<BTreeSet<String>>,
    limit: Option<Limit>,
    #[arg(open = "for the test")]
    extra: Option<BTreeMap<String, Option<u8>>>,
    #[arg(default = Some(Some(ticket())))]
    ticket: Option<Option<u32>>,
}

const CALL: &Shape = <Call as Arg>::SHAPE;

fn shown(sent: &Value) -> Value {
    check(CALL, &sent.to_string()).unwrap().to_json(CALL)
}

#[test]
fn what_is_shown_checks_to_the_same_values() {
    let sent = json!({
        "to": [{ "id": 1, "type": "GROUP" }], "amount": "1.0050", "share": 0.1, "due": null,
        "tags": ["b", "a"], "limit": { "pages": [2, 1] }, "extra": { "k": null },
    });
    let first = shown(&sent);
    let mut expected = sent.clone();
    (expected["to"][0]["type"], expected["tags"]) = ("group".into(), json!(["a", "b"]));
    expected["ticket"] = first["ticket"].as_u64().unwrap().into();
    assert_eq!(first, expected);
    assert_eq!(shown(&first), first);
}

#[test]
fn an_f32_whose_digits_round_twice_is_shown_exactly() {
    let awkward = 7.038531e-26_f32;
    let share = shown(&json!({ "share": f64::from(awkward) }))["share"].as_f64().unwrap();
    assert_eq!(share as f32, awkward);
}

#[test]
fn a_computed_default_is_removed_and_a_null_that_clears_it_is_not() {
    for sent in [json!({}), json!({ "ticket": null }), json!({ "ticket": 7 })] {
        let mut arguments = shown(&sent);
        remove_computed(CALL, &mut arguments, &sent);
        assert_eq!(arguments, sent);
    }
}

#[test]
fn a_destination_names_its_variant() {
    let to = json!([
        { "type": "person", "id": 7 }, { "type": "group", "id": 7 }, { "type": "bank" },
        { "type": "cash" },
    ]);
    let found = destinations(CALL, &shown(&json!({ "to": to })));
    let expected =
        [("to[0](person).id", "7"), ("to[1](group).id", "7"), ("to[2]", "bank"), ("to[3]", "cash")];
    assert_eq!(found, expected.map(|(path, text)| (path.to_owned(), text.to_owned())));
}

#[test]
fn a_variant_that_is_null_is_a_destination_and_an_absent_one_is_not() {
    #[input(crate = crate)]
    #[serde(untagged)]
    enum Audience {
        Login(String),
        Everyone,
    }
    #[input(crate = crate)]
    struct Share {
        #[arg(destination)]
        with: Option<Audience>,
    }
    let found = |shown| destinations(<Share as Arg>::SHAPE, &shown);
    assert_eq!(found(json!({ "with": "ada" })), [("with(login)".into(), "ada".into())]);
    assert_eq!(found(json!({ "with": null })), [("with".into(), "everyone".into())]);
    assert_eq!(found(json!({})), []);
}

#[test]
fn every_leaf_has_one_path() {
    let expected = [
        ("to[].type", Choice(vec!["person", "group", "bank", "cash"]), true),
        ("to[](person).id", Integer, true),
        ("to[](group).id", Integer, true),
        ("to[](bank).iban", Text, true),
        ("amount", Text, false),
        ("share", Float, false),
        ("due", Integer, false),
        ("tags[]", Text, false),
        ("limit", Mixed, false),
        ("limit(pages).pages[]", Integer, false),
        ("extra", Open, false),
        ("ticket", Integer, false),
    ];
    let found = arguments(CALL);
    let found = found
        .iter()
        .map(|Argument { path, kind, destination, .. }| (&**path, kind.clone(), *destination));
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_path_gives_a_value_or_none_for_each_place() {
    let to = json!([{ "type": "person", "id": 1 }, { "type": "group", "id": 2 }]);
    let call = shown(&json!({ "to": to, "due": null, "tags": [], "limit": { "pages": [3, 4] } }));
    for (path, expected) in [
        ("to[].type", vec![Some(json!("person")), Some(json!("group"))]),
        ("to[](group).id", vec![None, Some(json!(2))]),
        ("amount", vec![None]),
        ("due", vec![Some(Value::Null)]),
        ("tags[]", vec![None]),
        ("limit", vec![None]),
        ("limit(pages).pages[]", vec![Some(json!(3)), Some(json!(4))]),
        ("unknown", vec![None]),
    ] {
        let found = values_at(CALL, &call, path).into_iter().map(|value| value.cloned());
        assert_eq!(found.collect::<Vec<_>>(), expected, "{path}");
    }
    assert_eq!(values_at(CALL, &json!({ "limit": 5 }), "limit"), [Some(&json!(5))]);
}

#[test]
fn relaxing_keeps_digits_and_all_that_the_checker_must_refuse() {
    for (sent, expected) in [
        (r#"{"amount":1.10000000000000000001}"#, r#"{"amount":"1.10000000000000000001"}"#),
        (r#"{"due":"1","due":"2","x":"3"}"#, r#"{"due":1,"due":2,"x":"3"}"#),
        (r#""{\"to\":{\"id\":\"1\",\"type\":\"group\"}}""#, r#"{"to":[{"id":1,"type":"group"}]}"#),
        (
            r#"{"limit":"True","extra":{"a":"1","b":""}}"#,
            r#"{"limit":true,"extra":{"a":1,"b":null}}"#,
        ),
        (r#"{"limit":{"pages":"4"},"due":"null"}"#, r#"{"limit":{"pages":[4]},"due":null}"#),
    ] {
        assert_eq!(relax(CALL, sent).as_deref(), Some(expected));
    }
    for sent in [r#"{"due":1}"#, r#"{"due":""}"#, r#"{"due":"1""#, r#"{"due":"1"} x"#, ""] {
        assert_eq!(relax(CALL, sent), None, "{sent}");
    }
}
