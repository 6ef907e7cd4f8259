//! What an "always" covers.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use guarded_tools::{
    ApprovalRequest, Decision, ErrorKind, Permit, Reason, Session, SessionBuilder, agent, block_on,
    capability, input, tool,
};
use serde_json::{Value, json};

use crate::shop::*;

#[capability(permissions = "none")]
#[derive(Default)]
struct Runs(AtomicU32);

#[input]
struct Caption(#[arg(free)] String);

#[input]
struct Part {
    kind: String,
    #[arg(free)]
    text: Option<String>,
}

#[input]
#[serde(tag = "type")]
enum Mode {
    Append {
        #[arg(free)]
        line: String,
    },
    Replace {
        #[arg(free)]
        line: String,
    },
}

#[input]
#[serde(untagged)]
enum Size {
    Bytes(#[arg(free)] u32),
    Named(#[arg(free)] String),
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
#[expect(clippy::too_many_arguments, reason = "it has an argument of each shape")]
fn publish(
    #[context] runs: &Runs,
    path: String,
    #[arg(free)] content: Option<String>,
    groups: Option<Vec<Vec<String>>>,
    captions: Option<Vec<Caption>>,
    parts: Option<Vec<Part>>,
    mode: Option<Mode>,
    size: Option<Size>,
) {
    let _ = (path, content, groups, captions, parts, mode, size);
    runs.0.fetch_add(1, SeqCst);
}

#[agent(permissions = "write", tools(publish))]
struct Publisher(Arc<Runs>);

/// Whether `second` runs unasked after an "always" for `first`. Both get a `path` if they have none.
fn covers(more: fn(Permit) -> Permit, first: Value, second: Value) -> bool {
    let runs = Arc::<Runs>::default();
    let session = Session::builder(Publisher(runs.clone())).assume_external_data().build();
    let call = |mut arguments: Value| {
        arguments.as_object_mut().unwrap().entry("path").or_insert("notes.txt".into());
        block_on(session.call("publish", &arguments.to_string()))
    };
    let outcome = call(first);
    let request = outcome.approval().unwrap();
    let always = Decision::approve().by("ada").permit(more(Permit::like(request)));
    block_on(session.resolve(request.id(), always)).unwrap();
    let reason = call(second).reason();
    assert!(matches!(reason, None | Some(Reason::ApprovalRequired)), "{reason:?}");
    assert_eq!(runs.0.load(SeqCst), 1 + u32::from(reason.is_none()));
    reason.is_none()
}

#[test]
fn every_argument_that_is_not_free_is_pinned() {
    let mode = |name, line| json!({ "mode": { "type": name, "line": line } });
    let part = |kind, text| json!({ "parts": [{ "kind": kind, "text": text }] });
    for (first, second, fits) in [
        (json!({}), json!({}), true),
        (json!({}), json!({ "path": "../.ssh/authorized_keys" }), false),
        (json!({ "content": "a".repeat(70_000) }), json!({ "content": "b" }), true),
        (json!({ "content": "a" }), json!({}), true),
        (json!({ "groups": [["me"]] }), json!({ "groups": [["everyone"]] }), false),
        (json!({ "groups": [["a"], ["b"]] }), json!({ "groups": [["a", "b"]] }), false),
        (json!({ "groups": [] }), json!({}), false),
        (json!({}), json!({ "captions": ["a", "b"] }), true),
        (part("note", "a"), part("note", "b"), true),
        (part("note", "a"), part("script", "a"), false),
        (part("note", "a"), json!({ "parts": [{ "kind": "note" }, { "kind": "note" }] }), false),
        (mode("append", "a"), mode("append", "b"), true),
        (mode("append", "a"), mode("replace", "a"), false),
        (json!({ "size": 1 }), json!({ "size": 2 }), true),
        (json!({ "size": 1 }), json!({ "size": "all" }), false),
    ] {
        assert_eq!(covers(|like| like, first, second.clone()), fits, "{second}");
    }
}

#[test]
fn a_later_condition_replaces_its_arguments_pin_and_no_other() {
    let under = |like: Permit| like.under("path", "src");
    assert!(covers(under, json!({}), json!({ "path": "src/b" })));
    assert!(!covers(under, json!({}), json!({})));
    assert!(!covers(under, json!({}), json!({ "path": "src/b", "groups": [] })));
    assert!(covers(|like| like.any("groups"), json!({}), json!({ "groups": [["a"]] })));

    let kinds = |like: Permit| like.one_of("parts[].kind", ["note", "list"]);
    let part = |kind| json!({ "parts": [{ "kind": kind }] });
    assert!(covers(kinds, part("note"), part("list")));
    assert!(!covers(kinds, part("note"), part("script")));
}

fn ask(desk: &Desk, (tool, arguments): (&str, Value)) -> ApprovalRequest {
    desk.call(tool, arguments).approval().unwrap().clone()
}

#[test]
fn the_pins_and_what_replaces_them_are_stored() {
    for desk in exposed_desks() {
        desk.permit(Permit::like(&ask(&desk, ("ship", json!({ "to": ["ann"] })))).any("speed"));
        assert_eq!(desk.probe("ship", json!({ "to": ["ann"], "speed": "post" })), "done");
        assert_eq!(desk.probe("ship", json!({ "to": ["ann"], "extra": 1 })), ASKS);
        assert_eq!(desk.probe("ship", json!({ "to": ["ann"], "cc": ["ann"] })), ASKS);
    }
}

#[test]
fn for_an_irreversible_tool_it_is_for_one_call_with_the_same_preview() {
    for desk in desks(|builder| builder) {
        let request = ask(&desk, pay(5));
        desk.decide(&request, Decision::approve().by("ada").permit(Permit::like(&request)));
        let refund = |cents| desk.probe("refund", pay(cents).1);
        desk.books.fee.store(4000, SeqCst);
        assert_eq!(refund(5), ASKS);
        desk.books.fee.store(0, SeqCst);
        assert_eq!([4, 5, 5].map(refund), [ASKS, "done", ASKS]);
    }
}

#[test]
fn it_cannot_be_given_once_the_tool_has_changed() {
    /// Now the amount is in euros.
    #[tool(permissions = "pay", irreversible = true, external_data = false)]
    fn refund(cents: i64, #[arg(destination, default = "bob")] to: String) {
        unreachable!("{cents} euros went to {to}");
    }
    #[agent(
        name = "Shop",
        permissions = "pay",
        irreversible = true,
        tools(refund),
        allow_permits(refund = "a budget")
    )]
    struct Deployed;

    let desk = Desk::stored(|builder| builder);
    let like = Permit::like(&ask(&desk, pay(500))).by("ada");
    let session = block_on(Session::builder(Deployed).open(desk.store.clone(), "s")).unwrap();
    let error = block_on(session.permit(like.clone())).unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidPermit && error.to_string().contains("has changed"));
    assert_eq!(block_on(session.plan([like])).unwrap_err().kind(), ErrorKind::InvalidPlan);
    let retry = block_on(session.call("refund", r#"{"cents":500}"#));
    assert_eq!(retry.reason(), Some(Reason::ApprovalRequired));
}

#[test]
fn it_agrees_with_every_edit_in_its_decision() {
    fn less() -> Decision {
        Decision::edit(r#"{"cents": 9}"#)
    }
    fn always(request: &ApprovalRequest) -> Decision {
        Decision::approve().permit(Permit::like(request))
    }
    type Decide = fn(&ApprovalRequest, &ApprovalRequest) -> Decision;
    let cases: [(i64, Decide, bool); 5] = [
        (60, |_, later| always(later).also(later.id(), less()), false),
        (60, |first, later| less().also(later.id(), always(first)), false),
        (50, |first, later| always(first).also(later.id(), less()), false),
        (60, |first, later| always(first).also(later.id(), less()), true),
        (60, |first, _| less().permit(Permit::like(first).at_most("cents", 10)), true),
    ];
    for (second, decide, agrees) in cases {
        let desk = Desk::in_memory(SessionBuilder::look_ahead);
        let turn = desk.turn(&[pay(50), pay(second)]);
        let request = turn.approval().unwrap();
        let decided = desk.try_decide(request, decide(request, &request.following()[0]).by("ada"));
        assert_eq!(
            decided.err().map(|error| error.kind()),
            (!agrees).then_some(ErrorKind::InvalidDecision)
        );
        let permits = block_on(desk.session().permits()).unwrap();
        assert_eq!((permits.is_empty(), desk.ran().is_empty()), (!agrees, !agrees));
    }
}

#[test]
fn a_permit_without_a_giver_takes_the_nearest_decisions() {
    let desk = Desk::in_memory(SessionBuilder::look_ahead);
    let turn = desk.turn(&[pay(1), pay(2), pay(3)]);
    let (request, mark) = (turn.approval().unwrap(), || Permit::new("mark"));
    let [second, third] = request.following() else { panic!() };
    let decision = Decision::approve()
        .permit(mark())
        .permit(mark().by("finance"))
        .also(second.id(), Decision::approve().permit(mark()))
        .also(third.id(), Decision::approve().permit(mark()).by("bob"));
    desk.decide(request, decision.by("ada"));
    let permits = block_on(desk.session().permits()).unwrap();
    assert_eq!(
        permits.iter().map(|permit| permit.by()).collect::<Vec<_>>(),
        ["ada", "finance", "ada", "bob"]
    );
}
