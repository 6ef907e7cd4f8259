use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing::post};
use guarded_tools::{Reason, Status, mcp};
use serde_json::{Value, json};

use crate::fixture::{act, builder};

#[derive(Default)]
struct State {
    sessions: u32,
    is_expired: bool,
    is_stateless: bool,
    calls: Vec<String>,
}

/// A server on loopback. A call's `script` says how it is answered.
async fn serve() -> (String, Arc<Mutex<State>>) {
    let state = Arc::new(Mutex::new(State::default()));
    let shared = Arc::clone(&state);
    let handler = async move |headers: HeaderMap, Json(message): Json<Value>| {
        answer(&mut shared.lock().unwrap(), &headers, &message)
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/mcp", post(handler))).into_future());
    (url, state)
}

fn answer(state: &mut State, headers: &HeaderMap, message: &Value) -> Response {
    if headers.get("authorization").is_none_or(|token| token != "Bearer open-sesame") {
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")]).into_response();
    }
    let script = message["params"]["arguments"]["script"].as_str();
    state.calls.extend(script.map(str::to_owned));
    state.is_expired |= script == Some("expire");
    let result = match (message["method"].as_str(), script) {
        _ if message.get("id").is_none() => return StatusCode::ACCEPTED.into_response(),
        (Some("initialize"), _) if state.is_stateless => {
            let error = json!({ "code": -32022, "message": "Unsupported protocol version" });
            let reply = json!({ "jsonrpc": "2.0", "id": message["id"], "error": error });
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
        _ if state.is_expired => return StatusCode::NOT_FOUND.into_response(),
        (_, Some("crash")) => return StatusCode::BAD_GATEWAY.into_response(),
        (_, Some("junk")) => {
            return ([("content-type", "application/json")], "<p>").into_response();
        }
        (_, Some("cut")) => return ([("content-type", "text/event-stream")], "").into_response(),
        (_, Some("redirect")) => {
            return (StatusCode::TEMPORARY_REDIRECT, [("location", "/mcp")]).into_response();
        }
        (_, Some(script)) => json!({ "content": [{ "type": "text", "text": script }] }),
        _ => json!({}),
    };
    let reply = json!({ "jsonrpc": "2.0", "id": message["id"], "result": result });
    ([("mcp-session-id", state.sessions.to_string())], Json(reply)).into_response()
}

async fn connect(url: &str) -> mcp::Client {
    mcp::Client::connect_with_headers(url, [("Authorization", "Bearer open-sesame")]).await.unwrap()
}

#[tokio::test]
async fn headers_carry_the_token() {
    let (url, _) = serve().await;
    let error = mcp::Client::connect(&url).await.unwrap_err();
    assert!(error.to_string().contains("HTTP 401"), "{error}");
    let outcome = act(&builder(&connect(&url).await).build(), "hello").await;
    assert!(outcome.text().contains("hello"), "{outcome:?}");
}

#[tokio::test]
async fn a_server_without_a_handshake_works() {
    let (url, state) = serve().await;
    state.lock().unwrap().is_stateless = true;
    let outcome = act(&builder(&connect(&url).await).build(), "hello").await;
    assert_eq!((outcome.status(), state.lock().unwrap().sessions), (Status::Done, 0));
}

#[tokio::test]
async fn a_failed_call_is_not_sent_again_and_the_next_one_works() {
    for script in ["expire", "crash", "junk", "cut", "redirect"] {
        let (url, state) = serve().await;
        let session = builder(&connect(&url).await).build();
        let failed = act(&session, script).await;
        assert_eq!(failed.reason(), Some(Reason::ToolFailed), "{script}: {failed:?}");
        assert_eq!(act(&session, "next").await.status(), Status::Done, "{script}");
        let state = state.lock().unwrap();
        assert_eq!(state.calls, [script, "next"]);
        assert_eq!(state.sessions, if script == "expire" { 2 } else { 1 }, "{script}");
    }
}

#[tokio::test]
async fn a_session_that_expired_while_idle_is_renewed_before_the_call() {
    let (url, state) = serve().await;
    let session = builder(&connect(&url).await).build();
    state.lock().unwrap().is_expired = true;
    tokio::time::pause();
    tokio::time::advance(std::time::Duration::from_secs(60)).await;
    tokio::time::resume();
    assert_eq!(act(&session, "later").await.status(), Status::Done);
    assert_eq!(state.lock().unwrap().calls, ["later"]);
}

#[tokio::test]
async fn an_error_says_why_and_repeats_no_token() {
    let (url, _) = serve().await;
    let plain = url.replace("http:", "https:") + "?key=swordfish";
    for (url, header, expected) in [
        ("localhost/swordfish", ("A", "b"), "URL is not valid"),
        (&url, ("Bearer swordfish", "b"), "name is not valid"),
        (&url, ("A", "swordfish\nB: c"), "value of the header `a`"),
        (&plain, ("A", "b"), "did not complete the handshake"),
    ] {
        let error = mcp::Client::connect_with_headers(url, [header]).await.unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("swordfish"), "{error}");
    }
}
