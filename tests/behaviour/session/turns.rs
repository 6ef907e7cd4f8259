use std::sync::atomic::Ordering::SeqCst;

use guarded_tools::{Decision, MemoryStore, Outcome, Session, Status, block_on};

use crate::fixture::*;

#[test]
fn each_call_has_its_outcome_in_order() {
    let (world, session) = office();
    let turn = session.turn(&["look a", "write b", "nope c", "look fail", "look e"]);
    assert_eq!(reasons(&turn), ["done", "done", "unknown_tool", "tool_failed", "done"]);
    let named: Vec<_> = turn.outcomes().iter().map(|o| (o.call_id(), o.tool())).collect();
    assert_eq!(named[..3], [("c0", "look"), ("c1", "write"), ("c2", "nope")]);
    assert_eq!(world.ran(), ["look a", "write b", "look fail", "look e"]);
    assert!(session.turn(&[]).outcomes().is_empty());
}

#[test]
fn neighbours_that_only_read_run_together_and_a_sink_runs_alone() {
    let (world, session) = office();
    world.pause(true);
    let reads =
        start(session.call_all(calls(&["look a", "nope x", "read b", "write c", "look d"])));
    assert_eq!(world.ran(), ["look a", "read b"]);
    drop(reads);

    let (world, session) = office();
    world.pause(true);
    let _writes = start(session.call_all(calls(&["write a", "write b", "look c"])));
    assert_eq!(world.ran(), ["write a"]);
}

#[test]
fn at_most_32_run_together() {
    let (world, session) = office();
    world.pause(true);
    let turn = start(session.call_all(calls(&["look a"; 70])));
    assert_eq!(world.in_flight.load(SeqCst), 32);
    world.pause(false);
    assert_eq!(reasons(&block_on(turn)), ["done"; 70]);
}

#[test]
fn a_pending_call_holds_back_the_rest_and_loses_none() {
    let (world, session) = office();
    let turn = session.turn(&["write a", "pay bob", "look c", "look fail", "pay eve", "look f"]);
    let statuses: Vec<_> = turn.outcomes().iter().map(Outcome::status).collect();
    assert_eq!(statuses[0], Status::Done);
    assert_eq!(statuses[1..], [Status::Pending; 5]);
    assert_eq!(turn.outcomes().iter().filter_map(Outcome::approval).count(), 1);
    assert_eq!(world.ran(), ["write a"]);

    let first = turn.approval().unwrap();
    let turn = session.approve(first);
    let waits = "approval_required";
    assert_eq!(reasons(&turn), ["done", "done", "done", "tool_failed", waits, waits]);
    assert_eq!(session.approve(first), turn, "the first id must not approve the second call");

    let turn = session.decide(turn.approval().unwrap(), Decision::decline());
    assert_eq!(reasons(&turn), ["done", "done", "done", "tool_failed", "user_declined", "done"]);
    let ids: Vec<_> = turn.outcomes().iter().map(Outcome::call_id).collect();
    assert_eq!(ids, ["c0", "c1", "c2", "c3", "c4", "c5"]);
    assert_eq!(world.ran(), ["write a", "pay bob 5", "look c", "look fail", "look f"]);
}

#[test]
fn other_turns_go_on_while_one_waits() {
    let (world, session) = office();
    let (bob, eve) = (session.ask("pay", "bob"), session.ask("pay", "eve"));
    assert_eq!(session.run("look", "a").status(), Status::Done);
    session.approve(&eve);
    session.approve(&bob);
    assert_eq!(world.ran(), ["look a", "pay eve 5", "pay bob 5"]);
}

#[test]
fn sessions_and_their_futures_cross_threads() {
    fn send<T: Send>(_: T) {}
    fn shared<T: Send + Sync + 'static>(_: &T) {}

    let (world, session): (_, Session<Office>) = office();
    shared(&session);
    send(session.call("look", "{}"));
    send(async { session.call_all(calls(&[]).iter().filter(|_| true)).await });
    send(session.resolve("", Decision::approve()));
    send((session.pending(), session.user_message(""), session.external("", "")));
    send(session.reopen(""));
    send(world.builder().create(MemoryStore::new(), "a"));
    send(world.builder().open(MemoryStore::new(), "a"));
    assert!(world.ran().is_empty(), "a future does nothing until it is awaited");
}
