//! `cargo guarded-tools import` against live servers, over stdio and HTTP.

use std::process::{Command, Output};

use axum::http::{HeaderMap, StatusCode};
use axum::{Json, Router, routing::post};
use serde_json::{Value, json};

const SERVER: &str = env!("CARGO_BIN_EXE_scripted-server");

/// The command's own environment has `MODE=endless`, which a child must not get unasked.
fn import(arguments: &[&str]) -> Output {
    let mut command = Command::new("cargo-guarded-tools");
    command.args(["guarded-tools", "import", "--name", "Shop"]).args(arguments);
    command.env("MODE", "endless").output().unwrap()
}

#[track_caller]
fn module(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(output: &Output, cause: &str) {
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
}

#[test]
fn a_child_is_read_to_its_last_page_and_gets_only_the_named_variables() {
    assert_eq!(module(import(&["--", SERVER])).matches("pub async fn tool_").count(), 3);
    assert_refused(&import(&["--env", "MODE", "--", SERVER]), "more than 1000 pages");
    assert_refused(&import(&["--env", "MODE=exits", "--", SERVER]), "it has ended");
}

async fn answer(headers: HeaderMap, Json(message): Json<Value>) -> Result<Json<Value>, StatusCode> {
    if headers.get("authorization").is_none_or(|token| token != "Bearer open-sesame") {
        return Err(StatusCode::UNAUTHORIZED);
    }
    let id = message.get("id").ok_or(StatusCode::ACCEPTED)?;
    let result = if message["method"] == "initialize" {
        let info = json!({ "name": "mock", "version": "1" });
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": info })
    } else {
        json!({ "tools": [{ "name": "look", "inputSchema": { "type": "object" } }] })
    };
    Ok(Json(json!({ "jsonrpc": "2.0", "id": id, "result": result })))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_url_is_asked_with_its_header_and_the_module_holds_neither() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/mcp", post(answer))).into_future());

    assert_refused(&import(&["--url", &url]), "401");
    let module = module(import(&["--url", &url, "--header", "Authorization: Bearer open-sesame"]));
    assert!(module.contains("pub async fn look"), "{module}");
    assert!(!module.contains("open-sesame") && !module.contains("127.0.0.1"), "{module}");
}
