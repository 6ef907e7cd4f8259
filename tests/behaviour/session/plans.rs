//! Plans, which only ever refuse.

use guarded_tools::{
    AnySession, Decision, ErrorKind, EventKind, Outcome, Permit, Reason, Session, SessionBuilder,
    ToolInfo, Why, block_on,
};
use serde_json::{Value, json};

use crate::fixture::{office, reasons};
use crate::shop::*;

const OUTSIDE: &str = "outside_plan";

fn declare(desk: &Desk, steps: Value) -> Outcome {
    desk.call("declare_plan", json!({ "steps": steps }))
}

fn save(desk: &Desk, path: &str) -> &'static str {
    desk.probe("save", json!({ "path": path }))
}

#[test]
fn the_hosts_plan_refuses_what_it_does_not_list_and_waives_nothing() {
    for desk in desks(|builder| builder) {
        let steps =
            [Permit::new("save").under("path", "secret-folder").times(2), Permit::new("refund")];
        block_on(desk.session().plan(steps)).unwrap();
        assert_eq!([save(&desk, "etc/a"), save(&desk, "secret-folder/a")], [OUTSIDE, "done"]);
        let refused = desk.call("save", json!({ "path": "etc/a" }));
        assert!(refused.text().contains("`path`") && !refused.text().contains("secret-folder"));
        assert_eq!(desk.probe("mark", json!({ "order": 1 })), OUTSIDE);
        assert_eq!(desk.probe("refund", json!({ "cents": 1 })), ASKS);

        desk.hear("The host's plan outlasts this.");
        assert_eq!(desk.probe("ticket", json!({})), "done");
        let turn = desk.turn(&[("save", json!({ "path": "secret-folder/b" }))]);
        assert_eq!(reasons(&desk.decide(turn.approval().unwrap(), Decision::approve())), ["done"]);
        assert_eq!(save(&desk, "secret-folder/c"), OUTSIDE);

        block_on(desk.session().plan([])).unwrap();
        assert_eq!(desk.probe("refund", json!({ "cents": 1 })), OUTSIDE);
        let planned = desk.events(EventKind::Planned);
        assert_eq!(
            planned[0].plan().unwrap(),
            ["save, 2 times, `path` under …, no other destination", "refund"]
        );
        assert_eq!(planned[1].plan().unwrap(), [""; 0]);
    }
}

#[test]
fn an_invalid_plan_of_the_hosts_changes_nothing() {
    let desk = Desk::in_memory(|builder| builder);
    block_on(desk.session().plan([])).unwrap();
    for steps in [
        vec![Permit::new("nope")],
        vec![Permit::new("save").any("nope")],
        vec![Permit::new("save"); 257],
    ] {
        assert_eq!(
            block_on(desk.session().plan(steps)).unwrap_err().kind(),
            ErrorKind::InvalidPlan
        );
    }
    assert_eq!(save(&desk, "a"), OUTSIDE);
}

