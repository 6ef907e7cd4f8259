//! Over stdio a client has nothing but the id to wait on, so every request must get its reply.

use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use crate::client::{HANDSHAKE, MODES, Mode, done, refusal};
use crate::fixture::World;

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;

fn nested(levels: usize) -> Vec<u8> {
    ["[".repeat(levels), "]".repeat(levels)].concat().into()
}

#[tokio::test]
async fn arguments_that_cannot_be_read_get_an_error_wherever_the_id_stands() {
    let too_long = format!(r#""{}""#, r#"\"}"#.repeat(400_000));
    let values: [(Vec<u8>, i64); 10] = [
        (br#""\ud83d""#.into(), PARSE_ERROR),
        (br#"{"\udc00":{"id":1}}"#.into(), PARSE_ERROR),
        (nested(130), PARSE_ERROR),
        (nested(100_000), PARSE_ERROR),
        (b"1e999".into(), PARSE_ERROR),
        (b"NaN".into(), PARSE_ERROR),
        (b"\"caf\xe9\"".into(), PARSE_ERROR),
        (b"\"a\tb\"".into(), PARSE_ERROR),
        (br#""\x""#.into(), PARSE_ERROR),
        (too_long.into(), INVALID_REQUEST),
    ];
    for mode in MODES.into_iter().filter(|mode| !mode.http) {
        let world = World::default();
        let server = world.server().assume_no_external_data().max_input_bytes(100);
        let mut client = mode.connect(&world, server).await;
        for (value, code) in &values {
            for (first, last, id) in
                [(r#""id":900,"#, "", json!(900)), ("", r#", "id": "a\"}""#, json!("a\"}"))]
            {
                let start = format!(
                    r#"{{{first}"method":"tools/call","params":{{"name":"note","arguments":{{"text":"#
                );
                let end = format!(r#"}}}},"jsonrpc":"2.0"{last}}}"#);
                client.write(&[start.as_bytes(), value, end.as_bytes(), b"\n"].concat()).await;
                let reply = client.receive().await;
                assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)));
            }
        }
        done(&client.call("whoami", json!({})).await);
        assert_eq!(world.log(), ["ada looked"]);
    }
}

#[tokio::test]
async fn every_depth_around_the_parsers_limit_gets_a_reply() {
    for mode in MODES.into_iter().filter(|mode| !mode.http) {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        for levels in 120..135 {
            let text = (0..levels).fold(Value::Null, |inner, _| json!([inner]));
            let reply = client.call("note", json!({ "text": text })).await;
            assert!(reply["error"]["code"] == PARSE_ERROR || reply["result"]["isError"] == true);
        }
        assert!(world.log().is_empty());
    }
}

/// Each reply's id and error code.
async fn replies_to(input: String) -> Vec<Value> {
    let (world, (output, mut ours)) = (World::default(), tokio::io::duplex(1 << 16));
    let served = world.server().serve(world.agent("ada"), std::io::Cursor::new(input), output);
    served.await.unwrap();
    let mut text = String::new();
    ours.read_to_string(&mut text).await.unwrap();
    let replies = text.lines().map(|line| line.parse::<Value>().unwrap());
    replies.map(|reply| json!([reply["id"], reply["error"]["code"]])).collect()
}

#[tokio::test]
async fn a_broken_request_gets_an_error_with_its_id_if_that_can_be_read() {
    let long = format!(r#"{{"method":"ping","params":"{}","id":1}}"#, "x".repeat(100_000));
    for (line, id, code) in [
        (r#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#, json!(1), INVALID_REQUEST),
        (r#"{"jsonrpc":"2.0","id":1,"method":7}"#, json!(1), INVALID_REQUEST),
        (r#"{"jsonrpc":"2.0","id":1}"#, json!(1), INVALID_REQUEST),
        (&long, json!(1), INVALID_REQUEST),
        (r#"{"jsonrpc":"2.0","id":1,"method":"\ud83d"}"#, json!(1), PARSE_ERROR),
        (r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":["b"#, json!(1), PARSE_ERROR),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, Value::Null, INVALID_REQUEST),
        (r#"[{"jsonrpc":"2.0","id":1,"method":"ping"}]"#, Value::Null, INVALID_REQUEST),
        ("hello", Value::Null, PARSE_ERROR),
    ] {
        assert_eq!(replies_to(format!("{line}\n")).await, [json!([id, code])], "{line:.80}");
    }
}

#[tokio::test]
async fn what_is_no_request_gets_no_reply_and_the_last_line_needs_no_line_break() {
    let lines = [
        "\u{feff}{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\r",
        " \r",
        r#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"message":"\ud83d"}}"#,
        r#"{"jsonrpc":"2.0","error":"\ud83d"}"#,
        r#"{"jsonrpc":"2.0","id":2,"method":"ping"}"#,
    ];
    assert_eq!(replies_to(lines.join("\n")).await, [json!([1, null]), json!([2, null])]);
}

#[tokio::test]
async fn an_answer_that_cannot_be_read_ends_its_call() {
    let world = World::default();
    let mut client =
        Mode { http: false, revision: HANDSHAKE }.connect(&world, world.server()).await;
    let asked = client.ask("refund", json!({ "cents": 40 })).await;
    let result = r#"{"action":"accept","content":{"note":"\ud83d"}}"#;
    let answer = format!(r#"{{"result":{result},"jsonrpc":"2.0","id":{}}}"#, asked.handle);
    client.write((answer + "\n").as_bytes()).await;
    assert_eq!(refusal(&client.reply(asked.call_id).await)["reason"], "approval_unavailable");
    assert!(world.log().is_empty());
}
