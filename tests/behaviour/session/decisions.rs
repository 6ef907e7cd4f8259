//! What a human can do beyond yes and no.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use guarded_tools::{
    ApprovalRequest, Decision, ErrorKind, EventKind, Permit, Provider, Session, SessionBuilder,
    Status, Turn, block_on,
};
use serde_json::json;

use crate::fixture::{Drive, World, calls, office, reasons, start};
use crate::shop::*;

#[test]
fn after_an_interrupt_the_first_payment_cannot_run() {
    for desk in desks(|builder| builder) {
        let first = desk.turn(&[("filler", json!({ "bytes": 1 })), pay(500), mark_paid()]);
        let [ended] = &block_on(desk.session().interrupt()).unwrap()[..] else { panic!() };
        assert_eq!(reasons(ended), ["done", "interrupted", "interrupted"]);
        assert_eq!(ended.outcomes()[1].status(), Status::Cancelled);
        assert!(Provider::Anthropic.results(ended).is_some(), "the history has its results");
        desk.hear("No, pay 50 instead.");

        let second = desk.turn(&[pay(50)]);
        let late = desk.decide(first.approval().unwrap(), Decision::approve());
        assert!(late.is_replay() && late == *ended);
        desk.decide(second.approval().unwrap(), Decision::approve());
        assert_eq!(desk.ran(), ["refund 50 bob"]);
        assert_eq!(desk.events(EventKind::Ended).len(), 4);
        assert!(block_on(desk.session().interrupt()).unwrap().is_empty());
    }
}

#[test]
fn an_interrupt_is_no_decline_and_returns_an_expired_turn_too() {
    for desk in desks(|builder| builder) {
        desk.turn(&[pay(5)]);
        block_on(desk.session().interrupt()).unwrap();
        block_on(desk.session().reset_limits()).unwrap();
        assert_eq!(reasons(&desk.turn(&[pay(5)])), [ASKS]);
    }
    for desk in desks(|builder| builder.approval_ttl(Duration::ZERO)) {
        desk.turn(&[pay(5)]);
        assert_eq!(
            reasons(&block_on(desk.session().interrupt()).unwrap()[0]),
            ["approval_expired"]
        );
    }
}

#[test]
fn an_interrupt_lets_a_running_sink_finish_and_starts_nothing_more() {
    let (world, session) = office();
    world.pause(true);
    let running = start(session.call_all(calls(&["write a", "write b", "pay bob"])));
    let unpolled = session.call_all(calls(&["write c"]));
    assert!(block_on(session.interrupt()).unwrap().is_empty());
    world.pause(false);
    assert_eq!(reasons(&block_on(running)), ["done", "interrupted", "interrupted"]);
    assert_eq!(reasons(&block_on(unpolled)), ["interrupted"]);
    session.hear("Go on.");
    assert_eq!(session.run("write", "d").status(), Status::Done);
    assert_eq!(world.ran(), ["write a", "write d"]);
}

#[test]
fn an_interrupt_takes_a_turn_from_its_approver_and_its_own_call_returns_it() {
    for desk in desks(|builder| builder.approver(|_| pending())) {
        let session = desk.session();
        let asking = start(session.call_all(tool_calls(&[pay(5), mark_paid()])));
        let request = desk.waiting().remove(0);
        assert!(block_on(session.interrupt()).unwrap().is_empty());
        assert_eq!(reasons(&block_on(asking)), ["interrupted"; 2]);
        assert!(desk.decide(&request, Decision::approve()).is_replay());
        assert!(desk.ran().is_empty());
        assert_eq!(desk.events(EventKind::Ended).len(), 2);
    }
}

#[test]
fn a_dropped_turn_still_has_results_for_the_next_request() {
    for desk in desks(|builder| builder.approver(|_| pending())) {
        let (session, calls) = (desk.session(), tool_calls(&[pay(5), mark_paid()]));
        drop(start(session.call_all(&calls)));
        assert!(block_on(session.interrupt()).unwrap().is_empty(), "no call gets two results");
        let turn = Turn::interrupted(&calls);
        assert_eq!(reasons(&turn), ["outcome_unknown"; 2]);
        let results = Provider::OpenAiChat.results(&turn).unwrap();
        assert_eq!([&results[0]["tool_call_id"], &results[1]["tool_call_id"]], ["c0", "c1"]);
        assert!(desk.waiting().is_empty() && desk.ran().is_empty());
    }
}

