//! The `gateway` example as a program, with a client that can put a question to its user.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

#[test]
fn it_serves_its_child_without_remove_file_and_asks_before_a_write() {
    let dir = tempfile::tempdir().unwrap();
    let note = dir.path().join("note.txt");
    fs::write(&note, "old text").unwrap();
    let mut command = Command::new(std::env::var_os("GATEWAY").unwrap());
    command.arg(dir.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut gateway = command.spawn().unwrap();
    let mut input = gateway.stdin.take().unwrap();
    let mut output = BufReader::new(gateway.stdout.take().unwrap()).lines();
    let mut send = move |mut message: Value| {
        message["jsonrpc"] = json!("2.0");
        writeln!(input, "{message}").unwrap();
        let is_answered = message.get("id").is_some();
        let line = is_answered.then(|| output.next().unwrap().unwrap());
        line.map_or(Value::Null, |line| serde_json::from_str(&line).unwrap())
    };
    let call = |id: u32, name: &str, arguments: Value| json!({ "id": id, "method": "tools/call", "params": { "name": name, "arguments": arguments } });

    let params = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": { "elicitation": {} },
        "clientInfo": { "name": "test", "version": "1" },
    });
    send(json!({ "id": 1, "method": "initialize", "params": params }));
    send(json!({ "method": "notifications/initialized" }));
    let listed = send(json!({ "id": 2, "method": "tools/list" })).to_string();
    assert!(listed.contains("write_file") && !listed.contains("remove_file"), "{listed}");

    let read = send(call(3, "read_file", json!({ "path": "note.txt" })));
    assert!(read.to_string().contains("old text"), "{read}");
    let delete = send(call(4, "remove_file", json!({ "path": "note.txt" })));
    assert_eq!(delete["error"]["code"], -32602);

    let write = call(5, "write_file", json!({ "path": "note.txt", "content": "new text" }));
    for (request, action, expected) in [
        (write, "accept", "old text"),
        (call(6, "apply_changes", json!({})), "decline", "old text"),
        (call(7, "apply_changes", json!({})), "accept", "new text"),
    ] {
        let question = send(request);
        assert_eq!(question["method"], "elicitation/create");
        send(
            json!({ "id": question["id"], "result": { "action": action, "content": { "approve": true } } }),
        );
        assert_eq!(fs::read_to_string(&note).unwrap(), expected);
    }
    drop(send);
    assert!(gateway.wait().unwrap().success());
}
