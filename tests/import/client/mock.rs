//! An HTTP server on loopback. A call's `script` says how it is answered.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing::post};
use guarded_tools::mcp;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::fixture::eventually;

#[derive(Default)]
pub struct State {
    pub server: Option<JoinHandle<std::io::Result<()>>>,
    pub sessions: u32,
    pub pings: u32,
    pub pages: u32,
    pub calls: Vec<String>,
    pub is_stateless: bool,
    pub is_expired: bool,
    pub is_frozen: bool,
    /// The messages that came while it was frozen.
    pub unanswered: u32,
    /// Replies in the form that [`verbatim`] takes.
    pub when_expired: Option<&'static str>,
    pub to_ping: Option<String>,
}

pub async fn serve() -> (String, Arc<Mutex<State>>) {
    let state = Arc::new(Mutex::new(State::default()));
    let shared = Arc::clone(&state);
    let handler = async move |headers: HeaderMap, Json(message): Json<Value>| {
        let Some(response) = answer_unless_frozen(&shared, &headers, &message) else {
            return std::future::pending().await;
        };
        if message["params"]["arguments"]["script"] == "slow" {
            let is_released = || shared.lock().unwrap().calls.iter().any(|call| call == "release");
            eventually("it is released", is_released).await;
        }
        response
    };
    let routes = post(handler).get(resume).delete(std::future::pending::<()>);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let server = axum::serve(listener, Router::new().route("/mcp", routes));
    state.lock().unwrap().server = Some(tokio::spawn(server.into_future()));
    (url, state)
}

pub async fn connect(url: &str) -> mcp::Client {
    mcp::Client::connect_with_headers(url, [("Authorization", "Bearer open-sesame")]).await.unwrap()
}

fn answer_unless_frozen(
    state: &Mutex<State>,
    headers: &HeaderMap,
    message: &Value,
) -> Option<Response> {
    let mut state = state.lock().unwrap();
    state.unanswered += u32::from(state.is_frozen);
    (!state.is_frozen).then(|| answer(&mut state, headers, message))
}

fn answer(state: &mut State, headers: &HeaderMap, message: &Value) -> Response {
    if headers.get("authorization").is_none_or(|token| token != "Bearer open-sesame") {
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")]).into_response();
    }
    let (id, script) = (&message["id"], message["params"]["arguments"]["script"].as_str());
    state.calls.extend(script.map(str::to_owned));
    state.is_expired |= script == Some("expire");
    state.pings += u32::from(message["method"] == "ping");
    let result = match (message["method"].as_str(), script) {
        _ if id.is_null() => return StatusCode::ACCEPTED.into_response(),
        (Some("initialize"), _) if state.is_stateless => {
            let error = json!({ "code": -32022, "message": "Unsupported protocol version" });
            let reply = json!({ "jsonrpc": "2.0", "id": id, "error": error });
            return (StatusCode::BAD_REQUEST, Json(reply)).into_response();
        }
        (Some("server/discover"), _) => json!({
            "resultType": "complete",
            "supportedVersions": ["2026-07-28"],
            "capabilities": {},
            "ttlMs": 0,
            "cacheScope": "private",
        }),
        (Some("initialize"), _) => {
            (state.sessions, state.is_expired) = (state.sessions + 1, false);
            let info = json!({ "name": "mock", "version": "1" });
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": info })
        }
        _ if state.is_expired => {
            return verbatim(state.when_expired.unwrap_or("404 "), id).unwrap();
        }
        (Some("ping"), _) if let Some(reply) = &state.to_ping => {
            return verbatim(reply, id).unwrap();
        }
        (Some("tools/list"), _) => {
            state.pages += 1;
            page(message["params"]["cursor"].is_null())
        }
        (_, Some("crash")) => return StatusCode::BAD_GATEWAY.into_response(),
        (_, Some("junk")) => return verbatim("200 <p>", id).unwrap(),
        (_, Some("cut")) => return verbatim("events ", id).unwrap(),
        (_, Some("resume")) => return verbatim("events id: ID\nretry: 1\ndata:\n\n", id).unwrap(),
        (_, Some("redirect")) => {
            return (StatusCode::TEMPORARY_REDIRECT, [("location", "/mcp")]).into_response();
        }
        (_, Some("headers")) => {
            let names = ["mcp-method", "mcp-name", "mcp-param-region", "mcp-param-shard"];
            text(json!(names.map(|name| headers.get(name)?.to_str().ok())))
        }
        (_, Some(script)) if let Some(response) = verbatim(script, id) => return response,
        (_, Some(script)) => text(script),
        _ => json!({}),
    };
    let reply = json!({ "jsonrpc": "2.0", "id": id, "result": result });
    ([("mcp-session-id", state.sessions.to_string())], Json(reply)).into_response()
}

/// A status or `events`, a space and a body, in which `ID` is the request's id and `~` a byte that
/// is no UTF-8.
fn verbatim(script: &str, id: &Value) -> Option<Response> {
    let (head, body) = script.split_once(' ')?;
    let (status, kind) = match head {
        "events" => (StatusCode::OK, "text/event-stream"),
        status => (status.parse().ok()?, "application/json"),
    };
    let body = body.replace("ID", &id.to_string());
    let body: Vec<_> = body.bytes().map(|byte| if byte == b'~' { 0xff } else { byte }).collect();
    Some((status, [("content-type", kind), ("retry-after", "7")], body).into_response())
}

/// The event that a stream ended with has the id of its request.
async fn resume(headers: HeaderMap) -> Response {
    let Some(id) = headers.get("last-event-id") else {
        return StatusCode::METHOD_NOT_ALLOWED.into_response();
    };
    let id: Value = id.to_str().unwrap().parse().unwrap();
    let reply = json!({ "jsonrpc": "2.0", "id": id, "result": text("resumed") });
    verbatim(&format!("events data: {reply}\n\n"), &id).unwrap()
}

/// The tool with headers is on the second page, beside one that is not valid.
fn page(is_first: bool) -> Value {
    if is_first {
        return json!({ "tools": [], "nextCursor": "2" });
    }
    let properties = json!({
        "region": { "type": "string", "x-mcp-header": "Region" },
        "shard": { "type": "integer", "x-mcp-header": "Shard" },
    });
    json!({ "tools": [{ "name": "odd" }, { "name": "act", "inputSchema": { "properties": properties } }] })
}

fn text(text: impl ToString) -> Value {
    json!({ "content": [{ "type": "text", "text": text.to_string() }] })
}
