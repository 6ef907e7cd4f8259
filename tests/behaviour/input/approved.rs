//! What a human is shown, given back to the tool, makes the very values that run.

use std::sync::{Arc, Mutex};

use chrono::NaiveDateTime;
use guarded_tools::{Decision, Session, agent, block_on, capability, input, tool};
use serde_json::json;

use crate::real::{Money, Seconds, noon};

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

#[agent(permissions = "pay", irreversible = true, tools(pay))]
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
