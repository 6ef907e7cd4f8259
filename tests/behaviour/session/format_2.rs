//! Format 2 of the record. `record-2.json` is released: never edit it. Changing a tool in `shop.rs`
//! ends that record's permits and requests.

use std::time::Duration;

use guarded_tools::{Decision, ErrorKind, Permit, Provider, SessionBuilder, block_on};
use serde_json::{Value, json};

use crate::fixture::reasons;
use crate::lab::Lab;
use crate::shop::*;

const VERSION_2: &str = include_str!("../store/record-2.json");

/// Makes a session with something in every part that format 2 adds, as in `record-2.json`.
fn lived_in() -> Value {
    let desk = Desk::stored(|builder| builder.planning().look_ahead().approval_ttl(Duration::MAX));
    let open_steps = ["refund", "save", "ship", "shell"].map(Permit::new);
    block_on(desk.session().plan(open_steps.into_iter().chain([Permit::new("mark").times(1)])))
        .unwrap();
    let steps = ["refund", "save", "ship", "shell", "mark"].map(|tool| json!({ "tool": tool }));
    assert_eq!(desk.probe("declare_plan", json!({ "steps": steps })), "done");
    assert_eq!(desk.probe("ticket", json!({})), "done");
    let permit = |permit: Permit| desk.permit(permit.lasts(Duration::MAX));
    permit(
        Permit::new("refund")
            .at_most("cents", 5)
            .total("cents", 7.5)
            .one_of("to", ["bob"])
            .times(3),
    );
    permit(Permit::new("save").under("path", "src").absent("text"));
    for (tool, arguments) in
        [("ship", json!({ "to": ["ann"] })), ("shell", json!({ "command": "make" }))]
    {
        permit(Permit::like(desk.call(tool, arguments).approval().unwrap()));
    }
    block_on(desk.session().interrupt()).unwrap();

    let scan = ("scan", json!({ "bytes": 3, "caption": "Page 1" }));
    let turn = desk.turn(&[scan, pay(10), pay(20), pay(30), pay(40), pay(50)]);
    let request = turn.approval().unwrap();
    let [_, thirty, forty, _] = request.following() else { panic!() };
    let decision = Decision::decline()
        .also(thirty.id(), Decision::edit(r#"{"cents":3}"#).by("ada"))
        .also(forty.id(), Decision::decline().message("Too much."));
    desk.decide(request, decision);

    let caller = json!({ "type": "program", "caller_id": "p1" });
    let call = json!({ "type": "function_call", "call_id": "c9", "name": "refund", "arguments": "{\"cents\":60}", "caller": caller });
    let reply = Provider::OpenAiResponses
        .parse(&json!({ "status": "completed", "output": [call] }).to_string());
    block_on(desk.session().call_all(reply.unwrap().calls()));
    desk.store.json()
}

fn holding(text: &str) -> Desk {
    let store = Lab::new();
    store.overwrite(text);
    Desk::on(store, |builder| builder)
}

/// The JSON pointer of every key in `json`.
fn keys(json: &Value, at: &str) -> Vec<String> {
    let below = |key: String, child| keys(child, &format!("{at}/{key}"));
    let mut found: Vec<_> = match json {
        Value::Object(entries) => entries
            .iter()
            .flat_map(|(key, child)| {
                [vec![format!("{at}/{key}")], below(key.clone(), child)].concat()
            })
            .collect(),
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(n, item)| below(n.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    found.sort();
    found
}

#[test]
fn what_is_written_today_is_the_fixtures_layout() {
    let today = lived_in();
    assert_eq!((&today["format"], &today["revision"]), (&json!(2), &json!(1)));
    assert_eq!(keys(&today, ""), keys(&VERSION_2.parse().unwrap(), ""), "{today:#}");
}

#[test]
fn the_fixture_opens_whole() {
    let desk = holding(VERSION_2);
    let [twenty, sixty] = &desk.waiting()[..] else { panic!("two wait") };
    assert_eq!(desk.store.json(), VERSION_2.parse::<Value>().unwrap());
    let turn = desk
        .decide(twenty, Decision::approve().also(twenty.following()[0].id(), Decision::approve()));
    assert_eq!(reasons(&turn), ["done", "user_declined", "done", "done", "user_declined", "done"]);
    assert_eq!(turn.outcomes()[0].media()[0].bytes(), [7; 3]);
    assert_eq!(desk.ran(), ["refund 20 bob", "refund 3 bob", "refund 50 bob"]);
    let results =
        Provider::OpenAiResponses.results(&desk.decide(sixty, Decision::decline())).unwrap();
    assert_eq!(results[0]["caller"]["caller_id"], "p1");

    for (tool, arguments, end) in [
        ("refund", json!({ "cents": 5 }), "done"),
        ("refund", json!({ "cents": 3 }), ASKS),
        ("save", json!({ "path": "src/a" }), "done"),
        ("save", json!({ "path": "src/a", "text": "a" }), ASKS),
        ("ship", json!({ "to": ["ann"] }), "done"),
        ("shell", json!({ "command": "make" }), "done"),
        ("purge", json!({}), "outside_plan"),
    ] {
        assert_eq!(desk.probe(tool, arguments), end, "{tool}");
    }
    desk.hear("Next.");
    assert_eq!(desk.probe("ticket", json!({})), "plan_required");
}

#[test]
fn a_record_that_has_lost_any_addition_is_damaged() {
    let whole: Value = VERSION_2.parse().unwrap();
    let is_data =
        |pointer: &String| ["/arguments/", "/exactly/"].iter().any(|map| pointer.contains(map));
    for pointer in
        keys(&whole["additions"], "/additions").iter().filter(|pointer| !is_data(pointer))
    {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let mut json = whole.clone();
        json.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key);
        let desk = holding(&json.to_string());
        let error = block_on(desk.builder().open(desk.store.clone(), "s")).expect_err(pointer);
        assert_eq!((error.kind(), desk.store.json()), (ErrorKind::DamagedRecord, json));
    }
}

#[test]
fn a_later_format_or_revision_is_left_untouched() {
    for (key, number) in [("format", 3), ("revision", 2)] {
        let mut json: Value = VERSION_2.parse().unwrap();
        json[key] = number.into();
        let desk = holding(&json.to_string());
        let error = block_on(desk.builder().open(desk.store.clone(), "s")).unwrap_err();
        assert_eq!((error.kind(), desk.store.json()), (ErrorKind::NewerRecord, json));
    }
}

#[test]
fn a_record_has_format_1_while_that_can_hold_it() {
    let desk = Desk::stored(SessionBuilder::look_ahead);
    let format = || desk.store.json()["format"].as_u64().unwrap();
    let turn = desk.turn(&[pay(5), mark_paid()]);
    desk.decide(turn.approval().unwrap(), Decision::edit(r#"{"cents": 4}"#));
    assert_eq!(format(), 1);
    let id = desk.permit(Permit::new("mark"));
    assert_eq!(format(), 2);
    block_on(desk.session().revoke(&id)).unwrap();
    assert_eq!(format(), 1);
    desk.turn(&[pay(6)]);
    block_on(desk.session().interrupt()).unwrap();
    assert_eq!(format(), 2, "a reader of format 1 does not know the reason");
}
