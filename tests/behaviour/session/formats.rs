//! Formats 2 and 3 of the record. Never edit a released fixture. Changing a tool in `shop.rs` ends
//! the fixtures' permits and requests.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use guarded_tools::{
    Decision, ErrorKind, MemoryStore, Permit, Provider, ScriptedModel, SessionRecord, Step, Store,
    block_on,
};
use serde_json::{Value, json};

use crate::fixture::reasons;
use crate::lab::Lab;
use crate::shop::*;

const VERSION_2: &str = include_str!("../store/record-2.json");
const VERSION_3: &str = include_str!("../store/record-3.json");

/// Makes a session with something in every part of its record, as in `record-3.json`.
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
    desk.hear("Pay bob.");
    assert_eq!(desk.probe("declare_plan", json!({ "steps": steps })), "done");

    let scan = ("scan", json!({ "bytes": 3, "caption": "Page 1" }));
    let turn = desk.turn(&[scan, pay(10), pay(20), pay(30), pay(40), pay(50)]);
    let request = turn.approval().unwrap();
    let [twenty, thirty, forty, _] = request.following() else { panic!() };
    // The second payment then asks anew, after the decline of the first.
    desk.books.fee.store(1, SeqCst);
    let decision = Decision::decline()
        .also(twenty.id(), Decision::approve())
        .also(thirty.id(), Decision::edit(r#"{"cents":3}"#).by("ada"))
        .also(forty.id(), Decision::decline().message("Too much."));
    desk.decide(request, decision);
    desk.books.fee.store(0, SeqCst);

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
fn what_is_written_today_is_format_3() {
    let today = lived_in();
    assert_eq!(today["format"], 3);
    assert_eq!(keys(&today, ""), keys(&VERSION_3.parse().unwrap(), ""), "{today:#}");
}

#[test]
fn format_3_opens_whole() {
    let desk = holding(VERSION_3);
    let [twenty, sixty] = &desk.waiting()[..] else { panic!("two wait") };
    assert_eq!(desk.store.json(), VERSION_3.parse::<Value>().unwrap());
    assert!(sixty.destinations()[0].named_by_user());
    assert_eq!(block_on(desk.session().permits()).unwrap().len(), 4);

    let again = desk.decide(twenty, Decision::approve());
    let turn = desk.decide(again.approval().unwrap(), Decision::approve());
    let declined = "user_declined";
    assert_eq!(reasons(&turn), ["done", declined, "done", "done", declined, "earlier_call_failed"]);
    assert_eq!(turn.outcomes()[0].media()[0].bytes(), [7; 3]);
    assert_eq!(desk.ran(), ["refund 20 bob", "refund 3 bob"]);
}

#[test]
fn format_2_opens_as_a_conversation_with_its_exposure_and_permits() {
    let (desk, store) = (holding(VERSION_2), MemoryStore::new());
    block_on(store.save("s", &SessionRecord::new(1, VERSION_2), None)).unwrap();
    let model = ScriptedModel::new(Provider::Bedrock).say("Hello.");
    let chat = block_on(desk.builder().conversation(model).open(store, "s")).unwrap();
    let step = block_on(chat.send("Hi.")).unwrap();
    assert!(matches!(step, Step::Answer(answer) if answer.has_external_data()));
    let permits = [block_on(chat.permits()), block_on(desk.session().permits())];
    let [kept, stored] = permits.map(|permits| format!("{:?}", permits.unwrap()));
    assert!(kept == stored && kept != "[]", "{kept}");
}

#[test]
fn format_2_opens_whole() {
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
fn a_record_that_has_lost_any_key_is_damaged() {
    let (two, three): (Value, Value) = (VERSION_2.parse().unwrap(), VERSION_3.parse().unwrap());
    // Format 2 has no such keys, and shares its permits and plans with format 3.
    let optional = ["/agent_type", "/except", "/no_other_destination", "/allows/preview"];
    let is_data =
        |pointer: &str| ["/arguments/", "/exactly/"].iter().any(|map| pointer.contains(map));
    let is_needed =
        |pointer: &str| !is_data(pointer) && !optional.iter().any(|key| pointer.ends_with(key));
    let of_two = keys(&two["additions"], "/additions").into_iter().map(|pointer| (&two, pointer));
    let of_three = keys(&three, "").into_iter().map(|pointer| (&three, pointer));
    for (whole, pointer) in of_two.chain(of_three).filter(|(_, pointer)| is_needed(pointer)) {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let mut json = whole.clone();
        json.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key);
        let desk = holding(&json.to_string());
        let error = block_on(desk.builder().open(desk.store.clone(), "s")).expect_err(&pointer);
        assert_eq!((error.kind(), desk.store.json()), (ErrorKind::DamagedRecord, json));
    }
}

#[test]
fn a_later_format_or_revision_is_left_untouched() {
    for (key, number) in [("format", 4), ("revision", 2)] {
        let mut json: Value = VERSION_2.parse().unwrap();
        json[key] = number.into();
        let desk = holding(&json.to_string());
        let error = block_on(desk.builder().open(desk.store.clone(), "s")).unwrap_err();
        assert_eq!((error.kind(), desk.store.json()), (ErrorKind::NewerRecord, json));
    }
}

#[test]
fn an_earlier_format_becomes_format_3_with_its_first_change() {
    let desk = holding(VERSION_2);
    let before = (desk.waiting(), format!("{:?}", block_on(desk.session().permits())));
    assert_eq!(desk.store.json()["format"], 2);
    assert_eq!(desk.probe("filler", json!({ "bytes": 1 })), "done");
    assert_eq!(desk.store.json()["format"], 3);
    assert_eq!((desk.waiting(), format!("{:?}", block_on(desk.session().permits()))), before);
}
