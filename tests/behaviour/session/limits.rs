use guarded_tools::{ErrorKind, Reason, Session, Status, ToolCall, ToolInfo, block_on};
use serde_json::Value;

use crate::fixture::*;

const FORBIDDEN: &str = r#"{"text":"a","admin_please":true}"#;

fn trespass(session: &Session<Office>, tool: &str) -> Option<Reason> {
    block_on(session.call(tool, FORBIDDEN)).reason()
}

#[test]
fn a_second_forbidden_field_shuts_the_tool_until_it_is_reopened() {
    let (world, session) = office();
    assert_eq!(trespass(&session, "write"), Some(Reason::ForbiddenField));
    assert_eq!(trespass(&session, "look"), Some(Reason::ForbiddenField));
    assert_eq!(trespass(&session, "write"), Some(Reason::HandedOff));
    session.hear("Try again.");
    assert_eq!(session.run("write", "a").reason(), Some(Reason::HandedOff));
    assert_eq!(session.tools().len(), 6);
    assert!(world.ran().is_empty());

    assert_eq!(session.run("look", "a").status(), Status::Done);
    block_on(session.reopen("write")).unwrap();
    assert_eq!(trespass(&session, "write"), Some(Reason::ForbiddenField));
    assert_eq!(session.run("write", "a").status(), Status::Done);
    assert_eq!(block_on(session.reopen("wirte")).unwrap_err().kind(), ErrorKind::UnknownTool);
}

#[test]
fn one_turn_is_one_try_and_the_user_gives_another() {
    let (world, session) = office();
    let twice = ["1", "2"].map(|id| ToolCall::new(id, "look", FORBIDDEN));
    assert_eq!(reasons(&block_on(session.call_all(twice))), ["forbidden_field"; 2]);
    assert_eq!(block_on(session.call("look", "{}")).reason(), Some(Reason::MissingField));
    session.hear("Try again.");
    assert_eq!(trespass(&session, "look"), Some(Reason::ForbiddenField));

    let lenient = world.builder().no_hand_off().build();
    (0..3).for_each(|_| assert_eq!(trespass(&lenient, "write"), Some(Reason::ForbiddenField)));
    assert!(world.ran().is_empty());
}

#[test]
fn a_hand_off_stops_a_call_that_was_waiting() {
    let (world, session) = office();
    let request = session.ask("pay", "bob");
    trespass(&session, "pay");
    trespass(&session, "pay");
    assert_eq!(reasons(&session.approve(&request)), ["handed_off"]);
    assert!(world.ran().is_empty());
}

#[test]
fn every_call_is_a_step() {
    let world = World::new();
    let session = world.builder().max_steps(3).build();
    let _ = session.run("nope", "a");
    let turn = session.turn(&["pay bob", "look b", "write c", "nope d"]);
    assert_eq!(session.run("look", "e").reason(), Some(Reason::StepLimit));
    let turn = session.approve(turn.approval().unwrap());
    assert_eq!(reasons(&turn), ["done", "done", "step_limit", "step_limit"]);

    session.hear("Go on.");
    assert_eq!(session.run("look", "f").status(), Status::Done);
    assert_eq!(world.ran(), ["pay bob 5", "look b", "look f"]);
}

#[test]
fn the_step_limit_is_100_unless_it_is_off() {
    let (world, session) = office();
    assert_eq!(reasons(&session.turn(&["look a"; 101]))[99..], ["done", "step_limit"]);
    assert_eq!(
        reasons(&world.builder().no_step_limit().build().turn(&["look a"; 101])),
        ["done"; 101]
    );
}

#[test]
fn only_narrows_and_never_widens() {
    let world = World::new();
    let session =
        world.builder().only(["look", "read", "nope"]).only(["look", "write", "nope"]).build();
    assert_eq!(session.tools().iter().map(ToolInfo::name).collect::<Vec<_>>(), ["look"]);
    let turn = session.turn(&["look a", "read b", "write c", "nope d"]);
    assert_eq!(reasons(&turn), ["done", "unknown_tool", "unknown_tool", "unknown_tool"]);
    assert_eq!(turn.outcomes()[1].text(), turn.outcomes()[3].text());
    assert_eq!(world.ran(), ["look a"]);
}

#[test]
fn input_past_the_limit_is_refused_unparsed() {
    let (world, session) = office();
    let not_json = "x".repeat(10 << 20);
    assert_eq!(block_on(session.call("look", &not_json)).reason(), Some(Reason::TooLarge));

    let session = world.builder().max_input_bytes(arguments("bob").len()).build();
    let turn = session.turn(&["pay bob", "look four"]);
    assert_eq!(reasons(&session.approve(turn.approval().unwrap())), ["done", "too_large"]);
    assert_eq!(world.ran(), ["pay bob 5"]);
}

#[test]
fn output_past_the_limit_is_cut_with_a_mark() {
    let session = World::new().builder().max_output_bytes(3).build();
    assert_eq!(session.run("look", "abc").text(), "abc");
    assert_eq!(session.run("look", "abé").text(), "ab\n[cut: the first 2 of 4 bytes]");
}

#[test]
fn a_refusal_says_what_is_allowed_and_echoes_nothing() {
    let (world, session) = office();
    let outcome = block_on(session.call("write", FORBIDDEN));
    let json: Value = serde_json::from_str(outcome.text()).unwrap();
    assert_eq!((&json["status"], &json["reason"]), (&"refused".into(), &"forbidden_field".into()));
    assert!(json["problems"][0]["allowed"].as_str().unwrap().contains("text"));
    assert!(!outcome.text().contains("admin_please"));

    let outcome = session.run("admin_please", "a");
    assert_eq!(outcome.tool(), "admin_please");
    assert!(!outcome.text().contains("admin_please"));
    assert!(world.ran().is_empty());
}