#[test]
fn a_step_is_spent_when_its_call_starts_and_an_edit_need_not_fit() {
    for desk in desks(|builder| builder) {
        block_on(desk.session().plan([Permit::new("refund").at_most("cents", 10).times(1)]))
            .unwrap();
        let [first, second] = [1, 2].map(|cents| desk.turn(&[pay(cents)]));
        let edited = desk.decide(first.approval().unwrap(), Decision::edit(r#"{"cents": 99}"#));
        assert_eq!(reasons(&edited), ["done"]);
        assert_eq!(
            reasons(&desk.decide(second.approval().unwrap(), Decision::approve())),
            [OUTSIDE]
        );
        assert_eq!(desk.ran(), ["refund 99 bob"]);
    }
}

#[test]
fn a_permit_does_not_get_round_a_plan_and_is_not_spent_on_a_refusal() {
    for desk in exposed_desks() {
        desk.permit(Permit::new("save").any("path").times(1));
        block_on(desk.session().plan([Permit::new("save").one_of("path", ["a"])])).unwrap();
        assert_eq!(["b", "a", "a"].map(|path| save(&desk, path)), [OUTSIDE, "done", ASKS]);
    }
}

#[test]
fn the_model_declares_its_plan_after_each_user_message() {
    for desk in desks(SessionBuilder::planning) {
        assert_eq!(desk.session().tools().last().map(ToolInfo::name), Some("declare_plan"));
        for _ in 0..2 {
            assert_eq!([desk.probe("ticket", json!({})), save(&desk, "a")], ["plan_required"; 2]);
            assert_eq!(desk.probe("filler", json!({ "bytes": 1 })), "done");
            let plan = json!({ "steps": [{ "tool": "ticket" }, { "tool": "shell", "times": 1 }] });
            let ls = || ("shell", json!({ "command": "ls" }));
            let turn = desk.turn(&[("declare_plan", plan), ("ticket", json!({})), ls(), ls()]);
            assert_eq!(reasons(&turn), ["done", "done", "done", OUTSIDE]);
            assert_eq!(reasons(&desk.turn(&[mark_paid()])), [OUTSIDE]);
            desk.hear("Next task.");
        }
        assert_eq!(desk.ran(), ["shell ls"; 2]);
        assert_eq!(desk.events(EventKind::Planned)[1].plan().unwrap(), ["shell, once"]);
    }
}

#[test]
fn a_plans_values_are_read_as_the_arguments_types() {
    for desk in desks(SessionBuilder::planning) {
        let conditions = json!([
            { "argument": "to", "one_of": ["ann", "7"], "under": null },
            { "argument": "cc", "one_of": [] },
            { "argument": "parcels[].kilos", "one_of": ["2", "0.5"] },
            { "argument": "parcels.insured", "one_of": ["True"] },
            { "argument": "speed", "one_of": ["Courier"] },
        ]);
        let under = json!([{ "argument": "path", "one_of": [], "under": "src" }]);
        let steps =
            json!([{ "tool": "ship", "where": conditions }, { "tool": "save", "where": under }]);
        assert_eq!(declare(&desk, steps).reason(), None);
        for (arguments, end) in [
            (
                json!({ "to": ["7"], "parcels": [{ "kilos": 2, "insured": true }], "speed": "courier" }),
                "done",
            ),
            (json!({ "to": [] }), OUTSIDE),
            (json!({ "to": ["ann"], "cc": ["ann"] }), OUTSIDE),
            (json!({ "to": ["ann"], "parcels": [{ "kilos": 3 }] }), OUTSIDE),
            (json!({ "to": ["ann"], "speed": "post" }), OUTSIDE),
        ] {
            assert_eq!(desk.probe("ship", arguments.clone()), end, "{arguments}");
        }
        assert_eq!([save(&desk, "src/a"), save(&desk, "src/../a")], ["done", OUTSIDE]);
    }
}

#[test]
fn only_an_explicit_no_plan_restricts_nothing_and_an_empty_list_allows_no_sink() {
    const UNREAD: [&str; 2] = ["invalid_value", "plan_required"];
    for (plan, ends) in [
        (json!({ "no_plan": true }), ["done", "done"]),
        (json!({ "steps": null, "no_plan": true }), ["done", "done"]),
        (json!({ "steps": [], "no_plan": false }), ["done", OUTSIDE]),
        (json!({}), UNREAD),
        (json!({ "steps": null, "no_plan": false }), UNREAD),
        (json!({ "steps": [], "no_plan": true }), UNREAD),
    ] {
        for desk in desks(SessionBuilder::planning) {
            assert_eq!([desk.probe("declare_plan", plan.clone()), save(&desk, "a")], ends);
        }
    }
}

#[test]
fn a_bad_step_is_refused_with_what_is_allowed() {
    let on = |tool, condition: Value| json!({ "tool": tool, "where": [condition] });
    let desk = Desk::in_memory(SessionBuilder::planning);
    for (step, allowed) in [
        (json!({ "tool": "MADE_UP" }), "one of refund, purge, mark, save, shell, ship"),
        (on("save", json!({ "argument": "MADE_UP", "one_of": ["a"] })), "`path`, `text`"),
        (on("mark", json!({ "argument": "order", "one_of": ["MADE_UP"] })), "whole numbers"),
        (on("save", json!({ "argument": "path" })), "either `one_of`, `under` or `any`"),
        (on("save", json!({ "argument": "path", "under": "MADE_UP/.." })), "nothing would fit"),
    ] {
        let outcome = declare(&desk, json!([step]));
        assert_eq!(outcome.reason(), Some(Reason::InvalidValue));
        assert!(
            outcome.text().contains(allowed) && !outcome.text().contains("MADE_UP"),
            "{outcome:?}"
        );
    }
    assert_eq!(save(&desk, "a"), "plan_required");
}

#[test]
fn a_new_plan_asks_once_there_is_external_data() {
    for desk in desks(SessionBuilder::planning) {
        assert!(
            [desk.call("declare_plan", json!({ "no_plan": true })), declare(&desk, json!([]))]
                .iter()
                .all(|o| o.reason().is_none())
        );
        assert_eq!([save(&desk, "a"), desk.probe("ticket", json!({}))], [OUTSIDE, "done"]);

        let wider = || declare(&desk, json!([{ "tool": "save" }])).approval().unwrap().clone();
        let request = wider();
        assert_eq!((request.why(), request.tool()), (Why::NewPlan, "declare_plan"));
        desk.decide(&request, Decision::unavailable());
        assert_eq!(save(&desk, "a"), OUTSIDE);
        desk.decide(&wider(), Decision::approve());
        assert_eq!(save(&desk, "a"), ASKS);
    }
}

#[test]
fn a_fixed_plan_is_never_replaced_and_never_widens_the_hosts() {
    for desk in desks(SessionBuilder::fixed_plan) {
        block_on(desk.session().plan([Permit::new("save"), Permit::new("mark")])).unwrap();
        assert_eq!(declare(&desk, json!([{ "tool": "save" }, { "tool": "purge" }])).reason(), None);
        assert_eq!(desk.probe("declare_plan", json!({ "no_plan": true })), OUTSIDE);
        for (tool, arguments) in [mark_paid(), ("purge", json!({}))] {
            assert_eq!(desk.probe(tool, arguments), OUTSIDE);
        }
        assert_eq!(save(&desk, "a"), "done");
    }
}

#[test]
fn planning_restricts_every_replica() {
    let desk = Desk::stored(|builder| builder);
    let earlier = desk.session();
    let call = |tool, arguments| block_on(earlier.call(tool, arguments)).reason();
    assert_eq!(call("declare_plan", r#"{"steps":[]}"#), Some(Reason::UnknownTool));
    block_on(desk.builder().fixed_plan().open(desk.store.clone(), "s")).unwrap();
    block_on(desk.builder().planning().open(desk.store.clone(), "s")).unwrap();

    assert_eq!(desk.session().tools().len(), earlier.tools().len() + 1);
    assert_eq!(call("mark", r#"{"order":1}"#), Some(Reason::PlanRequired));
    assert_eq!(
        [call("declare_plan", r#"{"steps":[]}"#), call("declare_plan", r#"{"no_plan":true}"#)],
        [None, Some(Reason::OutsidePlan)]
    );
    assert!(desk.ran().is_empty());
}

#[test]
fn a_step_does_not_outlive_an_argument_that_it_names() {
    let desk = Desk::stored(|builder| builder);
    block_on(desk.session().plan([Permit::new("save").under("path", "src")])).unwrap();
    let agent = next::Renamed(desk.books.clone());
    let session = block_on(Session::builder(agent).open(desk.store.clone(), "s")).unwrap();
    assert_eq!(
        block_on(session.call("save", r#"{"file":"/etc/a"}"#)).reason(),
        Some(Reason::OutsidePlan)
    );
    assert!(desk.ran().is_empty());
}

#[test]
fn two_roles_fit_one_variable_and_keep_their_own_tools() {
    let (desk, (world, office)) = (Desk::in_memory(|builder| builder), office());
    let sessions: [AnySession; 2] = [desk.builder().build().into(), office.into()];
    let marks = sessions
        .each_ref()
        .map(|session| block_on(session.call("mark", r#"{"order":1}"#)).reason());
    assert_eq!(marks, [None, Some(Reason::UnknownTool)]);

    block_on(sessions[1].external("page", "text")).unwrap();
    assert_eq!(block_on(sessions[1].sources()).unwrap(), ["page"]);
    let outcome = block_on(sessions[1].call("write", r#"{"text":"a"}"#));
    block_on(sessions[1].resolve(outcome.approval().unwrap().id(), Decision::approve())).unwrap();
    assert_eq!((desk.ran(), world.ran()), (vec!["mark 1".into()], vec!["write a".into()]));
}
