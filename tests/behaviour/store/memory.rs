//! What a session remembers when every step opens it anew.

use guarded_tools::{Decision, Why, block_on};
use serde_json::json;

use crate::fixture::{Desk, ends};

const NOTE: (&str, &str) = ("note", r#"{"text":"a"}"#);
const FORBIDDEN: (&str, &str) = ("note", r#"{"text":"a","admin":true}"#);

#[test]
fn exposure_by_a_tool_or_the_host_outlasts_a_user_message() {
    let (by_tool, by_host) = (Desk::new(), Desk::new());
    by_tool.turn(&[("inbox", "{}")]);
    block_on(by_host.open().external("customer", "Hello")).unwrap();

    for (desk, source) in [(by_tool, "inbox"), (by_host, "customer")] {
        block_on(desk.open().user_message("Go on.")).unwrap();
        let turn = desk.turn(&[NOTE]);
        assert_eq!(turn.approval().unwrap().why(), Why::ExternalData);
        assert_eq!(turn.approval().unwrap().sources(), [source]);
        assert!(desk.ran().is_empty());
    }
}

#[test]
fn exposure_stays_in_its_own_session() {
    let desk = Desk::new();
    let other = block_on(desk.builder().create(desk.store.clone(), "other")).unwrap();
    block_on(other.external("customer", "Hello")).unwrap();
    assert_eq!(ends(&desk.turn(&[NOTE])), ["done"]);
}

#[test]
fn steps_count_until_the_user_speaks() {
    let desk = Desk::new();
    desk.turn(&[("calendar", "{}"); 100]);
    assert_eq!(ends(&desk.turn(&[NOTE])), ["step_limit"]);
    assert!(desk.ran().is_empty());
    block_on(desk.open().user_message("Go on.")).unwrap();
    assert_eq!(ends(&desk.turn(&[NOTE])), ["done"]);
}

#[test]
fn a_hand_off_lasts_until_it_is_lifted() {
    let desk = Desk::new();
    assert_eq!(ends(&desk.turn(&[FORBIDDEN])), ["forbidden_field"]);
    assert_eq!(ends(&desk.turn(&[FORBIDDEN])), ["handed_off"]);
    block_on(desk.open().user_message("Go on.")).unwrap();
    assert_eq!(ends(&desk.turn(&[NOTE])), ["handed_off"]);
    assert!(desk.ran().is_empty());
    block_on(desk.open().reopen("note")).unwrap();
    assert_eq!(ends(&desk.turn(&[NOTE])), ["done"]);
}

#[test]
fn a_decline_lasts_until_the_user_speaks() {
    let (desk, pay) = (Desk::new(), ("pay", r#"{"to":"eve"}"#));
    desk.decide(&desk.turn(&[pay]), Decision::decline());
    assert_eq!(ends(&desk.turn(&[pay])), ["user_declined"]);
    block_on(desk.open().user_message("Do pay her.")).unwrap();
    assert_eq!(ends(&desk.turn(&[pay])), ["approval_required"]);
    assert!(desk.ran().is_empty());
}

#[test]
fn a_turn_waits_twice_and_keeps_its_order() {
    let desk = Desk::new();
    let turn = desk.turn(&[("pay", r#"{"to":"ada"}"#), NOTE, ("pay", r#"{"to":"bob"}"#)]);
    let turn = desk.decide(&turn, Decision::approve());
    assert_eq!(ends(&turn), ["done", "done", "approval_required"]);
    assert_eq!(ends(&desk.decide(&turn, Decision::approve())), ["done"; 3]);
    assert_eq!(desk.ran(), ["pay ada 0.1", "note a", "pay bob 0.1"]);
}

#[test]
fn awkward_values_wait_unchanged() {
    let to = "Zoë \0 \"\\ \u{2028} 🦀";
    for euros in [0.1 + 0.2, 5e-324, f64::MAX, -0.0, 9007199254740993.0, 1e21] {
        let desk = Desk::new();
        let turn = desk.turn(&[("pay", &json!({ "to": to, "euros": euros }).to_string())]);
        assert_eq!(block_on(desk.open().pending()).unwrap().first(), turn.approval());
        assert_eq!(ends(&desk.decide(&turn, Decision::approve())), ["done"], "{euros}");
        assert_eq!(desk.ran(), [format!("pay {to} {euros}")]);
        // PostgreSQL cannot hold a NUL in a text column.
        assert!(!desk.record().text().contains('\0'));
    }
}

#[test]
fn a_turn_that_never_asks_leaves_no_values_in_the_record() {
    let desk = Desk::new();
    let turn = desk.turn(&[("note", r#"{"text":"private"}"#), ("inbox", "{}")]);
    assert_eq!(ends(&turn), ["done"; 2]);
    let record = desk.record();
    assert!(!record.text().contains("private") && !record.text().contains("Pay eve"));
}
