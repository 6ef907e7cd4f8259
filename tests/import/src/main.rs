//! An MCP server on stdio that behaves, or misbehaves, as it is told to.
//!
//! `MODE` sets how it starts and lists. It appends each message that it gets to the file `LOG`.
//! The tool `act` does what its argument `script` says, and any other tool echoes its call.

use std::fs::File;
use std::io::{self, Write};
use std::{env, process, thread};

use serde_json::{Value, json};

fn main() -> io::Result<()> {
    let mode = env::var("MODE").unwrap_or_default();
    let open = |path| File::options().create(true).append(true).open(path);
    let mut log = env::var_os("LOG").map(open).transpose()?;
    // One write for each line, so that a server that is killed leaves no half of one.
    let mut record = |line: &str| {
        log.iter_mut().try_for_each(|log| log.write_all(format!("{line}\n").as_bytes()))
    };
    for line in io::stdin().lines() {
        let line = line?;
        record(&line)?;
        let message: Value = serde_json::from_str(&line)?;
        let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id")) else {
            continue;
        };
        if let Some(raw) = message["params"]["arguments"]["script"].as_str().and_then(raw) {
            let raw = raw.replace("ID", &id.to_string());
            // `~` stands for a byte that is no UTF-8.
            let bytes: Vec<_> = raw.bytes().map(|b| if b == b'~' { 0xff } else { b }).collect();
            io::stdout().write_all(&[&bytes[..], b"\n"].concat())?;
        } else if let Some(mut reply) = answer(&mode, method, &message["params"]) {
            (reply["jsonrpc"], reply["id"]) = (json!("2.0"), id.clone());
            println!("{reply}");
        }
        if message["params"]["arguments"]["script"] == "last" {
            return Ok(());
        }
    }
    if mode == "stubborn" {
        loop {
            thread::park();
        }
    }
    record(r#"{"method":"goodbye"}"#)
}

/// A reply that `serde_json` would not write, with `ID` for the request's id.
fn raw(script: &str) -> Option<String> {
    let zeros = |count: &str| Some(format!("[{}0]", "0,".repeat(count.parse().ok()?)));
    let result = match script.split_once(':')? {
        ("line", line) => return Some(line.to_owned()),
        ("values", count) => format!(r#"{{"structuredContent":{}}}"#, zeros(count)?),
        _ => return None,
    };
    Some(format!(r#"{{"result":{result},"jsonrpc":"2.0","id":ID}}"#))
}

fn answer(mode: &str, method: &str, params: &Value) -> Option<Value> {
    let result = match (method, mode) {
        (_, "silent") => return None,
        ("initialize", "exits") => process::exit(3),
        ("initialize", "stateless") => {
            return Some(json!({ "error": { "code": -32601, "message": "no handshake" } }));
        }
        ("initialize", _) => json!({
            "protocolVersion": "2025-06-18",
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "scripted", "version": "1" },
        }),
        ("server/discover", _) => json!({
            "resultType": "complete",
            "supportedVersions": ["2026-07-28"],
            "capabilities": { "tools": {} },
            "ttlMs": 0,
            "cacheScope": "private",
        }),
        ("tools/list", "blank" | "circular" | "strict") => {
            let (name, next) = match (mode, params["cursor"].as_str()) {
                ("strict", Some("")) => {
                    return Some(json!({ "error": { "code": -32602, "message": "bad cursor" } }));
                }
                ("blank", Some("")) => ("second", None),
                ("circular", Some("2")) => ("second", Some("")),
                ("circular", _) => ("first", Some("2")),
                _ => ("first", Some("")),
            };
            json!({ "tools": [{ "name": name, "inputSchema": {} }], "nextCursor": next })
        }
        ("tools/list", _) => page(mode, params["cursor"].as_str().map_or(0, str::len)),
        _ if params["name"] == "act" => return act(params["arguments"]["script"].as_str()?),
        _ => text(json!([params["name"], params["arguments"]])),
    };
    Some(json!({ "result": result }))
}

/// A cursor's length is its page's number.
fn page(mode: &str, number: usize) -> Value {
    let description = "x".repeat(if mode == "huge" { 6 << 20 } else { 1 });
    let name = format!("tool_{number}");
    let tool = json!({ "name": name, "description": description, "inputSchema": {} });
    let has_more = number < 2 || mode == "endless";
    json!({ "tools": [tool], "nextCursor": has_more.then(|| ".".repeat(number + 1)) })
}

fn act(script: &str) -> Option<Value> {
    let result = match script {
        "hang" => return None,
        "die" => process::exit(7),
        "abandon" => {
            // The helper has a group of its own, inherits stdout, and ends with the client's pipe.
            let mut helper = process::Command::new("sh");
            helper.args(["-c", "while echo; do sleep 0.1; done"]);
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut helper, 0);
            helper.stdin(process::Stdio::null()).spawn().ok()?;
            process::exit(7)
        }
        "freeze" => loop {
            thread::park();
        },
        "logs" => {
            (0..20_000)
                .for_each(|n| println!("{}", json!({ "level": "info", "id": n % 4, "msg": "x" })));
            text(json!("after the logs"))
        }
        "pid" | "last" => text(json!(process::id())),
        "environment" => text(env::vars().map(|(name, _)| name).collect()),
        "flood" => text(json!("x".repeat(17 << 20))),
        "junk" => {
            io::stdout().write_all(b"Listening...\n\xff\xfe\n{\"level\":\"info\"}\n").ok()?;
            text(json!("after the junk"))
        }
        "sample" => {
            let params = json!({ "messages": [], "maxTokens": 1 });
            let method = "sampling/createMessage";
            println!(
                "{}",
                json!({ "jsonrpc": "2.0", "id": "s", "method": method, "params": params })
            );
            text(json!("asked"))
        }
        reply => return serde_json::from_str(reply).ok(),
    };
    Some(json!({ "result": result }))
}

fn text(value: Value) -> Value {
    json!({ "content": [{ "type": "text", "text": value.to_string() }] })
}
