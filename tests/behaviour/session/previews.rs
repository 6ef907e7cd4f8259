//! What the human approved is what runs, and they have seen all of it.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use guarded_tools::{
    CallInfo, Decision, EventKind, MemoryStore, Permit, Reason, Session, SessionBuilder, Store,
    agent, block_on, capability, tool,
};
use serde_json::json;

use crate::fixture::{Drive, World, reasons};
use crate::shop::*;

#[test]
fn an_approval_of_a_stale_preview_asks_anew() {
    for desk in desks(|builder| builder) {
        for answer in [Decision::approve(), Decision::edit(r#"{"cents": 5}"#)] {
            let before = desk.ran().len();
            let turn = desk.turn(&[pay(5), mark_paid()]);
            let stale = turn.approval().unwrap();
            let fee = desk.books.fee.fetch_add(4000, SeqCst) + 4000;
            let turn = desk.decide(stale, answer);
            let fresh = turn.approval().unwrap();
            assert!(fresh.preview().unwrap().ends_with(&format!("fee of {fee}")));

            let second_click = desk.decide(stale, Decision::approve());
            assert!(second_click.is_replay() && second_click == turn && desk.ran().len() == before);
            assert_eq!(reasons(&desk.decide(fresh, Decision::approve())), ["done"; 2]);
        }
    }
}

#[test]
fn a_preview_that_never_settles_is_refused() {
    let desk = Desk::in_memory(|builder| builder);
    let books = desk.books.clone();
    let session = desk.builder().approver(async move |_| {
        books.fee.fetch_add(1, SeqCst);
        Decision::approve()
    });
    let outcome = block_on(session.build().call("refund", r#"{"cents": 5}"#));
    assert_eq!(outcome.error(), Some("the preview differs each time that it is made"));
    assert!(desk.ran().is_empty() && desk.events(EventKind::Asked).len() == 4);
}

#[test]
fn a_decline_and_an_always_are_bound_to_the_preview() {
    for desk in desks(|builder| builder) {
        desk.decide(desk.turn(&[pay(5)]).approval().unwrap(), Decision::decline());
        let turn = desk.turn(&[pay(6)]);
        let request = turn.approval().unwrap();
        desk.decide(request, Decision::approve().by("ada").permit(Permit::like(request).times(9)));
        let probe = || [5, 6].map(|cents| desk.probe("refund", json!({ "cents": cents })));
        assert_eq!(probe(), ["user_declined", "done"]);
        desk.books.fee.store(1, SeqCst);
        assert_eq!(probe(), [ASKS, ASKS]);
    }
}

#[capability(permissions = "none")]
#[derive(Default)]
struct Invoice {
    euros: AtomicU32,
    approved: Mutex<Vec<Option<String>>>,
}

#[tool(permissions = "pay", irreversible = true, external_data = false, preview = describe)]
fn settle(#[context] invoice: &Invoice, #[context] call: &CallInfo, text: String) {
    let _ = text;
    invoice.approved.lock().unwrap().push(call.approved_preview().map(Into::into));
}

fn describe(invoice: &Invoice, _: &CallInfo, input: &SettleInput) -> String {
    format!("Pay {} EUR{}", invoice.euros.load(SeqCst), input.text)
}

#[agent(permissions = "pay", irreversible = true, tools(settle), allow_permits(settle = "a test"))]
struct Accounts(Arc<Invoice>);

#[test]
fn the_body_reads_the_preview_that_a_human_saw() {
    let invoice = Arc::new(Invoice { euros: 40.into(), ..Invoice::default() });
    let session = Session::new(Accounts(invoice.clone()));
    let request = session.ask("settle", "");
    session.decide(&request, Decision::approve().by("ada").permit(Permit::like(&request)));
    assert_eq!(session.run("settle", "").reason(), None);
    session.decide(&session.ask("settle", ""), Decision::edit(r#"{"text": "!"}"#));
    let seen = Some("Pay 40 EUR".to_owned());
    assert_eq!(*invoice.approved.lock().unwrap(), [seen.clone(), seen, None]);
}

#[test]
fn a_preview_of_several_lines_is_a_block() {
    let request = Session::new(Accounts(Arc::default())).ask("settle", "\n- old\n+ new\u{1b}\n");
    let block = "  Action:\n    | Pay 0 EUR\n    | - old\n    | + new\\u{1b}\n  Arguments:";
    assert!(format!("{request}").contains(block) && format!("{request:#}").contains(block));
}

#[test]
fn the_prompt_shows_and_counts_the_following_calls() {
    let desk = Desk::in_memory(SessionBuilder::look_ahead);
    let turn = desk.turn(&[pay(1), pay(2), ("refund", json!({ "cents": 3, "to": "eve" }))]);
    let request = turn.approval().unwrap();
    for prompt in [format!("{request}"), format!("{request:#}")] {
        let (_, last) = prompt.split_once("\nLater in this turn, 2 of 2: `refund`").unwrap();
        assert!(prompt.contains("Refund 2 cents") && last.contains("never named by the user: eve"));
    }
}

#[test]
fn a_request_is_safe_for_a_screen_unless_its_raw_text_is_asked_for() {
    let request = World::new().builder().build().ask("pay", "ada\u{202e}moc.live");
    let (destination, json) =
        (&request.destinations()[0], serde_json::to_string(&request).unwrap());
    for shown in [&*json, request.preview().unwrap(), destination.value()] {
        assert!(!shown.contains('\u{202e}') && shown.contains("u{202e}"), "{shown}");
    }
    let exact = request.arguments()["text"].as_str().unwrap();
    for raw in [request.raw_preview().unwrap(), destination.raw_value(), exact] {
        assert!(raw.contains('\u{202e}'));
    }
}

#[test]
fn a_decision_about_a_tool_that_has_changed_gives_no_permit() {
    let desk = Desk::stored(SessionBuilder::assume_external_data);
    let outcome = desk.call("save", json!({ "path": "a" }));
    let request = outcome.approval().unwrap();
    let builder = Session::builder(next::Renamed(desk.books.clone()));
    let deployed = block_on(builder.open(desk.store.clone(), "s")).unwrap();
    let always = Decision::approve().by("ada").permit(Permit::like(request));
    let turn = deployed.decide(request, always.permit(Permit::new("save").any("file")));
    assert_eq!(turn.outcomes()[0].reason(), Some(Reason::ApprovalExpired));
    assert!(desk.events(EventKind::Permitted).is_empty() && desk.ran().is_empty());
    assert_eq!(desk.store.json()["permits"], json!([]));
}

#[test]
fn only_an_agent_with_a_destination_keeps_the_users_messages() {
    let store = MemoryStore::new();
    let session = block_on(Session::builder(Accounts(Arc::default())).create(store.clone(), "s"));
    session.unwrap().hear("My diagnosis is private.");
    assert!(!block_on(store.load("s")).unwrap().unwrap().text().contains("diagnosis"));
}

#[test]
fn a_visible_error_is_in_the_audit_only_with_values() {
    for with_values in [false, true] {
        let world = World::new();
        let builder = if with_values { world.builder().observe_values() } else { world.builder() };
        builder.build().turn(&["look complain", "read authorize:complain"]);
        let errors = world.events().iter().filter(|event| event.error().is_some()).count();
        assert_eq!(errors, if with_values { 2 } else { 0 });
    }
}
