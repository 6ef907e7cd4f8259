//! A stop and a user's message end what was under way, from any value of the session.

use guarded_tools::{Decision, SessionBuilder, block_on};
use serde_json::json;

use crate::fixture::*;
use crate::lab::Lab;
use crate::shop::{ASKS, desks, mark_paid, pay};

#[test]
fn a_users_message_ends_the_waiting_requests_and_returns_their_turns() {
    for desk in desks(|builder| builder) {
        let turn = desk.turn(&[pay(500), mark_paid()]);
        let ended = block_on(desk.session().user_message("No, pay 50 instead.")).unwrap();
        assert_eq!(ended.iter().map(reasons).collect::<Vec<_>>(), [["interrupted"; 2]]);
        assert!(desk.decide(turn.approval().unwrap(), Decision::approve()).is_replay());
        assert!(ended[0].is_stopped() && desk.ran().is_empty());
        assert_eq!(reasons(&desk.turn(&[pay(50)])), [ASKS]);
    }
}

#[test]
fn keep_requests_and_reset_limits_leave_them_waiting() {
    for desk in desks(SessionBuilder::keep_requests) {
        let turn = desk.turn(&[pay(500)]);
        assert!(block_on(desk.session().user_message("Any news?")).unwrap().is_empty());
        block_on(desk.session().reset_limits()).unwrap();
        assert_eq!(reasons(&desk.decide(turn.approval().unwrap(), Decision::approve())), ["done"]);
    }
}

#[test]
fn after_a_stop_no_sink_starts_until_the_user_speaks() {
    for desk in desks(|builder| builder) {
        let other = desk.turn(&[pay(1)]);
        let turn = desk.turn(&[pay(2)]);
        assert!(!turn.is_stopped());
        let stopped = desk.decide(turn.approval().unwrap(), Decision::approve().stop());
        assert!(stopped.is_stopped() && reasons(&stopped) == ["done"]);
        assert!(desk.decide(turn.approval().unwrap(), Decision::approve()).is_stopped());

        let next = desk.turn(&[("filler", json!({ "bytes": 1 })), mark_paid()]);
        assert!(next.is_stopped() && reasons(&next) == ["done", "interrupted"]);
        let approved = desk.decide(other.approval().unwrap(), Decision::approve());
        assert_eq!(
            (reasons(&approved), desk.ran()),
            (vec!["interrupted"], vec!["refund 2 bob".into()])
        );

        block_on(desk.session().reset_limits()).unwrap();
        assert_eq!(reasons(&desk.turn(&[mark_paid()])), ["done"]);
    }
}

#[test]
fn an_interrupt_stops_the_turns_of_another_value_or_replica() {
    for (is_replica, user_goes_on) in [(false, false), (true, false), (true, true)] {
        let (world, lab) = (World::new(), Lab::new());
        let session = block_on(world.builder().create(lab.clone(), "s")).unwrap();
        world.pause(true);
        let running = start(session.call_all(calls(&["write a", "write b", "look c"])));
        let store = if is_replica { lab.replica() } else { lab };
        let button = block_on(world.builder().open(store, "s")).unwrap();
        assert!(block_on(button.interrupt()).unwrap().is_empty());
        if user_goes_on {
            button.hear("Do something else.");
        }
        world.pause(false);
        let turn = block_on(running);
        assert!(turn.is_stopped() && reasons(&turn) == ["done", "interrupted", "interrupted"]);
        assert_eq!(world.ran(), ["write a"]);
        // The model may have been writing this turn when the button was pressed.
        let next = if user_goes_on { "done" } else { "interrupted" };
        assert_eq!(reasons(&session.turn(&["write d"])), [next]);
    }
}

#[test]
fn an_interrupt_during_the_last_call_shows_in_the_turn() {
    let (world, session) = office();
    let turn = session.turn(&["pay bob"]);
    world.pause(true);
    let running = start(session.resolve(turn.approval().unwrap().id(), Decision::approve()));
    assert!(block_on(session.interrupt()).unwrap().is_empty(), "its own call returns it");
    world.pause(false);
    let turn = block_on(running).unwrap();
    assert!(turn.is_stopped() && !turn.is_replay() && reasons(&turn) == ["done"]);
    assert!(block_on(session.user_message("Well?")).unwrap().is_empty());
}