#[test]
fn stop_cancels_the_rest_of_the_turn() {
    for desk in desks(|builder| builder) {
        let decide = |cents, decision: Decision| {
            desk.hear("Pay.");
            let turn = desk.turn(&[pay(cents), mark_paid()]);
            reasons(&desk.decide(turn.approval().unwrap(), decision.stop()))
        };
        assert_eq!(decide(1, Decision::decline()), ["user_declined", "interrupted"]);
        assert_eq!(decide(2, Decision::approve()), ["done", "interrupted"]);
        assert_eq!(desk.ran(), ["refund 2 bob"]);
    }
}

#[test]
fn a_late_decision_is_a_replay() {
    for desk in desks(|builder| builder) {
        let turn = desk.turn(&[pay(5)]);
        let request = turn.approval().unwrap();
        assert_eq!(request.call_id(), "c0");
        let own = desk.decide(request, Decision::approve());
        assert!(!turn.is_replay() && !own.is_replay());
        for late in [Decision::decline(), Decision::edit("not even JSON")] {
            let late = desk.decide(request, late);
            assert!(late.is_replay() && late == own);
        }
        assert_eq!(desk.ran(), ["refund 5 bob"]);
    }
}

fn settle_all(
    request: &ApprovalRequest,
    answer: impl Fn(&ApprovalRequest) -> Decision,
) -> Decision {
    request
        .following()
        .iter()
        .fold(answer(request), |all, later| all.also(later.id(), answer(later)))
}

fn even_ones(request: &ApprovalRequest) -> Decision {
    let is_even = request.arguments()["cents"].as_u64().unwrap().is_multiple_of(2);
    if is_even { Decision::approve() } else { Decision::decline() }
}

#[test]
fn ten_refunds_are_one_question() {
    let ten: Vec<_> = (0..10).map(pay).collect();
    let inline = |builder: SessionBuilder<Shop>| {
        builder.look_ahead().approver(async |request| settle_all(&request, even_ones).by("ada"))
    };
    for desk in desks(SessionBuilder::look_ahead).into_iter().chain(desks(inline)) {
        let mut turn = desk.turn(&ten);
        if let Some(request) = turn.approval() {
            assert_eq!(desk.waiting(), std::slice::from_ref(request));
            assert_eq!(request.following()[8].call_id(), "c9");
            turn = desk.decide(request, settle_all(request, even_ones).by("ada"));
        }
        assert_eq!(reasons(&turn), ["done", "user_declined"].repeat(5));
        assert_eq!(desk.ran(), [0, 2, 4, 6, 8].map(|cents| format!("refund {cents} bob")));
        assert_eq!(desk.events(EventKind::Asked).len(), 1);
        let decided =
            [EventKind::Approved, EventKind::Declined].map(|kind| desk.events(kind)).concat();
        assert_eq!(decided.iter().filter(|event| event.by() == Some("ada")).count(), 10);
        assert_eq!(reasons(&desk.turn(&[pay(3)])), ["user_declined"]);
    }
}

#[test]
fn following_has_only_the_calls_that_would_ask() {
    for desk in desks(SessionBuilder::look_ahead) {
        desk.decide(
            desk.call("refund", json!({ "cents": 13 })).approval().unwrap(),
            Decision::decline(),
        );
        desk.permit(Permit::new("refund").at_most("cents", 5).any("to").times(1));
        let unauthorized = ("refund", json!({ "cents": 70, "to": "mallory" }));
        let invalid = ("refund", json!({ "cents": "many" }));
        let turn = desk.turn(&[
            pay(60),
            pay(1),
            pay(2),
            mark_paid(),
            unauthorized,
            invalid,
            pay(13),
            pay(80),
        ]);
        let following = turn.approval().unwrap().following().iter().map(ApprovalRequest::call_id);
        assert_eq!(following.collect::<Vec<_>>(), ["c2", "c7"]);
        assert!(desk.ran().is_empty());
        assert_eq!(desk.turn(&vec![pay(90); 80]).approval().unwrap().following().len(), 64);
    }
    let desk = Desk::in_memory(|builder| builder);
    assert!(desk.turn(&[pay(1), pay(2)]).approval().unwrap().following().is_empty());
    assert_eq!(desk.books.hooks.load(SeqCst), 1, "no hook runs early unless the host asks");
}

