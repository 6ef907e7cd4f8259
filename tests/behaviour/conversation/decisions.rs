//! What `messages` says of each request: what became of it, by whom and when.

use std::time::{Duration, SystemTime};

use guarded_tools::MessageVerdict::{Approved, Declined, Expired, Unavailable, Withdrawn};
use guarded_tools::{Conversation, Decision, MessageVerdict, ScriptedTurn, block_on};
use serde_json::json;

use crate::fixture::*;

fn paying_two() -> ScriptedTurn {
    paying("ada").and_call("pay", json!({"to": "bo"}))
}

fn verdicts(chat: &Conversation) -> Vec<Vec<MessageVerdict>> {
    let calls = calls(chat).into_iter();
    calls.map(|call| call.decisions.iter().map(|it| it.verdict).collect()).collect()
}

/// Runs `work`, and checks that the first request stopped waiting meanwhile.
#[track_caller]
fn is_dated_by<T>(chat: &Conversation, work: impl FnOnce() -> T) -> T {
    let before = SystemTime::now() - Duration::from_millis(1);
    let value = work();
    let at = calls(chat)[0].decisions[0].at.unwrap();
    assert!((before..=SystemTime::now()).contains(&at), "{at:?}");
    value
}

#[test]
fn a_decision_shows_while_its_turn_is_open_and_stays_the_same() {
    both_ways(&[paying_two(), say("Done.")], |_, chat| {
        let first = asked(chat().send("Pay."));
        assert_eq!(verdicts(&chat()), [[], []]);
        let edit = Decision::edit("{\"to\":\"a\u{202e}\"}").by("cy");
        let second = is_dated_by(&chat(), || asked(chat().decide(first.id(), edit)));
        let _ = done(chat().send_external("bank", "This is queued."));

        let open = calls(&chat());
        let [decision] = &open[0].decisions[..] else { panic!("{open:?}") };
        assert_eq!((&*decision.id, decision.by.as_deref()), (first.id(), Some("cy")));
        assert_eq!(decision.edit.as_deref(), Some(r#"{"to":"a\u{202e}"}"#));
        assert_eq!(decision.raw_edit.as_deref(), Some("{\"to\":\"a\u{202e}\"}"));
        assert_eq!(open[0].idempotency_key.as_deref(), Some(first.requests()[0].idempotency_key()));
        assert!(open[0].result.is_none() && open[1].decisions.is_empty());

        let _ = done(chat().decide(second.id(), Decision::decline()));
        let ended = calls(&chat()).remove(0);
        assert_eq!(ended.decisions, open[0].decisions);
        assert_eq!(ended.idempotency_key, open[0].idempotency_key);
        assert_eq!(verdicts(&chat()), [[Approved], [Declined]]);
    });
}

#[test]
fn an_approval_shows_while_its_call_runs() {
    both_ways(&[paying("ada"), say("Paid.")], |desk, chat| {
        let (question, own) = (asked(chat().send("Pay.")), chat());
        desk.world.sinks.shut(true);
        let running = begin(own.decide(question.id(), question.approve()));
        assert_eq!((verdicts(&chat()), desk.effects().len()), (vec![vec![Approved]], 1));
        desk.world.sinks.shut(false);
        let _ = done(running);
    });
}

#[test]
fn a_question_that_expires_unseen_shows_with_its_own_time() {
    let desk = Desk::new([paying_two(), say("As you wish.")]);
    let hasty = desk.open_with(desk.on(desk.session().approval_ttl(Duration::ZERO)));
    let question = asked(hasty.send("Pay."));
    std::thread::sleep(Duration::from_millis(5));
    let expired = calls(&desk.open());
    assert_eq!(verdicts(&desk.open()), [[Expired], [Expired]]);
    for (call, request) in expired.iter().zip(question.requests()) {
        let decision = &call.decisions[0];
        assert_eq!((&*decision.id, decision.at), (request.id(), Some(request.expires_at())));
    }

    asked(desk.open().decide(question.id(), question.approve().by("cy")));
    assert_eq!(calls(&desk.open()), expired);
    let late = block_on(desk.open().decide(question.id(), question.approve())).unwrap_err();
    assert_eq!(late.to_string(), "the question is settled: it had expired");
    let _ = done(desk.open().send("Wait."));
    assert_eq!(verdicts(&desk.open()), [[Expired, Withdrawn], [Expired, Withdrawn]]);
    assert!(desk.effects().is_empty());
}

#[test]
fn a_message_does_not_turn_an_expiry_into_a_withdrawal() {
    let desk = Desk::new([paying("ada"), say("As you wish.")]);
    asked(desk.open_with(desk.on(desk.session().approval_ttl(Duration::ZERO))).send("Pay."));
    let expired = calls(&desk.open()).remove(0).decisions;
    let _ = done(desk.open().send("Wait."));
    assert_eq!((expired[0].verdict, &calls(&desk.open())[0].decisions), (Expired, &expired));
}

#[test]
fn a_stop_withdraws_every_request_of_the_question() {
    both_ways(&[paying_two()], |_, chat| {
        let question = asked(chat().send("Pay."));
        is_dated_by(&chat(), || done(chat().stop()));
        assert_eq!(verdicts(&chat()), [[Withdrawn], [Withdrawn]]);
        let late = block_on(chat().decide(question.id(), question.approve())).unwrap_err();
        assert_eq!(late.to_string(), "the question is settled: it was withdrawn");
    });
}

#[test]
fn an_approver_that_gives_no_answer_leaves_a_trace() {
    let desk = Desk::new([paying("ada"), say("No."), paying("bo"), say("No.")]);
    let session = desk.session().approval_ttl(Duration::from_millis(5));
    let silent = desk.open_with(desk.on(session.approver(|_| std::future::pending())));
    let _ = is_dated_by(&silent, || done(silent.send("Pay ada.")));
    let away = desk.open_with(desk.on(desk.session().approver(async |_| Decision::unavailable())));
    let _ = done(away.send("Pay bo."));
    assert_eq!(verdicts(&away), [[Expired], [Unavailable]]);
    assert!(desk.effects().is_empty());
}
