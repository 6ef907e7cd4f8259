//! The server that the conformance suite and the load check talk to, on a free loopback port.
//!
//! Its login takes the `X-User` header at its word, so it is no model for a real one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::http::request::Parts;
use guarded_tools::{Media, ToolError, agent, capability, mcp, tool};

#[capability(permissions = "read:payments, pay", external_data = false, irreversible = true)]
struct Payer(Account);

#[capability(permissions = "read:payments", external_data = false)]
struct Statement(Account);

#[derive(Clone)]
struct Account {
    user: String,
    /// By user, how many payments ran and their sum.
    totals: Arc<Mutex<HashMap<String, (u64, u64)>>>,
}

#[tool(permissions = "read:payments, pay", irreversible = true, external_data = false)]
fn pay(#[context] payer: &Payer, cents: u32) -> String {
    let Account { user, totals } = &payer.0;
    let mut totals = totals.lock().unwrap();
    let (count, sum) = totals.entry(user.clone()).or_default();
    *count += 1;
    *sum += u64::from(cents);
    format!("{user} paid {cents}")
}

#[tool(permissions = "read:payments", irreversible = false, external_data = false)]
fn total(#[context] statement: &Statement) -> String {
    let Account { user, totals } = &statement.0;
    let (count, sum) = totals.lock().unwrap().get(user).copied().unwrap_or_default();
    format!("{user} paid {sum} in {count}")
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn file_under(#[arg(destination)] folder: String) -> String {
    format!("filed under {folder}")
}

// The suite fixes the names of the tools below, and what they return.

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn test_simple_text() -> &'static str {
    "This is a simple text response for testing."
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn test_error_handling() -> Result<(), ToolError> {
    Err(ToolError::visible("This tool intentionally returns an error for testing"))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn test_image_content() -> Media {
    Media::new("image/png", b"\x89PNG\r\n\x1a\n")
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn test_embedded_resource() -> Media {
    Media::new("text/plain", "This is an embedded resource content.")
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn test_multiple_content_types() -> Vec<Media> {
    vec![test_image_content(), test_embedded_resource()]
}

#[tool(permissions = "write", irreversible = true, external_data = false)]
fn test_elicitation(message: String) -> String {
    message
}

#[tool(permissions = "write", irreversible = true, external_data = false)]
fn test_streaming_elicitation() {}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn test_logging_tool() {}

#[tool(permissions = "write", irreversible = true, external_data = false)]
fn test_input_required_result_elicitation() {}

#[tool(permissions = "write", irreversible = true, external_data = false)]
fn test_input_required_result_request_state() -> &'static str {
    "state-ok"
}

#[tool(permissions = "write", irreversible = true, external_data = false)]
fn test_input_required_result_tampered_state() {}

#[agent(
    permissions = "read:payments, pay, write",
    irreversible = true,
    tools(
        total,
        pay,
        file_under,
        test_simple_text,
        test_error_handling,
        test_image_content,
        test_embedded_resource,
        test_multiple_content_types,
        test_elicitation,
        test_streaming_elicitation,
        test_logging_tool,
        test_input_required_result_elicitation,
        test_input_required_result_request_state,
        test_input_required_result_tampered_state,
    )
)]
struct Fixture(Payer, Statement);

/// Resident memory would count what the allocator keeps, which creeps up for minutes.
#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let totals = Arc::default();
    let service = mcp::Server::new().http(async move |request: Parts| {
        let user = request.headers.get("x-user").and_then(|name| name.to_str().ok());
        let account = Account { user: user.unwrap_or("guest").to_owned(), totals };
        let agent = Fixture(Payer(account.clone()), Statement(account.clone()));
        Ok(mcp::Caller::new(account.user, agent))
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    eprintln!("Serving http://{}/mcp", listener.local_addr()?);
    let heap = axum::routing::get(async || HEAP.current_usage().to_string());
    let app = axum::Router::new().route_service("/mcp", service).route("/heap", heap);
    axum::serve(listener, app).await
}
