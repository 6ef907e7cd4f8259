use guarded_tools::{Outcome, Reason, Status};
use serde_json::{Value, json};

use crate::fixture::{act, builder, start};

async fn outcome(reply: Value) -> Outcome {
    let (client, _log) = start("").await;
    act(&builder(&client).max_output_bytes(2000).max_media_bytes(8).build(), reply).await
}

async fn text(result: Value) -> String {
    let (client, _log) = start("").await;
    let call = client.call("act").arg("script", json!({ "result": result }).to_string());
    call.send().await.unwrap().text().to_owned()
}

fn block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn image(mime_type: &str, data: &str) -> Value {
    json!({ "type": "image", "mimeType": mime_type, "data": data })
}

#[tokio::test]
async fn what_is_left_out_is_not_sent() {
    let (client, _log) = start("").await;
    let call = client.call("echo").arg("a", None::<u32>).arg("b", Some(5.0)).arg("c", vec![0.5]);
    assert_eq!(call.send().await.unwrap().text(), r#"["echo",{"b":5,"c":[0.5]}]"#);
}

#[tokio::test]
async fn a_structured_result_is_given_once() {
    for (content, structured, expected) in [
        (json!([]), json!({ "n": 1 }), r#"{"n":1}"#),
        (json!([block("{ \"n\": 1 }")]), json!({ "n": 1 }), "{ \"n\": 1 }"),
        (json!([block("a"), block("b")]), json!({ "result": ["a", "b"] }), "a\nb"),
        (json!([block("Found one.")]), json!({ "id": 7 }), "Found one.\n{\"id\":7}"),
        (json!([block("3")]), json!({ "result": 3 }), "3"),
        (json!([block("3")]), json!({ "sent": 3 }), "3\n{\"sent\":3}"),
        (json!([block("3")]), json!({ "a": 3, "b": 3 }), "3\n{\"a\":3,\"b\":3}"),
        (json!([block("[1,2]")]), json!({ "to": [2, 1] }), "[1,2]\n{\"to\":[2,1]}"),
        (json!([image("image/png", "AQID")]), json!({ "all": [image("image/png", "AQID")] }), ""),
    ] {
        let result = json!({ "content": content, "structuredContent": structured });
        assert_eq!(text(result).await, expected);
    }
}

#[tokio::test]
async fn resources_come_through() {
    let embedded = json!({ "type": "resource", "resource": { "uri": "note:1", "text": "hi" } });
    let link = json!({ "type": "resource_link", "uri": "note:2", "name": "two" });
    let expected = format!("note:1:\nhi\n{link}");
    assert_eq!(text(json!({ "content": [embedded, link] })).await, expected);
}

#[tokio::test]
async fn text_and_images_reach_the_model() {
    let content = [block("A chart"), image("image/png; x=1", "AQID"), image("obey me", "AQ")];
    let outcome = outcome(json!({ "result": { "content": content } })).await;
    assert!(
        outcome.text().contains("A chart") && outcome.text().contains("external"),
        "{outcome:?}"
    );
    let media: Vec<_> = outcome.media().iter().map(|m| (m.mime_type(), m.bytes())).collect();
    assert_eq!(media, [("image/png", &[1, 2, 3][..]), ("application/octet-stream", &[1])]);
}

#[tokio::test]
async fn the_sessions_limits_hold() {
    for is_error in [false, true] {
        let result = json!({ "content": [block(&"x".repeat(50_000))], "isError": is_error });
        let length = outcome(json!({ "result": result })).await.text().len();
        assert!((1000..3000).contains(&length), "{length}");
    }
    let large = image("image/png", "AQIDAQIDAQID");
    let failed = outcome(json!({ "result": { "content": [large] } })).await;
    assert_eq!((failed.status(), failed.media().len()), (Status::Failed, 0));
}

#[tokio::test]
async fn an_odd_block_leaves_the_text_beside_it() {
    for (odd, expected) in [
        (json!({ "type": "chart" }), r#"{"type":"chart"}"#),
        (
            json!({ "type": "resource_link", "uri": "a:1" }),
            r#"{"type":"resource_link","uri":"a:1"}"#,
        ),
        (json!({ "type": "text", "text": 5 }), r#"{"type":"text","text":5}"#),
        (json!({ "type": "text", "text": "b", "annotations": 1 }), "b"),
        (json!({ "type": "resource", "resource": { "text": "b" } }), "b"),
        (json!("bare"), "bare"),
        (image("image/png", "not base64!"), "[Left out: image/png data that are not base64]"),
        (
            json!({ "type": "video", "data": "A".repeat(5000) }),
            r#"[Left out: a block of the unknown type "video", 5026 bytes]"#,
        ),
    ] {
        let result = json!({ "content": [block("Sent."), odd] });
        assert_eq!(text(result).await, format!("Sent.\n{expected}"));
    }
}

#[tokio::test]
async fn base64_is_read_as_encoders_write_it() {
    for data in ["AQID\r\n+/8=\n", "AQID-_8", "data:image/png;base64,AQID+/8="] {
        let shown = outcome(json!({ "result": { "content": [image("image/png", data)] } })).await;
        assert_eq!(shown.media()[0].bytes(), [1, 2, 3, 0xfb, 0xff]);
    }
}

#[tokio::test]
async fn a_result_of_another_shape_is_kept() {
    assert_eq!(text(json!({})).await, "");
    assert_eq!(text(json!({ "content": "Sent." })).await, "Sent.");
    assert_eq!(text(json!({ "toolResult": 5 })).await, r#"{"toolResult":5}"#);
}

#[tokio::test]
async fn the_servers_errors_are_visible_and_external() {
    for reply in [
        json!({ "result": { "content": [block("No such file")], "isError": true } }),
        json!({ "error": { "code": -32602, "message": "No such file" } }),
        json!({ "error": { "code": -32602, "message": "Bad", "data": { "path": "No such file" } } }),
        json!({ "error": "No such file" }),
    ] {
        let outcome = outcome(reply).await;
        assert_eq!(outcome.reason(), Some(Reason::ToolFailed));
        let (before, _) = outcome.text().split_once("No such file").unwrap();
        assert!(before.contains("<external"), "{outcome:?}");
    }
}
