//! What the model and the audit are told when a stored session loses its store or its asker.

use std::future::pending;
use std::time::Duration;

use guarded_tools::{Decision, ErrorKind, EventKind, Session, SessionBuilder, Status, block_on};
use serde_json::json;

use crate::fixture::{reasons, start};
use crate::lab::Fault;
use crate::shop::*;

const LEASE: Duration = Duration::from_secs(30);

/// Approves whatever waits, and gives what has run there.
fn approve_all(desk: &Desk) -> Vec<String> {
    desk.waiting().iter().for_each(|request| drop(desk.decide(request, Decision::approve())));
    desk.ran()
}

#[test]
fn a_request_whose_asker_is_dropped_lapses_here_at_once_and_elsewhere_within_30_s() {
    let desk = Desk::stored(|builder| builder.approver(|_| pending()));
    let session = desk.session();
    drop(start(session.call_all(tool_calls(&[pay(5), mark_paid()]))));
    drop(session);

    let elsewhere = Desk::on(desk.store.elsewhere(), |builder| builder);
    let request = elsewhere.waiting().remove(0);
    elsewhere.store.pass(LEASE);
    assert_eq!(reasons(&elsewhere.decide(&request, Decision::approve())), ["approval_expired"; 2]);
    assert!(elsewhere.ran().is_empty() && approve_all(&desk).is_empty());
}

