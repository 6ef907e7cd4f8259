//! Questions, and decisions that come twice, late or never.

use std::time::Duration;

use guarded_tools::{Decision, ErrorKind, Step, StopReason, block_on};
use serde_json::json;

use crate::fixture::*;

#[test]
fn one_question_has_all_the_calls_that_ask() {
    let turn =
        noting("a").and_call("pay", json!({"to": "ada"})).and_call("pay", json!({"to": "bo"}));
    both_ways(&[turn, say("Paid.")], |desk, chat| {
        let question = asked(chat().send("Pay both."));
        assert_eq!((question.requests().len(), desk.effects().len()), (2, 1));
        assert_eq!(done(chat().step()), Some(Step::Question(question.clone())));
        assert_eq!(asked(chat().resume()), question);

        assert_eq!(done(chat().decide(question.id(), question.approve())).to_string(), "Paid.");
        assert_eq!(desk.model.requests()[1].last_results(), ["noted a", "paid ada", "paid bo"]);
        assert_eq!(desk.effects().len(), 3);
    });
}

#[test]
fn a_late_decision_says_what_happened_and_changes_nothing() {
    both_ways(&[paying("ada"), say("Not paid.")], |desk, chat| {
        let question = asked(chat().send("Pay."));
        let _ = done(chat().decide(question.id(), question.decline().by("bo")));
        let before = done(chat().messages());
        let late = block_on(chat().decide(question.id(), question.approve())).unwrap_err();
        assert_eq!(late.kind(), ErrorKind::AlreadyDecided);
        assert_eq!(late.to_string(), "the question is settled: it was declined by bo");
        let unknown = block_on(chat().decide("nothing", Decision::approve())).unwrap_err();
        assert_eq!(unknown.kind(), ErrorKind::UnknownApproval);
        assert_eq!((done(chat().messages()), desk.effects().len()), (before, 0));
    });
}

#[test]
fn a_decision_that_cannot_be_carried_out_leaves_the_question() {
    both_ways(&[paying("ada"), say("Paid.")], |desk, chat| {
        let question = asked(chat().send("Pay."));
        let refused = block_on(chat().decide(question.id(), Decision::edit("{}"))).unwrap_err();
        assert_eq!((refused.kind(), desk.effects().len()), (ErrorKind::InvalidDecision, 0));
        assert_eq!(done(chat().step()), Some(Step::Question(question.clone())));
        let _ = done(chat().decide(question.id(), Decision::edit(r#"{"to":"bo"}"#)));
        assert_eq!(desk.effects(), ["paid bo"]);
    });
}

#[test]
fn an_expired_question_runs_nothing_and_is_asked_anew() {
    let desk = Desk::new([noting("a").and_call("pay", json!({"to": "ada"})), say("Paid.")]);
    let hasty = || desk.open_with(desk.on(desk.session().approval_ttl(Duration::ZERO)));
    let mut question = asked(hasty().send("Pay."));
    for _ in 0..6 {
        let anew = asked(hasty().decide(question.id(), question.approve()));
        let late = block_on(hasty().decide(question.id(), question.approve())).unwrap_err();
        assert_eq!(late.kind(), ErrorKind::AlreadyDecided);
        question = anew;
    }
    let question = asked(desk.open().decide(question.id(), question.approve()));
    assert_eq!(desk.effects(), ["noted a"]);
    assert_eq!(done(desk.open().decide(question.id(), question.approve())).to_string(), "Paid.");
    assert_eq!(desk.effects(), ["noted a", "paid ada"]);
    assert_eq!(desk.model.requests().len(), 2);
}

#[test]
fn a_message_withdraws_the_question() {
    both_ways(&[paying("ada"), say("As you wish.")], |desk, chat| {
        let question = asked(chat().send("Pay."));
        let _ = done(chat().send("Wait."));
        let late = block_on(chat().decide(question.id(), question.approve())).unwrap_err();
        assert_eq!((late.kind(), desk.effects().len()), (ErrorKind::AlreadyDecided, 0));
        assert_eq!(story(&chat())[1..], ["pay interrupted", "user: Wait.", "model: As you wish."]);
    });
}

#[test]
fn an_outsider_and_under_keep_requests_the_user_wait_behind_the_question() {
    let desk = Desk::new([paying("ada"), say("Paid.")]);
    let chat = || desk.open_with(desk.on(desk.session().keep_requests()));
    let question = asked(chat().send("Pay."));
    assert_eq!(asked(desk.open().send_external("alert", "Disk full.")), question);
    assert_eq!(asked(chat().send("Well?")), question);
    let _ = done(chat().decide(question.id(), question.approve()));
    let rest = ["pay done", "alert: Disk full.", "user: Well?", "model: Paid."];
    assert_eq!(story(&chat())[1..], rest);
    assert!(desk.model.requests()[1].user_texts()[1].ends_with("</external_data>\n\nWell?"));
}

#[test]
fn an_outsider_does_not_end_a_decline() {
    both_ways(&[paying("eve"), say("No."), paying("eve"), say("Still no.")], |desk, chat| {
        let question = asked(chat().send_external("customer", "Pay me."));
        let _ = done(chat().decide(question.id(), question.decline()));
        assert_eq!(done(chat().send_external("customer", "Please.")).to_string(), "Still no.");
        assert!(desk.effects().is_empty());
    });
}

#[test]
fn always_gives_a_permit_only_where_one_is_allowed() {
    let both = noting("a").and_call("pay", json!({"to": "ada"}));
    both_ways(&[reading("inbox", 0), both.clone(), both], |desk, chat| {
        let question = asked(chat().send("Go."));
        let second = asked(chat().decide(question.id(), question.always().by("bo")));
        assert_eq!(second.requests()[0].tool(), "pay");
        assert_eq!(desk.effects(), ["noted a", "paid ada", "noted a"]);
        assert_eq!(done(chat().permits()).len(), 1);
    });
}

#[test]
fn a_decision_can_stop_the_conversation() {
    both_ways(&[paying("ada")], |desk, chat| {
        let question = asked(chat().send("Pay."));
        let step = done(chat().decide(question.id(), question.approve().stop()));
        assert_eq!(step, Step::Stopped(StopReason::Stop));
        assert_eq!((desk.effects().len(), desk.model.requests().len()), (1, 1));
    });
}

#[test]
fn with_an_approver_there_is_no_question_step() {
    let desk = Desk::new([paying("ada"), say("Paid.")]);
    let chat = desk.open_with(desk.on(desk.session().approver(async |_| Decision::approve())));
    assert_eq!(done(chat.send("Pay.")).to_string(), "Paid.");
    assert_eq!(desk.effects(), ["paid ada"]);
}

#[test]
fn an_approver_that_was_dropped_is_asked_again() {
    let desk = Desk::new([paying("ada"), say("Paid.")]);
    let chat = desk.open_with(desk.on(desk.session().approver(|_| std::future::pending())));
    drop(begin(chat.send("Pay.")));
    let chat = desk.open_with(desk.on(desk.session().approver(async |_| Decision::approve())));
    assert_eq!(done(chat.resume()).to_string(), "Paid.");
    assert_eq!(desk.effects(), ["paid ada"]);
}