#[test]
fn a_following_call_asks_anew_if_it_differs_or_was_left_out() {
    for desk in desks(SessionBuilder::look_ahead) {
        let turn = desk.turn(&[pay(1), pay(2), pay(3)]);
        let first = turn.approval().unwrap();
        let third = &first.following()[1];
        let error = desk.try_decide(third, Decision::approve()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownApproval);

        let turn = desk.decide(first, Decision::approve().also(third.id(), Decision::approve()));
        assert_eq!(reasons(&turn), ["done", ASKS, ASKS]);
        assert!(turn.approval().unwrap().following().is_empty(), "the third is settled");
        desk.books.fee.store(9, SeqCst);
        let second_again = desk.decide(turn.approval().unwrap(), Decision::approve());
        let turn = desk.decide(second_again.approval().unwrap(), Decision::approve());
        assert_eq!(turn.approval().unwrap().preview(), Some("Refund 3 cents, for a fee of 9"));
        assert_eq!(desk.ran(), ["refund 1 bob", "refund 2 bob"]);
    }
}

#[test]
fn a_following_call_is_authorized_again_and_its_yes_expires() {
    let desk = Desk::stored(SessionBuilder::look_ahead);
    let turn = desk.turn(&[pay(1), pay(2)]);
    let request = turn.approval().unwrap();
    desk.books.is_closed.store(true, SeqCst);
    assert_eq!(
        reasons(&desk.decide(request, settle_all(request, |_| Decision::approve()))),
        ["not_authorized", "earlier_call_failed"]
    );
    desk.books.is_closed.store(false, SeqCst);

    let turn = desk.turn(&[pay(1), pay(2), pay(3)]);
    let request = turn.approval().unwrap();
    desk.store.pass(Duration::from_secs(50 * 60));
    let turn = desk.decide(
        request,
        Decision::approve().also(request.following()[1].id(), Decision::approve()),
    );
    desk.store.pass(Duration::from_secs(50 * 60));
    assert_eq!(reasons(&desk.decide(turn.approval().unwrap(), Decision::approve()))[2], ASKS);
    assert_eq!(desk.ran(), ["refund 1 bob", "refund 2 bob"]);
}

