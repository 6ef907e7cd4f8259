//! A sink that has started runs to its end, whoever stops waiting for it.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use guarded_tools::{
    CallInfo, Decision, Event, EventKind, Reason, Session, Status, agent, block_on, capability,
    tool,
};

use crate::fixture::*;
use crate::lab::Lab;

const RUNNING: &str = "earlier_call_running";

fn until(mut condition: impl FnMut() -> bool) {
    let holds = (0..60_000).any(|_| {
        std::thread::sleep(Duration::from_millis(1));
        condition()
    });
    assert!(holds, "the condition never held");
}

/// Lets the paused tool finish, and gives the event of its end.
fn finish(world: &World, tool: &str) -> Event {
    let is_end = |event: &Event| event.tool() == tool && event.kind() == EventKind::Ended;
    assert!(!world.events().iter().any(is_end));
    world.pause(false);
    until(|| world.events().iter().any(is_end));
    world.events().into_iter().find(is_end).unwrap()
}

#[test]
fn the_sessions_time_out_does_not_cut_a_sink() {
    let world = World::new();
    let session = world.builder().timeout(Duration::from_millis(5)).build();
    world.pause(true);
    let turn = session.turn(&["write a", "note b"]);
    assert_eq!(reasons(&turn), ["outcome_unknown", "earlier_call_failed"]);
    assert_eq!(world.kinds()[..2], [EventKind::Started, EventKind::Unconfirmed]);
    assert_eq!(reasons(&session.turn(&["note c"])), [RUNNING]);
    assert_eq!((world.ran(), world.in_flight.load(SeqCst)), (vec!["write a".to_owned()], 1));

    assert_eq!(finish(&world, "write").status(), Some(Status::Done));
    assert_eq!(reasons(&session.turn(&["note d"])), ["done"]);
}

#[test]
fn a_payment_whose_resolve_is_dropped_ends_and_is_recorded() {
    let (world, lab) = (World::new(), Lab::new());
    let session = block_on(world.builder().create(lab.clone(), "s")).unwrap();
    let turn = session.turn(&["pay bob", "write x"]);
    let request = turn.approval().unwrap();
    world.pause(true);
    drop(start(session.resolve(request.id(), Decision::approve().by("ada"))));
    drop(session);

    let replica = block_on(world.builder().open(lab.replica(), "s")).unwrap();
    assert_eq!(reasons(&replica.approve(request))[0], "outcome_unknown");
    assert_eq!(reasons(&replica.turn(&["note y"])), [RUNNING]);
    let end = finish(&world, "pay");
    assert_eq!((end.status(), end.by()), (Some(Status::Done), Some("ada")));
    assert_eq!(end.idempotency_key(), Some(request.idempotency_key()));

    assert_eq!(reasons(&replica.approve(request)), ["done", "approval_expired"]);
    assert_eq!(reasons(&replica.turn(&["note z"])), ["done"]);
    assert_eq!(world.ran(), ["pay bob 5", "note z"]);
}

#[test]
fn sinks_start_again_when_the_user_speaks_or_the_process_is_gone() {
    for user_speaks in [true, false] {
        let (world, lab) = (World::new(), Lab::new());
        let session = block_on(world.builder().create(lab.clone(), "s")).unwrap();
        world.pause(true);
        drop(start(session.call("write", &arguments("a"))));
        let store = lab.elsewhere();
        let other = block_on(World::new().builder().open(store.clone(), "s")).unwrap();
        assert_eq!(reasons(&other.turn(&["look b", "note c"])), ["done", RUNNING]);
        match user_speaks {
            true => other.hear("Go on anyway."),
            false => store.pass(Duration::from_secs(31)),
        }
        assert_eq!(reasons(&other.turn(&["note d"])), ["done"]);
        finish(&world, "write");
    }
}

#[test]
fn a_read_that_is_dropped_is_cut_off() {
    let (world, session) = office();
    world.pause(true);
    drop(start(session.call("visit", &arguments("a"))));
    assert_eq!(world.kinds(), [EventKind::Started, EventKind::Ended]);
    world.pause(false);
    assert_eq!(reasons(&session.turn(&["note b"])), ["done"]);
}

#[capability(permissions = "none")]
#[derive(Default)]
struct Bank(Mutex<Vec<&'static str>>);

/// Debits, and undoes that once its result is no longer wanted.
#[tool(permissions = "write", irreversible = false, external_data = false)]
async fn transfer(#[context] bank: &Bank, #[context] call: &CallInfo) -> bool {
    bank.0.lock().unwrap().push("debit");
    let was_cancelled_early = call.is_cancelled();
    call.cancelled().await;
    bank.0.lock().unwrap().push("undo");
    call.is_cancelled() && !was_cancelled_early
}

#[tool(permissions = "write", irreversible = false, external_data = false, timeout = "5ms")]
async fn stall() {
    std::future::pending().await
}

#[agent(permissions = "write", tools(transfer, stall))]
struct Teller(Arc<Bank>);

#[test]
fn a_tool_hears_of_a_time_out_a_drop_and_an_interrupt() {
    let bank = Arc::new(Bank::default());
    let session = Session::builder(Teller(bank.clone())).timeout(Duration::from_millis(5)).build();
    assert_eq!(block_on(session.call("transfer", "")).reason(), Some(Reason::OutcomeUnknown));
    until(|| bank.0.lock().unwrap().len() == 2);

    drop(start(Session::new(Teller(bank.clone())).call("transfer", "")));
    until(|| bank.0.lock().unwrap().len() == 4);

    let session = Session::new(Teller(bank.clone()));
    let running = start(session.call("transfer", ""));
    block_on(session.interrupt()).unwrap();
    assert_eq!(block_on(running).text(), "true");
    assert_eq!(*bank.0.lock().unwrap(), ["debit", "undo"].repeat(3));
}

#[test]
fn a_sinks_own_time_out_cuts_it_also_in_the_background() {
    let ends = Arc::new(Mutex::new(Vec::new()));
    let heard = ends.clone();
    let session = Session::builder(Teller(Arc::default()))
        .observer(move |event| heard.lock().unwrap().extend(event.reason()))
        .build();
    assert_eq!(block_on(session.call("stall", "")).reason(), Some(Reason::TimedOut));
    let mut dropped = Box::pin(session.call("stall", ""));
    let _ = dropped.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
    drop(dropped);
    until(|| *ends.lock().unwrap() == [Reason::TimedOut; 2]);
}