#[test]
fn an_approver_that_blocks_past_the_lease_is_still_heard() {
    let desk = Desk::stored(|builder| builder);
    let store = desk.store.clone();
    let builder = desk.builder().approver(async move |_| {
        store.pass(10 * LEASE);
        Decision::approve()
    });
    let session = block_on(builder.open(desk.store.clone(), "s")).unwrap();
    assert_eq!(reasons(&block_on(session.call_all(tool_calls(&[pay(5)])))), ["done"]);
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn a_waiting_approver_renews_its_lease() {
    let desk = Desk::stored(|builder| {
        builder.approver(|_| pending()).approval_ttl(Duration::from_secs(600))
    });
    let session = desk.session();
    let mut asking = start(session.call("refund", r#"{"cents": 5}"#));
    let lapses_at = || desk.store.json()["open"][0]["lapses_at_ms"].as_u64().unwrap();
    let first = lapses_at();
    block_on(std::future::poll_fn(|cx| {
        assert!(asking.as_mut().poll(cx).is_pending());
        if lapses_at() > first { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
    }));
    assert!(lapses_at() - first >= 9_000);
}

#[test]
fn a_short_outage_never_loses_an_approval() {
    // `refund` has hooks, so it looks at the store again after them.
    for (call, looks) in [(("purge", json!({})), 1), (pay(5), 2)] {
        let mut waited = 0;
        for first in 0..6 {
            let desk = Desk::stored(|builder| builder);
            let turn = desk.turn(std::slice::from_ref(&call));
            let (session, request) = (desk.session(), turn.approval().unwrap());
            let approve = || block_on(session.resolve(request.id(), Decision::approve()));
            desk.store.round_trips();
            *desk.store.failing_loads.lock().unwrap() = first..first + 2;

            let turn = approve();
            waited += usize::from(turn.is_ok() && desk.store.round_trips().0 > first + 2);
            *desk.store.failing_loads.lock().unwrap() = 0..0;
            let turn = turn.or_else(|error| {
                assert_eq!((error.kind(), desk.ran().len()), (ErrorKind::StoreUnavailable, 0));
                approve()
            });
            assert_eq!(
                (reasons(&turn.unwrap()), desk.ran().len()),
                (vec!["done"], 1),
                "at {first}"
            );
        }
        assert_eq!(waited, looks);
    }
}

#[test]
fn an_approved_call_that_waits_for_the_store_heeds_an_interrupt_from_elsewhere() {
    let desk = Desk::stored(|builder| builder);
    let (turn, session) = (desk.turn(&[pay(5)]), desk.session());
    desk.store.fail_after(1, Fault::Down);
    let waiting = start(session.resolve(turn.approval().unwrap().id(), Decision::approve()));

    block_on(Desk::on(desk.store.replica(), |builder| builder).session().interrupt()).unwrap();
    desk.store.mend();
    assert_eq!(reasons(&block_on(waiting).unwrap()), ["interrupted"]);
    assert!(desk.ran().is_empty());
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn an_approved_call_gives_up_on_a_store_that_stays_down() {
    let desk = Desk::stored(|builder| builder);
    let turn = desk.turn(&[pay(5), mark_paid()]);
    desk.store.fail_after(1, Fault::Down);
    let turn = desk.decide(turn.approval().unwrap(), Decision::approve());
    assert_eq!(reasons(&turn), ["store_unavailable"; 2]);
    assert!(desk.ran().is_empty());
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn a_call_that_was_reported_as_not_run_never_runs_wherever_the_store_fails() {
    type Setup = fn(SessionBuilder<Shop>) -> SessionBuilder<Shop>;
    let setups: [Setup; 4] = [
        |builder| builder,
        |builder| builder.approver(async |_| Decision::decline()),
        |builder| builder.approver(async |_| Decision::approve()),
        |builder| builder.approver(async |_| Decision::defer()),
    ];
    let (mut not_run, mut unknown) = (0, 0);
    for setup in setups {
        for (saves, fault) in
            (0..7).flat_map(|n| [Fault::Down, Fault::ReadOnly, Fault::Lies].map(|f| (n, f)))
        {
            let desk = Desk::stored(setup);
            let session = desk.session();
            desk.store.fail_after(saves, fault);
            let turn = block_on(session.call_all(tool_calls(&[pay(5), mark_paid()])));
            drop(session);
            desk.store.mend();

            let elsewhere = approve_all(&Desk::on(desk.store.elsewhere(), |builder| builder));
            let ran = [elsewhere, desk.ran()].concat();
            for outcome in turn.outcomes() {
                let runs = ran.iter().filter(|line| line.starts_with(outcome.tool())).count();
                let is_not_run = matches!(outcome.status(), Status::Refused | Status::Cancelled);
                assert!(runs <= usize::from(!is_not_run), "{fault:?} after {saves}: {outcome:?}");
                not_run += usize::from(is_not_run);
                unknown += usize::from(outcome.status() == Status::Failed);
            }
            if turn.approval().is_none() {
                assert_eq!(
                    desk.ran(),
                    approve_all(&desk),
                    "this process knows that its asker is gone"
                );
            }
        }
    }
    assert!(not_run > 40 && unknown > 4, "{not_run} and {unknown}");
}

#[test]
fn the_audit_never_takes_back_a_known_end() {
    let desk = Desk::stored(|builder| builder);
    let turn = desk.turn(&[pay(5), mark_paid()]);
    desk.store.fail_after(1, Fault::ReadOnly);
    assert_eq!(
        reasons(&desk.decide(turn.approval().unwrap(), Decision::approve())),
        ["done", "store_unavailable"]
    );
    desk.store.mend();
    desk.store.pass(Duration::from_secs(100));
    assert!(desk.waiting().is_empty());

    let (ended, unconfirmed) = (desk.events(EventKind::Ended), desk.events(EventKind::Unconfirmed));
    assert_eq!(
        ended.iter().map(|event| event.status().unwrap()).collect::<Vec<_>>(),
        [Status::Done, Status::Refused]
    );
    assert_eq!((unconfirmed.len(), unconfirmed[0].status()), (2, None));
    assert_eq!(unconfirmed[0].idempotency_key(), ended[0].idempotency_key());
}

#[test]
fn a_name_keeps_two_agents_of_one_type_name_apart() {
    mod billing {
        #[guarded_tools::agent(
            name = "billing-support",
            permissions = "write",
            tools(crate::shop::save)
        )]
        pub struct Shop(pub std::sync::Arc<crate::shop::Books>);
    }
    let desk = Desk::stored(|builder| builder);
    let builder = Session::builder(billing::Shop(desk.books.clone()));
    let error = block_on(builder.open(desk.store.clone(), "s")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongAgent);
    assert!(error.to_string().ends_with("not to `billing-support`"));
}