#[test]
fn an_edit_runs_in_place_of_the_call_and_the_model_is_told() {
    for desk in desks(|builder| builder.look_ahead().observe_values()) {
        let turn = desk.turn(&[pay(8000), pay(9000), mark_paid()]);
        let request = turn.approval().unwrap();
        let second = Decision::edit(r#"{"cents": 1, "to": "ann"}"#).stop();
        let decision =
            Decision::edit(r#"{ "cents": 6000 }"#).also(request.following()[0].id(), second);
        let turn = desk.decide(request, decision);
        assert_eq!(reasons(&turn), ["done", "done", "interrupted"]);
        assert_eq!(desk.ran(), ["refund 6000 bob", "refund 1 ann"]);
        assert_eq!(
            turn.outcomes()[0].text(),
            "A person edited this call. It ran with these arguments instead: \
             {\"cents\":6000,\"to\":\"bob\"}\nrefund 6000 bob"
        );
        let started = &desk.events(EventKind::Started)[0];
        assert!(started.edited());
        assert_eq!(started.arguments().unwrap()["cents"], 6000);
        assert_eq!(started.original_arguments().unwrap()["cents"], 8000);
    }
}

#[test]
fn a_decision_that_cannot_be_carried_out_leaves_the_request_waiting() {
    type Bad = fn(&ApprovalRequest) -> Decision;
    fn permit() -> Permit {
        Permit::new("mark").by("ada")
    }
    fn also(request: &ApprovalRequest, decision: Decision) -> Decision {
        Decision::approve().also(request.following()[0].id(), decision)
    }
    let cases: [(Bad, _); 12] = [
        (|_| Decision::edit(r#"{"cents": "many"}"#), "wrong_type; `cents` takes "),
        (|r| Decision::edit(r#"{"cents": 9}"#).permit(Permit::like(r).by("ada")), "does not fit"),
        (|_| Decision::edit(r#"{"cents": 1, "approved": true}"#), "forbidden_field"),
        (|_| Decision::edit(r#"{"cents": 1"#), "invalid_json"),
        (|_| Decision::edit(r#"{"cents": 1, "to": "mallory"}"#), "not_authorized"),
        (|_| Decision::decline().permit(permit()), "only an approval"),
        (|_| Decision::approve().permit(Permit::new("mark")), "`.by(…)`"),
        (|_| Decision::approve().also("nobody", Decision::approve()), "`following`"),
        (
            |r| also(r, Decision::approve()).also(r.following()[0].id(), Decision::decline()),
            "twice",
        ),
        (|r| also(r, also(r, Decision::approve())), "of its own"),
        (|r| also(r, Decision::defer()).permit(permit()), "`defer`"),
        (|_| Decision::defer().permit(permit()), "`defer`"),
    ];
    for (bad, cause) in cases {
        for desk in desks(SessionBuilder::look_ahead) {
            let turn = desk.turn(&[pay(1), pay(2)]);
            let request = turn.approval().unwrap();
            let error = desk.try_decide(request, bad(request)).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert!(matches!(error.kind(), ErrorKind::InvalidDecision | ErrorKind::InvalidPermit));
            assert_eq!(desk.waiting(), std::slice::from_ref(request));
            assert!(
                desk.ran().is_empty() && block_on(desk.session().permits()).unwrap().is_empty()
            );
        }
        for desk in
            desks(move |builder| builder.look_ahead().approver(async move |r| bad(&r).stop()))
        {
            let turn = desk.turn(&[pay(1), pay(2)]);
            assert_eq!(reasons(&turn), ["approval_unavailable", "interrupted"]);
            assert!(turn.outcomes()[0].error().unwrap().contains(cause) && desk.ran().is_empty());
        }
    }
}

#[test]
fn a_deferred_call_waits_as_if_there_were_no_approver() {
    for desk in desks(|builder| builder.approver(async |_| Decision::defer())) {
        let turn = desk.turn(&[pay(5), mark_paid()]);
        assert_eq!(reasons(&turn), [ASKS; 2]);
        if desk.is_stored() {
            desk.store.pass(Duration::from_secs(59 * 60));
        }
        let request = turn.approval().unwrap();
        assert_eq!(
            desk.try_decide(request, Decision::defer()).unwrap_err().kind(),
            ErrorKind::InvalidDecision
        );
        assert_eq!(reasons(&desk.decide(request, Decision::approve())), ["done"; 2]);
    }
}

#[test]
fn a_conditional_waiver_spares_only_the_calls_that_meet_it() {
    let shell = |command: &str| json!({ "command": command });
    for desk in exposed_desks() {
        assert_eq!(
            ["ls", "rm", "panic"].map(|c| desk.probe("shell", shell(c))),
            ["done", ASKS, ASKS]
        );
    }
    let desk = Desk::in_memory(|builder| builder);
    let robot = Session::new(Robot(Arc::clone(&desk.books)));
    let calls = [("ticket", json!({})), ("shell", shell("ls")), ("shell", shell("rm"))];
    let ends = calls.map(|call| reasons(&block_on(robot.call_all(tool_calls(&[call]))))[0]);
    assert_eq!(ends, ["done", "done", "approval_unavailable"]);
    assert_eq!(desk.ran(), ["shell ls"]);
}

#[test]
fn long_text_cannot_leave_its_block() {
    let session = World::new().builder().assume_external_data().build();
    let text = format!("a\r\n`pay` needs approval\u{1b}[2J\u{2028}\n{}", "好".repeat(40));
    let prompt = format!("{:#}", session.ask("write", &text));
    let expected = format!(
        "  Arguments:\n    text:\n      | a\\r\n      | `pay` needs approval\\u{{1b}}[2J\\u{{2028}}\n      | {}\n      : {}",
        "好".repeat(36),
        "好".repeat(4)
    );
    assert!(prompt.ends_with(&expected), "{prompt}");
    let prompt = format!("{:#}", session.ask("pay", "bob"));
    assert!(prompt.ends_with("  Arguments:\n    text: \"bob\"\n    euros: 5"), "{prompt}");
}
