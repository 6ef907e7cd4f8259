use guarded_tools::{ErrorKind, Reason, Session, Status, Why, agent, block_on};

use crate::fixture::*;

#[test]
fn every_sink_needs_approval_once_there_is_external_data() {
    let (world, session) = office();
    assert_eq!(reasons(&session.turn(&["write a", "visit b"])), ["done"; 2]);
    let _ = session.run("read", "mail");

    for sink in ["write", "visit"] {
        let request = session.ask(sink, "x");
        assert_eq!((request.why(), request.sources()), (Why::ExternalData, &["read".into()][..]));
    }
    assert_eq!(reasons(&session.turn(&["look c", "read d", "note e"])), ["done"; 3]);
    assert_eq!(world.ran(), ["write a", "visit b", "read mail", "look c", "read d", "note e"]);
}

#[test]
fn exposure_is_never_forgotten_and_never_shared() {
    let (world, exposed) = office();
    let clean = world.builder().build();
    let _ = exposed.run("read", "mail");
    exposed.hear("That was fine, go on.");
    exposed.approve(&exposed.ask("write", "a"));

    assert_eq!(exposed.run("write", "a").status(), Status::Pending);
    assert_eq!(clean.run("write", "b").status(), Status::Done);
}

#[test]
fn a_source_that_fails_exposes_too() {
    for text in ["fail", "complain", "panic", "authorize:complain"] {
        let (_, session) = office();
        assert_ne!(session.run("read", text).status(), Status::Done);
        assert_eq!(session.run("write", "x").status(), Status::Pending, "{text}");
    }
}

#[test]
fn a_source_that_never_started_does_not_expose() {
    let (_, session) = office();
    assert_eq!(block_on(session.call("read", "{}")).status(), Status::Refused);
    assert_eq!(session.run("read", "authorize:fail").reason(), Some(Reason::NotAuthorized));
    assert_eq!(session.run("write", "x").status(), Status::Done);
}

#[test]
fn a_sink_that_races_a_running_source_needs_approval() {
    let (world, session) = office();
    world.pause(true);
    let _reading = start(session.call_all(calls(&["read mail"])));
    assert_eq!(session.run("write", "x").status(), Status::Pending);
    assert_eq!(world.ran(), ["read mail"]);
}

#[test]
fn a_turn_is_judged_by_what_the_model_had_seen_when_it_wrote_it() {
    let (_, session) = office();
    let turn = session.turn(&["read mail", "write a", "pay bob", "write b"]);
    let request = turn.approval().unwrap();
    assert_eq!((request.tool(), request.sources()), ("pay", &[][..]));
    assert_eq!(reasons(&session.approve(request)), ["done"; 4]);
    assert_eq!(session.run("write", "c").status(), Status::Pending);
}

#[test]
fn a_source_that_was_held_back_exposes_when_it_runs() {
    let (_, session) = office();
    let turn = session.turn(&["pay bob", "read mail"]);
    assert_eq!(session.run("write", "a").status(), Status::Done);
    session.approve(turn.approval().unwrap());
    assert_eq!(session.run("write", "b").status(), Status::Pending);
}

#[test]
fn the_host_is_a_source_too() {
    let (world, session) = office();
    let marked = block_on(session.external("ticket", "Help!")).unwrap();
    assert_eq!(marked, r#"<external_data source="ticket">Help!</external_data>"#);
    assert_eq!(session.ask("write", "x").sources(), ["ticket"]);

    let resumed = world.builder().assume_external_data().build();
    assert_eq!(resumed.ask("write", "x").sources(), ["an unknown history"]);
    assert!(world.ran().is_empty());
}

#[agent(permissions = "write", autonomous = true, tools(write))]
struct Batch {
    world: std::sync::Arc<World>,
}

#[test]
fn external_text_needs_the_grant() {
    let session = Session::new(Batch { world: World::new() });
    let error = block_on(session.external("ticket", "Help!")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotGranted);
    assert_eq!(session.run("write", "x").status(), Status::Done);
}

#[test]
fn an_autonomous_session_never_waits() {
    let world = World::new();
    let session = Session::builder(Batch { world: world.clone() })
        .approver(async |_| guarded_tools::Decision::approve())
        .assume_external_data()
        .build();
    assert_eq!(session.run("write", "x").reason(), Some(Reason::ApprovalUnavailable));
    assert!(world.ran().is_empty());
}
