//! Sessions on tokio, and sinks whose MCP calls are cancelled.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use guarded_tools::{CallInfo, Reason, Session, agent, capability, mcp, tool};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::Semaphore;

use crate::fixture::until;

#[capability(permissions = "none")]
struct Bank {
    log: Mutex<Vec<&'static str>>,
    euros: AtomicU32,
    /// Each permit lets one sync tool finish.
    gate: Semaphore,
}

impl Bank {
    fn new() -> Arc<Self> {
        Arc::new(Self { log: Mutex::default(), euros: 40.into(), gate: Semaphore::new(0) })
    }

    fn log(&self) -> Vec<&'static str> {
        self.log.lock().unwrap().clone()
    }

    fn block(&self) {
        self.log.lock().unwrap().push("blocks");
        guarded_tools::block_on(self.gate.acquire()).unwrap().forget();
        self.log.lock().unwrap().push("ends");
    }
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn balance(#[context] bank: &Bank) {
    bank.block();
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn book(#[context] bank: &Bank) {
    bank.block();
}

#[tool(permissions = "read", irreversible = false, external_data = false, authorize = blocks)]
fn audit(#[context] bank: &Bank) {
    bank.log.lock().unwrap().push("audited");
}

fn blocks(bank: &Bank, _: &AuditInput) -> bool {
    bank.block();
    true
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
async fn transfer(#[context] bank: &Bank, #[context] call: &CallInfo) {
    bank.log.lock().unwrap().push("debit");
    call.cancelled().await;
    // This panics outside the runtime.
    tokio::time::sleep(Duration::from_millis(1)).await;
    bank.log.lock().unwrap().push("credit");
}

#[tool(permissions = "pay", irreversible = true, external_data = false, preview = describe)]
fn pay(#[context] bank: &Bank) {
    bank.log.lock().unwrap().push("paid");
}

fn describe(bank: &Bank, _: &PayInput) -> String {
    format!("Pay {} EUR", bank.euros.load(SeqCst))
}

#[agent(
    permissions = "read, write, pay",
    irreversible = true,
    tools(balance, book, audit, transfer, pay)
)]
struct Teller(Arc<Bank>);

#[tokio::test]
async fn a_sync_tool_holds_up_neither_the_runtime_nor_its_time_out() {
    let bank = Bank::new();
    let session = Session::builder(Teller(bank.clone())).timeout(Duration::from_millis(20)).build();
    for (tool, end) in [
        ("balance", Reason::TimedOut),
        ("audit", Reason::TimedOut),
        ("book", Reason::OutcomeUnknown),
        ("book", Reason::EarlierCallRunning),
    ] {
        assert_eq!(session.call(tool, "").await.reason(), Some(end), "{tool}");
    }
    until(|| bank.log() == ["blocks"; 3]).await;
    bank.gate.add_permits(3);
    until(|| bank.log().len() == 6).await;
    assert!(!bank.log().contains(&"audited"));
}

#[tokio::test]
async fn a_sink_whose_future_is_dropped_finishes_on_the_runtime() {
    let bank = Bank::new();
    let session = Session::new(Teller(bank.clone()));
    let waited = tokio::time::timeout(Duration::from_millis(5), session.call("transfer", "")).await;
    assert!(waited.is_err());
    until(|| bank.log() == ["debit", "credit"]).await;
}

/// A stateless client on a pipe.
struct Wire(BufReader<tokio::io::DuplexStream>);

impl Wire {
    fn to(bank: &Arc<Bank>) -> Self {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        let (input, output) = tokio::io::split(theirs);
        let server = mcp::Server::new().assume_no_external_data();
        tokio::spawn(server.serve(Teller(bank.clone()), input, output));
        Self(BufReader::new(ours))
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.0.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn call(&mut self, id: u32, mut params: Value) {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} },
        });
        self.send(json!({ "id": id, "method": "tools/call", "params": params })).await;
    }

    async fn pay(&mut self, id: u32, asked: &Value, content: Value) -> Value {
        let answers = json!({ "approval": { "action": "accept", "content": content } });
        let mut params = json!({ "name": "pay", "inputResponses": answers });
        if let Some(state) = asked.get("requestState") {
            params["requestState"] = state.clone();
        }
        self.call(id, params).await;
        let mut line = String::new();
        self.0.read_line(&mut line).await.unwrap();
        let reply: Value = line.parse().unwrap();
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }
}

#[tokio::test]
async fn an_mcp_cancellation_does_not_cut_a_sink() {
    let bank = Bank::new();
    let mut wire = Wire::to(&bank);
    wire.call(1, json!({ "name": "whatever" })).await;
    wire.0.read_line(&mut String::new()).await.unwrap();
    wire.call(2, json!({ "name": "transfer" })).await;
    until(|| bank.log() == ["debit"]).await;
    wire.send(json!({ "method": "notifications/cancelled", "params": { "requestId": 2 } })).await;
    until(|| bank.log() == ["debit", "credit"]).await;
}

#[tokio::test]
async fn a_client_is_asked_anew_about_a_changed_preview() {
    let (bank, yes) = (Bank::new(), json!({ "approve": true }));
    let mut wire = Wire::to(&bank);
    let stale = wire.pay(1, &Value::Null, yes.clone()).await;
    bank.euros.store(4000, SeqCst);
    let fresh = wire.pay(2, &stale, yes.clone()).await;
    assert!(fresh["inputRequests"].to_string().contains("Pay 4000 EUR"), "{fresh}");
    assert_eq!(wire.pay(3, &stale, yes.clone()).await["isError"], true);
    assert!(bank.log().is_empty());
    wire.pay(4, &fresh, yes).await;
    assert_eq!(bank.log(), ["paid"]);
}
