//! What one step of a plan admits.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use guarded_tools::{
    Delegate, ErrorKind, EventKind, Permit, Reason, Session, SessionBuilder, agent, block_on,
    input, tool,
};
use serde_json::{Value, json};

use crate::shop::{Desk, desks};

const OUTSIDE: &str = "outside_plan";

#[input]
#[serde(tag = "type")]
enum Audience {
    Person { id: u32 },
    Group { id: u32 },
    Everyone,
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn share(#[arg(destination)] with: Audience) {
    assert!(matches!(with, Audience::Person { id: 7 }));
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn copy(#[arg(destination)] from: String, #[arg(destination)] to: String) {
    assert_eq!((&*from, &*to), ("a", "b"));
}

#[agent(permissions = "write", tools(share, copy))]
struct Clerk;

#[test]
fn a_condition_admits_no_absent_value_and_no_second_destination() {
    let ann = || Permit::new("ship").one_of("to", ["ann"]);
    let copied = || json!({ "to": ["ann"], "cc": ["eve"] });
    for (step, arguments, end) in [
        (ann(), json!({ "to": ["ann"], "cc": [], "speed": "post" }), "done"),
        (ann(), json!({ "to": [] }), OUTSIDE),
        (ann(), copied(), OUTSIDE),
        (ann().any("cc"), copied(), "done"),
        (ann().one_of("cc", ["eve"]), copied(), "done"),
        (ann().one_of("speed", ["post"]), json!({ "to": ["ann"] }), OUTSIDE),
        (ann().total("parcels.kilos", 5), json!({ "to": ["ann"] }), OUTSIDE),
        (Permit::new("ship"), copied(), "done"),
        (Permit::new("ship").absent("cc"), json!({ "to": ["eve"] }), "done"),
    ] {
        for desk in desks(|builder| builder) {
            block_on(desk.session().plan([step.clone()])).unwrap();
            assert_eq!(desk.probe("ship", arguments.clone()), end, "{step:?} {arguments}");
        }
    }
}

#[test]
fn the_model_says_any_for_a_second_destination() {
    let to = json!({ "argument": "to", "one_of": ["ann"] });
    let any = json!({ "argument": "cc", "one_of": [], "under": null, "any": true });
    for (conditions, end) in [(json!([to]), OUTSIDE), (json!([to, any]), "done")] {
        let desk = Desk::in_memory(SessionBuilder::planning);
        let plan = json!({ "steps": [{ "tool": "ship", "where": conditions }] });
        assert_eq!(desk.probe("declare_plan", plan), "done");
        assert_eq!(desk.probe("ship", json!({ "to": ["ann"], "cc": ["eve"] })), end);
    }
}

#[test]
fn a_condition_within_a_variant_admits_no_other() {
    let session = Session::new(Clerk);
    block_on(session.plan([Permit::new("share").one_of("with(person).id", [7])])).unwrap();
    let share = |with: Value| block_on(session.call("share", &json!({ "with": with }).to_string()));
    assert_eq!(share(json!({ "type": "person", "id": 7 })).reason(), None);
    for other in [json!({ "type": "group", "id": 7 }), json!({ "type": "everyone" })] {
        assert_eq!(share(other).reason(), Some(Reason::OutsidePlan));
    }
}

#[test]
fn a_destination_that_every_call_has_needs_a_word_of_its_own() {
    let (session, step) = (Session::new(Clerk), Permit::new("copy").one_of("to", ["b"]));
    let error = block_on(session.plan([step.clone()])).unwrap_err();
    assert!(error.to_string().contains("says nothing of `from`"), "{error}");
    block_on(session.plan([step.any("from")])).unwrap();
    assert_eq!(block_on(session.call("copy", r#"{"from":"a","to":"b"}"#)).reason(), None);
}

#[test]
fn a_destination_that_a_deploy_adds_is_ruled_out() {
    #[tool(permissions = "write", irreversible = false, external_data = false)]
    fn save(#[arg(destination)] path: String, #[arg(destination)] mirror: Option<String>) {
        assert_eq!((&*path, mirror), ("a", None));
    }
    #[agent(name = "Shop", permissions = "write", tools(save))]
    struct Deployed;

    let desk = Desk::stored(|builder| builder);
    block_on(desk.session().plan([Permit::new("save").one_of("path", ["a"])])).unwrap();
    let session = block_on(Session::builder(Deployed).open(desk.store.clone(), "s")).unwrap();
    let ends = [r#"{"path":"a","mirror":"eve"}"#, r#"{"path":"a"}"#]
        .map(|arguments| block_on(session.call("save", arguments)).reason());
    assert_eq!(ends, [Some(Reason::OutsidePlan), None]);
}

#[test]
fn the_host_is_told_of_a_limit_that_a_plan_cannot_enforce() {
    let desk = Desk::in_memory(|builder| builder);
    for (step, cause) in [
        (Permit::new("ticket").times(1), "only reads"),
        (Permit::new("save").lasts(Duration::from_secs(1)), "`lasts`"),
    ] {
        let error = block_on(desk.session().plan([step])).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidPlan && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_long_list_meets_many_allowed_values() {
    let names: Vec<_> = (0..20_000).map(|n| n.to_string()).collect();
    let desk = Desk::in_memory(|builder| builder.max_input_bytes(1 << 20));
    block_on(desk.session().plan([Permit::new("ship").one_of("to", names.clone())])).unwrap();
    assert_eq!(desk.probe("ship", json!({ "to": names })), "done");
    assert_eq!(desk.probe("ship", json!({ "to": ["0", "20000"] })), OUTSIDE);
}

#[test]
fn a_sub_agents_sink_is_named_as_in_the_threat_model() {
    mod other {
        #[guarded_tools::agent(permissions = "write", tools(crate::steps::copy))]
        pub struct Clerk;
    }
    #[tool(permissions = "write", irreversible = false, external_data = false)]
    fn hand_over(#[context] _: &Delegate<Clerk>) {}
    #[tool(permissions = "write", irreversible = false, external_data = false)]
    fn pass_on(#[context] _: &Delegate<other::Clerk>) {}
    #[agent(permissions = "write", tools(hand_over, pass_on))]
    struct Lead(Delegate<Clerk>, Delegate<other::Clerk>);

    let lead = || Session::builder(Lead(Delegate::new(|| Clerk), Delegate::new(|| other::Clerk)));
    let planned = Arc::new(Mutex::new(Vec::new()));
    let seen = planned.clone();
    let observer = move |event: &guarded_tools::Event| {
        if event.kind() == EventKind::Planned {
            seen.lock().unwrap().extend_from_slice(event.plan().unwrap());
        }
    };
    let session = lead().planning().observer(observer).build();
    let declare = |session: &Session<Lead>, tool| {
        block_on(session.call("declare_plan", &json!({ "steps": [{ "tool": tool }] }).to_string()))
    };
    block_on(session.plan([Permit::new("Clerk.share").times(2)])).unwrap();
    assert!(block_on(session.plan([Permit::new("share")])).is_err());
    assert_eq!(declare(&session, "Clerk#2.copy").reason(), None);
    assert_eq!(*planned.lock().unwrap(), ["Clerk.share, 2 times", "Clerk#2.copy"]);
    assert!(guarded_tools::ThreatModel::of::<Lead>().to_json().contains("Clerk#2.copy"));

    let refused = declare(&lead().planning().only(["pass_on"]).build(), "Clerk.copy");
    assert!(refused.text().contains("one of pass_on, Clerk#2.copy."), "{refused:?}");
}
