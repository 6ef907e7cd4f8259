//! What stops a model that goes on and on.

use guarded_tools::{Provider, ScriptedModel, ScriptedTurn, Step, StopReason};
use serde_json::json;

use crate::fixture::*;

fn endless(turn: ScriptedTurn) -> Desk {
    Desk::with(ScriptedModel::new(Provider::OpenAiChat).otherwise(move |_| turn.clone()))
}

#[test]
fn requests_are_counted_between_messages() {
    let desk = endless(noting("a"));
    let chat = || desk.open_with(desk.builder().max_requests(3));
    let stopped = Step::Stopped(StopReason::MaxRequests);
    assert_eq!(
        [done(chat().send("Go.")), done(chat().resume())],
        [stopped.clone(), stopped.clone()]
    );
    assert_eq!(desk.effects().len(), 3);
    done(chat().reset_limits());
    assert_eq!((done(chat().resume()), desk.effects().len()), (stopped, 6));
}

#[test]
fn a_model_past_its_steps_gets_one_chance_to_answer() {
    let desk = endless(reading("handbook", 1));
    let chat = desk.on(desk.session().max_steps(2)).build();
    assert_eq!(done(chat.send("Go.")), Step::Stopped(StopReason::MaxSteps));
    let round = ["handbook done", "handbook done", "handbook step_limit", "handbook step_limit"];
    assert_eq!(story(&chat)[1..], round);
    assert_eq!(done(chat.send_external("alert", "Go.")), Step::Stopped(StopReason::MaxSteps));
    assert_eq!(story(&chat)[6..], round);
}

#[test]
fn nothing_resets_the_tokens() {
    let desk = endless(noting("a").usage(40, 10));
    let chat = desk.builder().max_tokens_total(100).build();
    for text in ["Go.", "Again."] {
        assert_eq!(done(chat.send(text)), Step::Stopped(StopReason::MaxTokens));
        assert_eq!(desk.model.requests().len(), 2);
    }
}

#[test]
fn a_hand_off_stops_until_a_person_takes_over() {
    let forbidden = ScriptedTurn::call("note", json!({"text": "a", "admin": true}));
    both_ways(&[forbidden.clone(), forbidden, noting("a"), say("Done.")], |desk, chat| {
        let stopped = Step::Stopped(StopReason::HandOff);
        assert_eq!(done(chat().send("Go.")), stopped);
        assert_eq!(done(chat().send_external("customer", "Hello?")), stopped);
        assert!(desk.effects().is_empty());
        done(chat().reopen("note"));
        assert_eq!(asked(chat().resume()).requests()[0].tool(), "note");
    });
}
