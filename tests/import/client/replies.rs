//! Replies that are not quite JSON, on each way that a reply can take.

use crate::fixture::{send, start};
use crate::mock::{connect, serve};

/// What a call gives if `line` is its reply: on stdio, as an HTTP body, and as an event.
async fn on_each_transport(line: &str) -> Vec<Result<String, String>> {
    let ((child, _log), (url, _)) = (start("").await, serve().await);
    let remote = connect(&url).await;
    let mut results = Vec::new();
    for (client, script) in [
        (&child, format!("line:{line}")),
        (&remote, format!("200 {line}")),
        (&remote, format!("events : hello\r\nevent: message\r\ndata: {line}\r\n\r\n")),
    ] {
        results.push(send(client, &script).await);
        send(client, "pid").await.expect("the connection goes on");
    }
    results
}

fn reply(result: &str) -> String {
    format!(r#"{{"result":{result},"jsonrpc":"2.0","id":ID}}"#)
}

#[tokio::test]
async fn what_common_encoders_write_is_read() {
    for (written, read) in [
        (r#""a\ud83d""#, "\"a\u{fffd}\""),
        (r#""\ude00\ud83d\ud83d\ude00\\ud83d""#, "\"\u{fffd}\u{fffd}😀\\\\ud83d\""),
        (r#""caf~""#, "\"caf\u{fffd}\""),
        ("\"a\tb\"", r#""a\tb""#),
        (r#"[NaN,-Infinity,Infinity,-1,"\"NaN"]"#, r#"["NaN","-Infinity","Infinity",-1,"\"NaN"]"#),
    ] {
        let results =
            on_each_transport(&reply(&format!(r#"{{"structuredContent":{written}}}"#))).await;
        assert_eq!(results, vec![Ok(read.to_owned()); 3]);
    }
}

#[tokio::test]
async fn a_reply_that_cannot_be_read_ends_its_call_with_the_cause() {
    let deep = format!(r#"{{"a":{}{}}}"#, "[".repeat(200), "]".repeat(200));
    for (line, cause) in [
        (reply(r#"{"content":[undefined]}"#), "not valid JSON: expected value"),
        (reply(r#"{"a":1e999}"#), "not valid JSON: number out of range"),
        (reply(&deep), "not valid JSON: recursion limit"),
        (reply("5"), "is not an object"),
        (reply(&format!("[{}0]", "0,".repeat(500_000))), "more than 500000 JSON values"),
        (r#"{"jsonrpc":"2.0","id":ID,"result":{"content":["#.to_owned(), "not valid JSON: EOF"),
        (
            r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Why"}}"#.to_owned(),
            "Why",
        ),
    ] {
        for result in on_each_transport(&line).await {
            let error = result.unwrap_err();
            assert!(error.contains(cause), "{cause}: {error}");
        }
    }
}

#[tokio::test]
async fn values_are_read_up_to_the_limit() {
    let (client, _log) = start("").await;
    assert_eq!(send(&client, "values:499000").await.unwrap().len(), 2 * 499_000 + 3);
    let error = send(&client, "values:4000000").await.unwrap_err();
    assert!(error.ends_with("it has more than 500000 JSON values"), "{error}");
}

#[tokio::test]
async fn an_event_can_span_lines_and_follow_others() {
    let (url, _) = serve().await;
    let log = r#"{"jsonrpc":"2.0","method":"notifications/message","params":{"data":NaN}}"#;
    let script = format!(
        "events \u{feff}data: {log}\r\rodd\ndata:{{\"jsonrpc\":\"2.0\",\ndata: \"id\":ID,\"result\":{{\"a\":1}}}}\n\n"
    );
    assert_eq!(send(&connect(&url).await, &script).await.unwrap(), r#"{"a":1}"#);
}
