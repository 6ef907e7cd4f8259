use std::time::Duration;

use guarded_tools::EventKind::{Approved, Asked, Declined, Ended, Started};
use guarded_tools::{Decision, Reason, block_on};
use serde_json::json;

use crate::fixture::*;

#[test]
fn an_approved_call_leaves_a_whole_trail() {
    let (world, session) = office();
    let request = session.ask("pay", "bob");
    session.decide(&request, Decision::approve().by("ada"));
    session.approve(&request);

    assert_eq!(world.kinds(), [Asked, Approved, Started, Ended]);
    let events = world.events();
    assert!(events[1..].iter().all(|event| event.by() == Some("ada")));
    assert!(events.iter().all(|event| event.approval_id() == Some(request.id())));

    let mut end = serde_json::to_value(&events[3]).unwrap();
    assert!(end.as_object_mut().unwrap().remove("at_ms").unwrap().is_u64());
    let expected = json!({
        "kind": "ended", "agent": "Office", "tool": "pay", "call_id": "", "status": "done",
        "idempotency_key": request.idempotency_key(), "approval_id": request.id(), "by": "ada",
    });
    assert_eq!(end, expected);
}

#[test]
fn a_decline_and_an_expiry_are_reported_once() {
    let (world, session) = office();
    session.decide(&session.ask("pay", "bob"), Decision::decline().by("ada").message("No."));
    assert_eq!(world.kinds(), [Asked, Declined, Ended]);
    assert_eq!(world.events()[1].message(), Some("No."));

    let world = World::new();
    let session = world.builder().approval_ttl(Duration::ZERO).build();
    let request = session.ask("pay", "bob");
    session.approve(&request);
    session.approve(&request);
    assert_eq!(world.kinds(), [Asked, Ended]);
    assert_eq!(world.events()[1].reason(), Some(Reason::ApprovalExpired));
}

#[test]
fn values_are_left_out_unless_the_host_asks() {
    let (world, session) = office();
    session.approve(session.turn(&["look s3cret", "pay s3cret"]).approval().unwrap());
    assert_eq!(world.events().len(), 6);
    assert!(!serde_json::to_string(&world.events()).unwrap().contains("s3cret"));

    let world = World::new();
    let _ = world.builder().observe_values().build().turn(&["look s3cret", "pay s3cret"]);
    let [started, ended, asked] = &world.events()[..] else { panic!() };
    assert_eq!(started.arguments(), Some(&json!({ "text": "s3cret" })));
    assert_eq!(ended.output(), Some("s3cret"));
    assert_eq!(asked.preview(), Some("Pay 5 EUR to s3cret"));
}

#[test]
fn the_host_learns_what_the_model_made_up_in_short() {
    let (world, session) = office();
    let long = "k".repeat(10_000);
    let _ = block_on(session.call("write", &json!({ "admin": 1, &long: 2 }).to_string()));
    let _ = session.run(&long, "a");
    let _ = session.run("look", "fail");

    let events = world.events();
    let short = format!("{}…", &long[..64]);
    assert_eq!(events[0].unknown_keys(), ["admin", &short]);
    assert_eq!((events[1].tool(), events[1].reason()), (&*short, Some(Reason::UnknownTool)));
    assert_eq!(events[3].error(), Some(SECRET));
}
