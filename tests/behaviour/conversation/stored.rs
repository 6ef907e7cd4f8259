//! The stored forms. `record-3.json` goes with either log of messages: never edit them. Changing
//! `pay` in `fixture.rs` expires their question.

use std::sync::Arc;
use std::time::Duration;

use guarded_tools::{
    Decision, ErrorKind, MessageStore, MessageVerdict, ScriptedTurn, SessionRecord, Step, Store,
    block_on, test_message_store,
};
use serde_json::{Value, json};

use crate::fixture::*;

const RECORD: &str = include_str!("record-3.json");
const MESSAGES: &str = include_str!("messages-1.jsonl");
/// The same, with the times of decisions and the keys of sinks.
const TIMED_MESSAGES: &str = include_str!("messages-1-timed.jsonl");

/// A conversation with every kind of entry, which waits at a question.
fn lived_in() -> Desk {
    let first =
        ScriptedTurn::call("photos", json!({"count": 1})).and_call("pay", json!({"to": "ada"}));
    let overflow = ScriptedTurn::fail(ErrorKind::ContextOverflow);
    let turns = [first, say(&"Paid. ".repeat(1500)), overflow, say("Ada was paid."), paying("bo")];
    let desk = Desk::new(turns);
    let chat = desk.open_with(desk.on(desk.session().approval_ttl(Duration::MAX)));
    let question = asked(chat.send("Pay ada."));
    let _ = done(chat.send_external("bank", "Closed on Monday."));
    let _ = done(chat.decide(question.id(), Decision::edit(r#"{"to":"ada l"}"#).by("cy")));
    asked(chat.send("Pay bo."));
    let _ = done(chat.send_external("bank", "Open again."));
    desk
}

fn holding(record: &str, messages: &str) -> Desk {
    let desk = Desk::new([say("Paid.")]);
    let version = block_on(desk.store.load("chat")).unwrap().unwrap().version();
    let messages: Vec<_> = messages.lines().map(String::from).collect();
    let record = SessionRecord::new(1, record);
    assert!(block_on(desk.store.append("chat", &record, version, 0, &messages)).unwrap());
    desk
}

/// `json` with null for each value that has no parts.
fn layout(json: Value) -> Value {
    match json {
        Value::Object(fields) => fields.into_iter().map(|(key, it)| (key, layout(it))).collect(),
        Value::Array(items) => items.into_iter().map(layout).collect(),
        _ => Value::Null,
    }
}

#[test]
fn what_is_written_today_is_in_the_fixtures_formats() {
    let store = lived_in().store;
    let record = block_on(store.load("chat")).unwrap().unwrap();
    let messages = block_on(store.messages("chat", 0)).unwrap().join("\n");
    let of = |text: &str| layout(text.parse().unwrap());
    assert_eq!(of(record.text()), of(RECORD));
    assert!(messages.lines().map(of).eq(TIMED_MESSAGES.lines().map(of)), "{messages}");
}

#[test]
fn the_fixtures_open_whole() {
    for (messages, is_timed) in [(MESSAGES, false), (TIMED_MESSAGES, true)] {
        opens_whole(&holding(RECORD, messages), is_timed);
    }
}

fn opens_whole(desk: &Desk, is_timed: bool) {
    let paid = calls(&desk.open()).remove(1);
    let [edit] = &paid.decisions[..] else { panic!("{paid:?}") };
    assert_eq!((edit.verdict, edit.by.as_deref()), (MessageVerdict::Approved, Some("cy")));
    assert_eq!([edit.at.is_some(), paid.idempotency_key.is_some()], [is_timed; 2]);

    let Some(Step::Question(question)) = done(desk.open().step()) else { panic!("none waits") };
    assert_eq!(done(desk.open().decide(question.id(), question.approve())).to_string(), "Paid.");
    assert_eq!(desk.effects(), ["paid bo"]);
    let story = story(&desk.open());
    assert_eq!(story[..3], ["user: Pay ada.", "photos done, pay done", "bank: Closed on Monday."]);
    assert_eq!(
        story[4..],
        ["user: Pay bo.", "summary", "pay done", "bank: Open again.", "model: Paid."]
    );
    assert!(desk.model.requests()[0].contains(r#"- pay {"to":"ada l"}: done"#));
}

#[test]
fn messages_that_are_damaged_or_newer_reach_no_model() {
    let lines: Vec<_> = MESSAGES.lines().collect();
    let whole = done(holding(RECORD, MESSAGES).open().step());
    let Some(Step::Question(question)) = whole else { panic!("none waits") };
    let swapped = [&[lines[1], lines[0]], &lines[2..]].concat().join("\n");
    for (messages, kind) in [
        (lines[..lines.len() - 1].join("\n"), ErrorKind::DamagedRecord),
        (swapped, ErrorKind::DamagedRecord),
        (MESSAGES.replacen(r#""source":"bank","#, "", 1), ErrorKind::DamagedRecord),
        (MESSAGES.replacen(r#""format":1"#, r#""format":2"#, 1), ErrorKind::NewerRecord),
    ] {
        let desk = holding(RECORD, &messages);
        assert_eq!(block_on(desk.open().step()).unwrap_err().kind(), kind);
        let before = block_on(desk.store.load("chat")).unwrap();
        assert_eq!(block_on(desk.open().messages()).unwrap_err().kind(), kind);
        assert_eq!(block_on(desk.open().send("Hello?")).unwrap_err().kind(), kind);
        let decided = block_on(desk.open().decide(question.id(), question.approve()));
        assert_eq!(decided.unwrap_err().kind(), kind);
        assert!(desk.model.requests().is_empty() && desk.effects().is_empty());
        assert_eq!(block_on(desk.store.load("chat")).unwrap(), before);
    }
}

#[test]
fn a_full_history_takes_no_more() {
    let mut record: Value = RECORD.parse().unwrap();
    record["conversation"]["bytes"] = json!((256 << 20) - 2);
    let desk = holding(&record.to_string(), MESSAGES);
    let before = story(&desk.open());
    assert_eq!(block_on(desk.open().send("More.")).unwrap_err().kind(), ErrorKind::HistoryFull);
    assert_eq!((story(&desk.open()), desk.model.requests().len()), (before, 0));
}

#[test]
fn a_plain_session_cannot_call_behind_the_historys_back() {
    let desk = Desk::new([say("Hello.")]);
    let earlier = done(desk.session().open(desk.store.clone(), "chat"));
    let _ = done(desk.open().send("Hi."));
    let error = block_on(desk.session().open(desk.store.clone(), "chat")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::IsConversation);
    assert!(block_on(earlier.call("note", r#"{"text":"a"}"#)).reason().is_some());
    assert!(desk.effects().is_empty());
}

#[test]
fn delete_and_purge_take_the_messages() {
    let store = lived_in().store;
    block_on(test_message_store(&store)).unwrap();
    assert!(!block_on(store.messages("chat", 0)).unwrap().is_empty());
    assert_eq!(block_on(store.purge(Duration::ZERO)).unwrap(), 1);
    assert!(block_on(store.messages("chat", 0)).unwrap().is_empty());
}

/// After a crash, a call that the record has as running gets `outcome_unknown`.
#[test]
fn a_call_that_asks_is_recorded_as_running_only_once_it_may_run() {
    let is_running = |desk: &Desk| {
        block_on(desk.store.load("chat")).unwrap().unwrap().text().contains(r#""running""#)
    };
    for writes in 0..6 {
        let desk = Desk::new([paying("Ada")]);
        let store = Arc::new(Flaky::new(&desk.store));
        let chat = done(desk.builder().open(Arc::clone(&store), "chat"));
        *store.fails.lock().unwrap() = Some((writes, false));
        let _ = block_on(chat.send("Pay."));
        assert!(!is_running(&desk) && desk.effects().is_empty(), "after {writes} writes");
    }

    let desk = Desk::new([reading("inbox", 1), noting("a"), say("Noted."), noting("a")]);
    let chat = desk.open();
    let question = asked(chat.send("Take a note."));
    let _ = done(chat.decide(question.id(), question.always().by("ada")));
    desk.world.sinks.shut(true);
    let _under_a_permit = begin(chat.send("Again."));
    assert!(is_running(&desk) && desk.effects().len() == 2);
    desk.world.sinks.shut(false);
}
