use std::fs;

use guarded_tools::{Agent, Decision, Provider, Reason, Session, Status, mcp};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::files::Editor;
use crate::imported::Files;
use crate::{Gateway, unguarded};

/// A test's program cannot be the child, so here the `files` server is on loopback.
async fn gateway(dir: &TempDir, state: &TempDir) -> Session<Gateway> {
    let editor = Editor::open(dir.path(), state.path()).unwrap();
    let service = unguarded().http(move |_| {
        let caller = mcp::Caller::new("gateway", editor.clone());
        async { Ok(caller) }
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let router = axum::Router::new().route_service("/mcp", service);
    tokio::spawn(axum::serve(listener, router).into_future());
    Session::new(Gateway { files: Files::new(mcp::Client::connect(&url).await.unwrap()) })
}

#[tokio::test]
async fn a_read_runs_a_write_waits_and_nothing_deletes() {
    let dir = TempDir::new().unwrap();
    let note = dir.path().join("note.txt");
    fs::write(&note, "old text").unwrap();
    let state = TempDir::new().unwrap();
    let session = gateway(&dir, &state).await;

    let read = session.call("read_file", r#"{"path":"note.txt"}"#).await;
    assert!(read.text().contains("old text"), "{read:?}");
    let again = session.call("read_file", r#"{"path":"note.txt"}"#).await;
    assert_eq!(again.status(), Status::Done);
    let delete = session.call("remove_file", r#"{"path":"note.txt"}"#).await;
    assert_eq!(delete.reason(), Some(Reason::UnknownTool));

    let write = session.call("write_file", r#"{"path":"note.txt","content":"new text"}"#).await;
    assert_eq!(write.status(), Status::Pending);
    session.resolve(write.approval().unwrap().id(), Decision::approve()).await.unwrap();
    let apply = session.call("apply_changes", "{}").await;
    assert_eq!(fs::read_to_string(&note).unwrap(), "old text");
    session.resolve(apply.approval().unwrap().id(), Decision::approve()).await.unwrap();
    assert_eq!(fs::read_to_string(&note).unwrap(), "new text");
}

#[tokio::test]
async fn an_image_comes_through() {
    let dir = TempDir::new().unwrap();
    let png = b"\x89PNG\r\n\x1a\n";
    fs::write(dir.path().join("dot.png"), png).unwrap();
    let state = TempDir::new().unwrap();
    let shown = gateway(&dir, &state).await.call("read_image", r#"{"path":"dot.png"}"#).await;
    assert_eq!((shown.media()[0].mime_type(), shown.media()[0].bytes()), ("image/png", &png[..]));
}

#[test]
fn the_module_is_not_stale() {
    let facts = |tools: &Value| -> Vec<Value> {
        let of = |tool: &Value| json!([tool["name"], tool["description"], tool["inputSchema"]]);
        tools.as_array().unwrap().iter().map(of).collect()
    };
    let listed = Provider::Mcp.definitions(Editor::tools());
    let saved: Value = serde_json::from_str(include_str!("listing.json")).unwrap();
    let advice = "the `files` server has changed; run examples/gateway/regenerate.sh";
    assert_eq!(facts(&saved["tools"]), facts(&listed), "{advice}");
}
