//! What a human is shown, given back to the tool, makes the very values that run.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use chrono::NaiveDateTime;
use guarded_tools::{Decision, Session, agent, block_on, capability, input, tool};
use serde_json::{Value, json};

use crate::real::{Money, Seconds, Target, noon};

#[capability(permissions = "none")]
#[derive(Default)]
struct Paid(Mutex<Vec<String>>);

#[input]
enum Payee {
    Person { id: u32 },
    Group { id: u32 },
}

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn pay(
    #[context] paid: &Paid,
    #[arg(destination)] to: Payee,
    #[arg(parse)] amount: Money,
    #[arg(parse, default = noon())] at: NaiveDateTime,
    #[arg(from = Seconds)] wait: std::time::Duration,
    note: Option<Option<String>>,
) {
    paid.0.lock().unwrap().push(format!("{to:?} {amount:?} {at:?} {wait:?} {note:?}"));
}

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn split(
    #[context] paid: &Paid,
    #[arg(destination)] among: BTreeSet<String>,
    #[arg(destination)] rest_to: Target,
    #[arg(one_of("EUR", "USD"))] currency: String,
    parts: NonZeroU8,
    receipt: PathBuf,
    #[arg(open = "the bank's own")] extra: BTreeMap<String, Value>,
) {
    let ran = json!([among, rest_to, currency, parts, receipt, extra]);
    paid.0.lock().unwrap().push(ran.to_string());
}

#[agent(permissions = "pay", irreversible = true, tools(pay, split))]
struct Payer(Arc<Paid>);

#[test]
fn a_request_shows_what_runs() {
    let paid = Arc::new(Paid::default());
    let session = Session::new(Payer(paid.clone()));
    let mut sent =
        json!({ "to": { "type": "group", "id": 7 }, "amount": "1.005", "wait": 0.5, "note": null });
    for _ in 0..2 {
        let outcome = block_on(session.call("pay", &sent.to_string()));
        let request = outcome.approval().unwrap();
        sent["at"] = "2030-05-06T12:00:00".into();
        assert_eq!(request.arguments(), &sent);
        let [to] = request.destinations() else { panic!("{request}") };
        assert_eq!((to.path(), to.value()), ("to(group).id", "7"));
        let _ = block_on(session.resolve(request.id(), Decision::approve())).unwrap();
    }
    let ran = "Group { id: 7 } Money(1.005) 2030-05-06T12:00:00 500ms Some(None)";
    assert_eq!(*paid.0.lock().unwrap(), [ran; 2]);
}

#[test]
fn a_request_shows_sets_sorted_and_unions_and_open_values_whole() {
    let paid = Arc::new(Paid::default());
    let session = Session::new(Payer(paid.clone()));
    let mut sent = json!({
        "among": ["bob", "ada"], "rest_to": "eve", "currency": "eur", "parts": 2, "receipt": "a/b",
        "extra": { "memo\n": [null, 0.5] },
    });
    let outcome = block_on(session.call("split", &sent.to_string()));
    let request = outcome.approval().unwrap();
    (sent["among"], sent["currency"]) = (json!(["ada", "bob"]), json!("EUR"));
    assert_eq!(request.arguments(), &sent);
    let destinations = request.destinations().iter().map(|to| (to.path(), to.value()));
    let expected = [("among[0]", "ada"), ("among[1]", "bob"), ("rest_to(login)", "eve")];
    assert_eq!(destinations.collect::<Vec<_>>(), expected);
    // A key is the model's text too, and must not start a line of its own.
    assert!(!format!("{request} {request:#}").contains("memo\n"), "{request:#}");

    assert!(paid.0.lock().unwrap().is_empty());
    let _ = block_on(session.resolve(request.id(), Decision::approve())).unwrap();
    let ran = r#"[["ada","bob"],"eve","EUR",2,"a/b",{"memo\n":[null,0.5]}]"#;
    assert_eq!(*paid.0.lock().unwrap(), [ran]);
}
