//! Run by `.ci/steps/wasm.sh` in Node. A failed assertion traps, and Node exits with an error.

use std::future::pending;
use std::time::Duration;

use futures_timer::Delay;
use guarded_tools::{Decision, MemoryStore, Reason, Session, Store, agent, tool};
use wasm_bindgen::prelude::wasm_bindgen;

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn add(a: u32, b: u32) -> u32 {
    a + b
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn nap() -> &'static str {
    Delay::new(Duration::from_millis(20)).await;
    "awake"
}

#[tool(permissions = "none", irreversible = false, external_data = false, timeout = "10ms")]
async fn hang() {
    pending().await
}

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn pay() -> &'static str {
    "paid"
}

#[agent(permissions = "pay", irreversible = true, tools(add, nap, hang, pay))]
struct Shop;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(text: &str);
}

#[wasm_bindgen]
pub async fn run() -> String {
    std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
    // A limit past the range of `setTimeout` must not fire at once.
    let builder = || Session::builder(Shop).timeout(Duration::MAX).observer(|event| _ = event.at());
    let store = MemoryStore::new();
    for session in [Session::new(Shop), builder().create(store.clone(), "s").await.unwrap()] {
        assert_eq!(session.call("add", r#"{"a": 2, "b": 3}"#).await.text(), "5");
        assert_eq!(session.call("nap", "{}").await.text(), "awake");
        assert_eq!(session.call("hang", "{}").await.reason(), Some(Reason::TimedOut));
        let waiting = session.call("pay", "{}").await;
        let turn = session.resolve(waiting.approval().unwrap().id(), Decision::approve()).await;
        assert_eq!(turn.unwrap().outcomes()[0].text(), "paid");
    }

    let slow_yes = async |_| {
        Delay::new(Duration::from_millis(20)).await;
        Decision::approve()
    };
    let session = builder().approver(slow_yes).open(store.clone(), "s").await.unwrap();
    assert_eq!(session.call("pay", "{}").await.text(), "paid");
    let session = builder().approver(|_| pending()).approval_ttl(Duration::from_millis(10)).build();
    assert_eq!(session.call("pay", "{}").await.reason(), Some(Reason::ApprovalExpired));
    assert_eq!(store.purge(Duration::ZERO).await.unwrap(), 1);
    "1 passed, 0 failed".to_owned()
}
