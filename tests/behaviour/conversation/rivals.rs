//! A second caller, a stop or a dropped future in the middle of a step.

use std::sync::Arc;

use guarded_tools::{ErrorKind, ScriptedTurn, Step, StopReason, block_on};
use serde_json::json;

use crate::fixture::*;

fn two_notes() -> ScriptedTurn {
    noting("a").and_call("note", json!({"text": "b"}))
}

#[test]
fn a_double_click_on_approve_runs_the_call_once() {
    both_ways(&[paying("ada"), say("Paid.")], |desk, chat| {
        let (question, one) = (asked(chat().send("Pay.")), chat());
        desk.world.sinks.shut(true);
        let first = begin(one.decide(question.id(), question.approve().by("bo")));
        let second = block_on(chat().decide(question.id(), question.approve())).unwrap_err();
        assert_eq!(second.to_string(), "the question is settled: it was approved by bo");
        assert_eq!(done(chat().step()), None);
        desk.world.sinks.shut(false);
        assert_eq!((done(first).to_string(), desk.effects().len()), ("Paid.".to_owned(), 1));
    });
}

#[test]
fn a_double_click_on_send_asks_the_model_once() {
    both_ways(&[say("Hello.")], |desk, chat| {
        let (one, two) = (chat(), chat());
        desk.world.replies.shut(true);
        let (first, second) = (begin(one.send("Hi.")), begin(two.send("Hi.")));
        desk.world.replies.shut(false);
        assert_eq!(done(first), done(second));
        assert_eq!(story(&chat()), ["user: Hi.", "model: Hello."]);
    });
}

#[test]
fn a_new_message_gives_up_the_request_under_way() {
    both_ways(&[noting("a"), say("Fine.")], |desk, chat| {
        let (one, two) = (chat(), chat());
        desk.world.replies.shut(true);
        let (first, second) = (begin(one.send("Note it.")), begin(two.send("Don't.")));
        assert_eq!(done(first), Step::Stopped(StopReason::NewMessage));
        desk.world.replies.shut(false);
        assert_eq!(done(second).to_string(), "Fine.");
        assert_eq!(story(&chat()), ["user: Note it.", "user: Don't.", "model: Fine."]);
        assert!(desk.effects().is_empty());
    });
}

#[test]
fn a_new_message_lets_a_started_sink_finish() {
    both_ways(&[two_notes(), say("Fine.")], |desk, chat| {
        let (one, two) = (chat(), chat());
        desk.world.sinks.shut(true);
        let (first, second) = (begin(one.send("Note it.")), begin(two.send("Don't.")));
        desk.world.sinks.shut(false);
        assert_eq!(done(first), Step::Stopped(StopReason::NewMessage));
        assert_eq!(done(second).to_string(), "Fine.");
        assert_eq!(story(&chat())[1..3], ["note done, note interrupted", "user: Don't."]);
        assert_eq!(desk.effects(), ["noted a"]);
    });
}

#[test]
fn an_outsider_waits_behind_the_request_under_way() {
    both_ways(&[say("Hello."), say("Noted.")], |desk, chat| {
        let (one, two) = (chat(), chat());
        desk.world.replies.shut(true);
        let (first, second) = (begin(one.send("Hi.")), begin(two.send_external("alert", "Fire.")));
        desk.world.replies.shut(false);
        assert_eq!([done(first), done(second)].map(|step| step.to_string()), ["Hello.", "Noted."]);
        assert_eq!(story(&chat()), ["user: Hi.", "model: Hello.", "alert: Fire.", "model: Noted."]);
    });
}

#[test]
fn a_stop_holds_until_the_user_speaks() {
    both_ways(&[two_notes(), say("Back.")], |desk, chat| {
        let (one, stopped) = (chat(), Step::Stopped(StopReason::Stop));
        desk.world.sinks.shut(true);
        let running = begin(one.send("Note it."));
        done(chat().stop());
        desk.world.sinks.shut(false);
        assert_eq!(done(running), stopped);
        assert_eq!(done(chat().resume()), stopped);
        assert_eq!(done(chat().send_external("customer", "Go on.")), stopped);
        assert_eq!(done(chat().step()), Some(stopped));
        assert_eq!((desk.effects().len(), desk.model.requests().len()), (1, 1));
        assert_eq!(done(chat().send("Go on.")).to_string(), "Back.");
    });
}

#[test]
fn a_stop_withdraws_the_question_and_a_second_changes_nothing() {
    both_ways(&[paying("ada")], |desk, chat| {
        let question = asked(chat().send("Pay."));
        for _ in 0..2 {
            done(chat().stop());
            assert_eq!(story(&chat()), ["user: Pay.", "pay interrupted"]);
        }
        let late = block_on(chat().decide(question.id(), question.approve())).unwrap_err();
        assert_eq!((late.kind(), desk.effects().len()), (ErrorKind::AlreadyDecided, 0));
    });
}

#[test]
fn a_stop_from_another_replica_ends_a_request_that_hangs() {
    let desk = Desk::new([noting("a")]);
    // With a store that has no identity in common, the stop travels through the record alone.
    let replica = done(desk.builder().open(Arc::new(Flaky::new(&desk.store)), "chat"));
    desk.world.replies.shut(true);
    let running = begin(replica.send("Note it."));
    done(desk.open().stop());
    assert_eq!(done(running), Step::Stopped(StopReason::Stop));
    assert!(desk.effects().is_empty());
}

#[test]
fn a_dropped_request_is_sent_again() {
    both_ways(&[noting("lost"), say("Hello.")], |desk, chat| {
        desk.world.replies.shut(true);
        drop(begin(chat().send("Hi.")));
        desk.world.replies.shut(false);
        assert_eq!(done(chat().resume()).to_string(), "Hello.");
        assert!(desk.effects().is_empty());
    });
}

#[test]
fn a_dropped_sink_gets_its_true_result() {
    both_ways(&[two_notes(), say("Half done.")], |desk, chat| {
        let two = chat();
        desk.world.sinks.shut(true);
        drop(begin(chat().send("Note it.")));
        let resumed = begin(two.resume());
        desk.world.sinks.shut(false);
        assert_eq!(done(resumed).to_string(), "Half done.");
        assert_eq!(story(&chat())[1], "note done, note interrupted");
        assert_eq!(desk.effects(), ["noted a"]);
    });
}
