use std::time::Duration;

use guarded_tools::{Reason, Status, mcp};
use serde_json::json;

use crate::fixture::{act, builder, eventually, send, wait, write};
use crate::mock::{connect, serve};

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
async fn a_forgotten_session_is_renewed_however_the_server_says_so() {
    for answer in [
        "404 ",
        r#"400 {"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"No valid session"}}"#,
        r#"400 {"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"No"}}"#,
        r#"200 {"jsonrpc":"2.0","id":ID,"error":{"code":-32001,"message":"Session not found"}}"#,
    ] {
        let (url, state) = serve().await;
        state.lock().unwrap().when_expired = Some(answer);
        let client = connect(&url).await;
        let met = write(&client, "expire").await;
        assert_eq!(met.reason(), Some(Reason::ToolFailed), "{met:?}");
        assert!(!met.text().contains("may have taken effect"), "{met:?}");
        assert_eq!(send(&client, "next").await.unwrap(), "next");

        state.lock().unwrap().is_expired = true;
        wait(60).await;
        assert_eq!(send(&client, "later").await.unwrap(), "later");
        let state = state.lock().unwrap();
        assert_eq!((state.sessions, state.calls.join(" ")), (3, "expire next later".to_owned()));
    }
}

#[tokio::test]
async fn a_ping_that_fails_ends_neither_the_session_nor_its_calls() {
    let unknown = r#"{"jsonrpc":"2.0","id":ID,"error":{"code":-32601,"message":"Unknown"}}"#;
    for answer in
        ["429 ".to_owned(), "502 ".to_owned(), format!("200 {unknown}"), format!("404 {unknown}")]
    {
        let (url, state) = serve().await;
        state.lock().unwrap().to_ping = Some(answer);
        let client = connect(&url).await;
        let (slow, ()) = tokio::join!(send(&client, "slow"), async {
            eventually("it is sent", || state.lock().unwrap().calls.len() == 1).await;
            wait(10).await;
            send(&client, "release").await.unwrap();
        });
        let state = state.lock().unwrap();
        assert_eq!((slow.as_deref(), state.sessions, state.pings), (Ok("slow"), 1, 1));
    }
}

#[tokio::test]
async fn a_new_session_leaves_the_old_ones_calls_running() {
    let (url, state) = serve().await;
    let client = connect(&url).await;
    let (slow, ()) = tokio::join!(send(&client, "slow"), async {
        eventually("it is sent", || state.lock().unwrap().calls.len() == 1).await;
        send(&client, "expire").await.unwrap_err();
        send(&client, "release").await.unwrap();
    });
    assert_eq!((slow.as_deref(), state.lock().unwrap().sessions), (Ok("slow"), 2));
}

#[tokio::test]
async fn slow_calls_hold_up_no_other() {
    let (url, state) = serve().await;
    let client = connect(&url).await;
    let mut calls = tokio::task::JoinSet::new();
    for client in vec![client.clone(); 40] {
        calls.spawn(async move { send(&client, "slow").await });
    }
    eventually("all are sent", || state.lock().unwrap().calls.len() == 40).await;
    send(&client, "release").await.unwrap();
    assert_eq!(calls.join_all().await, vec![Ok("slow".to_owned()); 40]);
}

#[tokio::test]
async fn closing_waits_for_no_frozen_server() {
    let (url, state) = serve().await;
    let client = connect(&url).await;
    let (running, pinging, ()) = tokio::join!(
        send(&client, "slow"),
        async {
            eventually("it is sent", || state.lock().unwrap().calls.len() == 1).await;
            state.lock().unwrap().is_frozen = true;
            wait(10).await;
            send(&client, "next").await
        },
        async {
            eventually("it is pinged", || state.lock().unwrap().unanswered == 1).await;
            tokio::time::timeout(Duration::from_secs(20), client.close()).await.unwrap();
        }
    );
    assert_eq!(running.unwrap_err(), "the MCP client was closed");
    assert_eq!(pinging.unwrap_err(), "Nothing was sent: the MCP client was closed");
}

