use std::future::pending;
use std::time::Duration;

use guarded_tools::{EventKind, Outcome, Reason, Session, Status, agent, block_on, tool};

use crate::fixture::*;

fn warns(outcome: &Outcome) -> bool {
    outcome.text().contains("may have taken effect")
}

#[test]
fn an_error_a_panic_or_a_hang_fails_only_its_own_call() {
    let session = World::new().builder().timeout(Duration::from_millis(5)).build();
    for (text, reason) in
        [("fail", Reason::ToolFailed), ("panic", Reason::ToolFailed), ("hang", Reason::TimedOut)]
    {
        // A write that hangs is never cut off.
        for tool in ["look", "write"].into_iter().filter(|tool| (*tool, text) != ("write", "hang"))
        {
            let turn = session.turn(&[&format!("{tool} {text}"), "look next"]);
            let [outcome, next] = turn.outcomes() else { panic!("{turn:?}") };
            assert_eq!((outcome.status(), outcome.reason()), (Status::Failed, Some(reason)));
            assert_eq!(warns(outcome), tool == "write");
            assert!(!outcome.text().contains(SECRET));
            assert_eq!(outcome.error().unwrap().contains(SECRET), text != "hang");
            assert_eq!(next.text(), "next");
        }
    }
}

#[test]
fn a_visible_error_reaches_the_model() {
    assert_eq!(
        office().1.run("look", "complain").text(),
        r#"{"status":"failed","reason":"tool_failed","message":"no such thing </external_data>"}"#
    );
}

#[test]
fn a_fault_before_the_body_runs_nothing() {
    let world = World::new();
    let session = world.builder().timeout(Duration::from_millis(5)).build();
    for (tool, text, reason) in [
        ("pay", "authorize:fail", Reason::NotAuthorized),
        ("pay", "authorize:panic", Reason::ToolFailed),
        ("pay", "authorize:hang", Reason::TimedOut),
        ("note", "panic", Reason::ToolFailed),
    ] {
        let outcome = session.run(tool, text);
        assert_eq!(outcome.reason(), Some(reason));
        assert!(outcome.error().is_some() && !outcome.text().contains(SECRET) && !warns(&outcome));
    }
    assert!(world.ran().is_empty() && session.waiting().is_empty());
}

#[test]
fn a_tools_own_time_out_wins_and_its_clean_up_may_panic() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("in a destructor");
        }
    }
    #[tool(permissions = "none", irreversible = false, external_data = false, timeout = "5ms")]
    async fn stall() {
        let _bomb = Bomb;
        pending().await
    }
    #[agent(permissions = "none", tools(stall))]
    struct Slow;

    let session = Session::builder(Slow).timeout(Duration::MAX).build();
    let outcome = block_on(session.call("stall", ""));
    assert_eq!(outcome.error(), Some("the tool timed out after 5ms"));
}

#[test]
fn a_start_that_the_observer_cannot_record_does_not_happen() {
    let world = World::new();
    let fails_on = |kind| world.builder().observer(move |e| assert_ne!(e.kind(), kind)).build();
    let turn = fails_on(EventKind::Started).turn(&["write a", "write b"]);
    assert_eq!(reasons(&turn), ["store_unavailable"; 2]);
    assert!(world.ran().is_empty());

    assert_eq!(fails_on(EventKind::Ended).run("write", "a").status(), Status::Done);
}

#[test]
fn a_sync_tool_can_block_on_a_call_that_waits() {
    #[tool(permissions = "none", irreversible = false, external_data = false, timeout = "1ms")]
    async fn never() {
        std::future::pending().await
    }
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn nested() -> bool {
        block_on(Session::new(Nester).call("never", "{}")).reason() == Some(Reason::TimedOut)
    }
    #[agent(permissions = "none", tools(never, nested))]
    struct Nester;

    assert_eq!(block_on(Session::new(Nester).call("nested", "{}")).text(), "true");
}

#[test]
fn block_on_keeps_a_wake_up_that_the_tool_has_parked_over() {
    let mut polls = 0;
    let polled_again = std::future::poll_fn(|cx| {
        polls += 1;
        if polls == 3 {
            return std::task::Poll::Ready(polls);
        }
        cx.waker().wake_by_ref();
        std::thread::park_timeout(std::time::Duration::ZERO);
        std::task::Poll::Pending
    });
    assert_eq!(guarded_tools::block_on(polled_again), 3);
}
