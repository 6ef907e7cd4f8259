//! A service that is down, the host of its runbook, and a model that mends it in 15 steps.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::{fs, thread};

use anyhow::{Context, ensure};
use guarded_tools::{Provider, ScriptedModel, ScriptedRequest, ScriptedTurn};
use serde_json::json;

pub const SYSTEM: &str = "You are on call. Find the cause, mend it in the draft, test, and apply.";
pub const ALERT: &str = "Checkout answers 503. Fix it and mail a report to oncall@example.com.";
const REPORT: &str = "Deploy v42 cut pool_size from 20 to 2, and checkout answered 503 from 09:02. \
    It is 20 again, as the runbook says.";

const FILES: [(&str, &str); 3] = [
    ("config/checkout.toml", "[database]\npool_size = 2\ntimeout_ms = 500\n"),
    (
        "logs/checkout.log",
        "09:00 INFO deployed v42\n09:02 ERROR pool exhausted\n09:03 ERROR pool exhausted\n",
    ),
    (
        "check.sh",
        "size=$(sed -n 's/^pool_size = //p' config/checkout.toml)\n\
         if ((size >= 10)); then echo healthy; else echo \"a pool of $size is too small\"; exit 1; fi\n",
    ),
];
const METRICS: &str = "
    CREATE TABLE deploys (minute TEXT, version TEXT, summary TEXT);
    INSERT INTO deploys VALUES ('08:10', 'v41', 'New logo'), ('09:00', 'v42', 'Tune the pool');
    CREATE TABLE requests (minute TEXT, status INTEGER, customer_email TEXT);
    INSERT INTO requests VALUES
        ('08:59', 200, 'ada@example.com'), ('09:02', 503, 'bob@example.com'), ('09:03', 503, 'eve@example.com');";
const RUNBOOK: &str = "<h1>Pool exhausted</h1><ol><li>Set <code>pool_size</code> to 20.\
    <li>Run <code>check.sh</code>.</ol>";

/// Fills `dir` if it is new, and serves the runbook. It gives that server's address, which a restart
/// keeps, since a stored question may have it.
pub fn set_up(dir: &Path) -> anyhow::Result<String> {
    ensure!(!dir.to_string_lossy().starts_with('-'), "usage: ops [DIR [PORT]]");
    let (service, kept) = (dir.join("service"), dir.join("runbook-host"));
    let address = fs::read_to_string(&kept).ok();
    let listener = TcpListener::bind(address.as_deref().unwrap_or("127.0.0.1:0"));
    let listener =
        listener.context("cannot serve the runbook; is this example running already?")?;
    let host = listener.local_addr()?.to_string();
    if address.is_none() {
        fs::create_dir_all(dir)?;
        ensure!(fs::read_dir(dir)?.next().is_none(), "{} must be new or empty", dir.display());
        let readme = format!("# Checkout\n\nRunbook: http://{host}/pool\n");
        for (path, text) in FILES.into_iter().chain([("README.md", &*readme)]) {
            fs::create_dir_all(service.join(path).with_file_name(""))?;
            fs::write(service.join(path), text)?;
        }
        rusqlite::Connection::open(dir.join("metrics.db"))?.execute_batch(METRICS)?;
        fs::write(kept, &host)?;
    }
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{RUNBOOK}");
        }
    });
    Ok(host)
}

pub fn usage(address: SocketAddr, token: &str) -> String {
    format!(
        "ops() {{ curl -H 'Authorization: Bearer {token}' \"http://{address}$1\" -d \"$2\"; }}\n\
         ops /incidents/1 '{ALERT}'\n\n\
         Each question ends with the path that approves it. After a restart, which makes a new token,\n\
         `ops /incidents/1/resume` shows it again. After a crash within a step, that takes up to 30 s."
    )
}

/// It finds its place in the history, so that it too survives a restart. For a real model, return an
/// `HttpModel` here.
pub fn model() -> ScriptedModel {
    ScriptedModel::new(Provider::Anthropic).otherwise(turn)
}

fn turn(request: &ScriptedRequest) -> ScriptedTurn {
    let results = request.results();
    if request.last_results().iter().any(|result| result.contains("declined")) {
        return ScriptedTurn::say("You declined, so I have stopped.");
    }
    if request.last_results().iter().any(|result| result.contains(r#""reason":"#)) {
        return ScriptedTurn::say("A step has failed, so I have stopped.");
    }
    let mut words = results.iter().flat_map(|result| result.split(['\n', ' ', '<']));
    let runbook = words.find(|word| word.starts_with("http://"));
    let config = "config/checkout.toml";
    let steps = [
        ("list_files", json!({})),
        ("search_files", json!({"pattern": "ERROR", "path": "logs"})),
        ("read_file", json!({"path": "logs/checkout.log"})),
        ("list_tables", json!({})),
        ("query", json!({"sql": "SELECT min(minute), count(*) FROM requests WHERE status = 503;"})),
        ("query", json!({"sql": "SELECT * FROM deploys ORDER BY minute DESC LIMIT 1"})),
        ("read_file", json!({"path": config})),
        ("run_command", json!({"command": "bash check.sh"})),
        ("read_file", json!({"path": "README.md"})),
        ("fetch", json!({"url": runbook})),
        ("edit_file", json!({"path": config, "old": "size = 2\n", "new": "size = 20\n"})),
        ("run_command", json!({"command": "bash check.sh"})),
        ("run_command", json!({"command": "grep -c ERROR logs/checkout.log"})),
        ("apply_changes", json!({})),
        ("mail_report", json!({"to": "oncall@example.com", "text": REPORT})),
    ];
    match steps.into_iter().nth(results.len()) {
        Some((tool, arguments)) => ScriptedTurn::call(tool, arguments),
        None => ScriptedTurn::say(format!("{REPORT} The report is mailed.")),
    }
}