#[tokio::test]
async fn the_model_is_told_whether_a_call_can_have_run() {
    let (url, _) = serve().await;
    let client = connect(&url).await;
    let error = r#"{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"swordfish"}}"#;
    for (script, expected) in [
        (format!("401 {error}"), "Nothing ran: the MCP server refused the request: HTTP 401"),
        ("403 ".to_owned(), "Nothing ran: the MCP server refused the request: HTTP 403"),
        ("429 ".to_owned(), "HTTP 429 Too Many Requests; try again in 7 seconds"),
        ("413 <p>".to_owned(), "Nothing ran"),
        ("408 ".to_owned(), "may have taken effect"),
        (format!("500 {error}"), "may have taken effect"),
        ("503 ".to_owned(), "may have taken effect"),
        ("cut".to_owned(), "may have taken effect"),
        ("junk".to_owned(), "may have taken effect"),
    ] {
        let outcome = write(&client, &script).await;
        assert_eq!(outcome.reason(), Some(Reason::ToolFailed), "{script}");
        let text = outcome.text();
        assert!(text.contains(expected) && !text.contains("swordfish"), "{script}: {outcome:?}");
    }
}

#[tokio::test]
async fn nothing_is_sent_to_a_server_that_is_gone() {
    let (url, state) = serve().await;
    let client = connect(&url).await;
    let server = state.lock().unwrap().server.take().unwrap();
    server.abort();
    assert!(server.await.unwrap_err().is_cancelled());
    let outcome = write(&client, "hello").await;
    assert!(
        outcome.text().contains("Nothing was sent: the MCP server cannot be reached"),
        "{outcome:?}"
    );
}

#[tokio::test]
async fn a_stream_is_resumed_and_its_call_is_not_sent_again() {
    let (url, state) = serve().await;
    assert_eq!(send(&connect(&url).await, "resume").await.unwrap(), "resumed");
    assert_eq!(state.lock().unwrap().calls, ["resume"]);
}

#[tokio::test]
async fn marked_arguments_are_also_sent_as_headers() {
    let (url, state) = serve().await;
    state.lock().unwrap().is_stateless = true;
    let client = connect(&url).await;
    for (region, header) in [("eu", "eu"), ("Zürich", "=?base64?WsO8cmljaA==?=")] {
        let call = client.call("act").arg("script", "headers".to_owned());
        let sent = call.arg("region", region.to_owned()).arg("shard", 3).send().await.unwrap();
        let expected = json!(["tools/call", "act", header, "3"]);
        assert_eq!(sent.text(), expected.to_string());
    }
    assert_eq!(state.lock().unwrap().pages, 2);

    let mismatch = r#"400 {"jsonrpc":"2.0","id":ID,"error":{"code":-32020,"message":"Mismatch"}}"#;
    assert_eq!(send(&client, mismatch).await.unwrap_err(), "Mismatch");
    send(&client, "next").await.unwrap();
    assert_eq!(state.lock().unwrap().pages, 4);
}

#[tokio::test]
async fn an_error_says_why_and_repeats_no_token() {
    let (url, _) = serve().await;
    let plain = url.replace("http:", "https:") + "?key=swordfish";
    for (url, header, expected) in [
        ("localhost/swordfish", ("A", "b"), "URL is not valid"),
        (&url, ("Bearer swordfish", "b"), "name is not valid"),
        (&url, ("A", "swordfish\nB: c"), "value of the header `a`"),
        (&url, ("Mcp-Session-Id", "swordfish"), "the protocol's own"),
        (&plain, ("A", "b"), "did not complete the handshake"),
    ] {
        let error = mcp::Client::connect_with_headers(url, [header]).await.unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("swordfish"), "{error}");
    }
}
