//! A sink that does not succeed cancels the later ones, and each call gets one true result.

use std::time::Duration;

use guarded_tools::{Decision, ErrorKind, Provider, SessionBuilder, Status, block_on};
use serde_json::json;

use crate::fixture::*;
use crate::lab::{Fault, Lab};
use crate::shop::{ASKS, Desk, desks, mark_paid, pay};

const CANCELLED: &str = "earlier_call_failed";

#[test]
fn a_sink_that_is_declined_refused_or_failed_cancels_the_later_sinks() {
    for (first, end) in [
        ("pay bob", "user_declined"),
        ("pay authorize:fail", "not_authorized"),
        ("write fail", "tool_failed"),
        ("write panic", "tool_failed"),
        ("Pay bob", "unknown_tool"),
    ] {
        let world = World::new();
        let session = world.builder().approver(async |_| Decision::decline()).build();
        let turn = session.turn(&[first, "note paid", "look a", "visit b", "pay eve"]);
        assert_eq!(reasons(&turn), [end, CANCELLED, "done", CANCELLED, CANCELLED]);
        assert_eq!(turn.outcomes()[1].status(), Status::Cancelled);
        assert!(
            world.ran().iter().all(|ran| ran == first || ran == "look a") && !turn.is_stopped()
        );
        assert_eq!(reasons(&session.turn(&["note next"])), ["done"]);
    }
}

#[test]
fn a_call_that_only_reads_cancels_nothing() {
    let world = World::new();
    let builder = world.builder().assume_external_data();
    let session = builder.approver(async |_| Decision::decline()).build();
    let turn = session.turn(&["visit a", "look fail", "note b"]);
    assert_eq!(reasons(&turn), ["user_declined", "tool_failed", "done"]);
}

#[test]
fn only_a_decline_spares_what_the_same_decision_approves() {
    for desk in desks(SessionBuilder::look_ahead) {
        let decide = |cents: i64, first: Decision| {
            let turn = desk.turn(&[pay(cents), mark_paid(), pay(cents + 1), pay(cents + 2)]);
            let request = turn.approval().unwrap();
            let decision = first.also(request.following()[0].id(), Decision::approve());
            reasons(&desk.decide(request, decision))
        };
        assert_eq!(
            decide(10, Decision::decline()),
            ["user_declined", CANCELLED, "done", CANCELLED]
        );
        assert_eq!(decide(20, Decision::unavailable())[1..], [CANCELLED; 3]);
        assert_eq!(desk.ran(), ["refund 11 bob"]);
    }
}

#[test]
fn a_later_decline_does_not_spare_what_an_earlier_decision_approved() {
    for desk in desks(SessionBuilder::look_ahead) {
        let turn = desk.turn(&[pay(1), pay(2), pay(3)]);
        let request = turn.approval().unwrap();
        let decision = Decision::approve().also(request.following()[1].id(), Decision::approve());
        let turn = desk.decide(request, decision);
        let turn = desk.decide(turn.approval().unwrap(), Decision::decline());
        assert_eq!(reasons(&turn), ["done", "user_declined", CANCELLED]);
        assert_eq!(desk.ran(), ["refund 1 bob"]);
    }
}

#[test]
fn after_a_crash_the_next_message_gets_the_turn_at_once() {
    let (world, lab) = (World::new(), Lab::new());
    let session = block_on(world.builder().create(lab.clone(), "s")).unwrap();
    let turn = session.turn(&["pay bob", "write x"]);
    world.pause(true);
    let running = start(session.resolve(turn.approval().unwrap().id(), Decision::approve()));
    let restarted = block_on(World::new().builder().open(lab.elsewhere(), "s")).unwrap();
    let [lost] = &block_on(restarted.user_message("Well?")).unwrap()[..] else { panic!() };
    assert_eq!(reasons(lost), ["outcome_unknown", "interrupted"]);
    assert!(block_on(restarted.interrupt()).unwrap().is_empty());
    world.pause(false);
    drop(running);
}

#[test]
fn a_turn_that_expires_unseen_is_returned_once() {
    for desk in desks(|builder| builder.approval_ttl(Duration::ZERO)) {
        desk.turn(&[pay(5), mark_paid()]);
        assert!(desk.waiting().is_empty());
        let [expired] = &block_on(desk.session().interrupt()).unwrap()[..] else { panic!() };
        assert_eq!(reasons(expired), ["approval_expired"; 2]);
        assert!(block_on(desk.session().user_message("Again.")).unwrap().is_empty());

        desk.decide(desk.turn(&[pay(6)]).approval().unwrap(), Decision::approve());
        assert!(block_on(desk.session().interrupt()).unwrap().is_empty(), "`resolve` returned it");
        assert!(desk.ran().is_empty());
    }
}

#[test]
fn a_reply_whose_exposure_cannot_be_recorded_is_an_error() {
    let found = json!({ "type": "web_search_tool_result", "tool_use_id": "s", "content": [] });
    let write = json!({ "type": "tool_use", "id": "c", "name": "mark", "input": { "order": 1 } });
    for content in [json!([found]), json!([found, write])] {
        let reply = json!({ "role": "assistant", "content": content, "stop_reason": "end_turn" });
        let reply = Provider::Anthropic.parse(&reply.to_string()).unwrap();
        let desk = Desk::stored(|builder| builder);
        let session = desk.session();
        desk.store.fail_after(0, Fault::Down);
        let error = block_on(session.answer(&reply)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::StoreUnavailable);
        desk.store.mend();
        block_on(desk.session().answer(&reply)).unwrap();
        assert_eq!(desk.probe("mark", json!({ "order": 2 })), ASKS);
        assert!(desk.ran().is_empty());
    }
}
