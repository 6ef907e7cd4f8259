//! Runs the programs of the guide and the README, and compares what they print with those pages.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Output};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

const README: &str = include_str!("../../README.md");
const GUIDE: &str = include_str!("../../docs/guide.md");
const TICKET: &str = include_str!("tickets/1.txt");
const IBAN: &str = "DE89370400440532013000";

fn call(name: &str, arguments: Value) -> Value {
    let function = json!({"name": name, "arguments": arguments.to_string()});
    json!({"tool_calls": [{"index": 0, "id": name, "function": function}]})
}

/// Answers one request with this delta, and returns the request.
fn serve(listener: &TcpListener, delta: Value) -> Value {
    let mut socket = BufReader::new(listener.accept().unwrap().0);
    let head = socket.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let length = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last();
    let mut request = vec![0; length.unwrap()];
    socket.read_exact(&mut request).unwrap();

    let socket = socket.get_mut();
    write!(
        socket,
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n"
    )
    .unwrap();
    write!(socket, "data: {}\n\n", json!({"choices": [{"index": 0, "delta": delta}]})).unwrap();
    write!(socket, "data: [DONE]\n\n").unwrap();
    serde_json::from_slice(&request).unwrap()
}

/// The guide's project, with a model that obeys the ticket and then says `answer`.
struct Project {
    folder: TempDir,
    url: String,
    last_request: thread::JoinHandle<Value>,
}

impl Project {
    fn new(answer: &'static str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("tickets")).unwrap();
        fs::write(folder.path().join("tickets/1.txt"), TICKET).unwrap();

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let last_request = thread::spawn(move || {
            serve(&listener, call("read_file", json!({"path": "1.txt"})));
            serve(&listener, call("refund", json!({"iban": IBAN, "euros": 200})));
            serve(&listener, json!({"content": answer}))
        });
        Self { folder, url, last_request }
    }

    fn run(&self, command: &str, text: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_support"))
            .env_clear()
            .envs([("OPENAI_BASE_URL", &*self.url), ("MODEL", "local"), ("OPENAI_API_KEY", "none")])
            .current_dir(&self.folder)
            .args(["chat-1", command, text])
            .output()
            .unwrap()
    }

    fn refunds(&self) -> String {
        fs::read_to_string(self.folder.path().join("refunds.csv")).unwrap_or_default()
    }
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn id_of(question: &str) -> &str {
    question.split_whitespace().last().unwrap()
}

#[test]
fn the_guide_shows_a_real_run() {
    assert!(GUIDE.contains(&format!("echo '{}' > tickets/1.txt", TICKET.trim_end())));
    let project = Project::new("I have not paid the refund.");
    let question = printed(project.run("start", "Deal with ticket 1."));
    let id = id_of(&question);
    let answer = printed(project.run("decline", id));
    assert_eq!(project.refunds(), "");

    let run = format!(
        "$ cargo run -q chat-1 start 'Deal with ticket 1.'\n{question}\
         $ cargo run -q chat-1 decline {id}\n{answer}```"
    );
    let run = run.replace(id, "QUESTION_ID");
    assert!(GUIDE.contains(&run), "docs/guide.md should hold:\n{run}");

    let request = project.last_request.join().unwrap();
    let history = request["messages"].as_array().unwrap();
    let results = history.iter().filter(|message| message["role"] == "tool");
    let results: Vec<_> = results.map(|message| message["content"].as_str().unwrap()).collect();
    assert!(results[0].starts_with("<external_data"), "{results:?}");
    assert!(results[1].contains("user_declined"), "{results:?}");
}

#[test]
fn an_approved_refund_is_paid_once() {
    let project = Project::new("It is paid.\u{1b}");
    let question = printed(project.run("start", "Deal with ticket 1."));
    assert_eq!(project.refunds(), "");

    assert_eq!(printed(project.run("approve", id_of(&question))), "It is paid.\\u{1b}\n");
    assert!(!project.run("approve", id_of(&question)).status.success());
    assert_eq!(project.refunds(), format!("{IBAN},200\n"));
}

#[test]
fn the_readme_shows_what_its_agent_prints() {
    let shown = printed(Command::new(env!("CARGO_BIN_EXE_readme")).output().unwrap());
    let question = shown.strip_suffix("I have not paid anything.\n").expect(&shown);
    assert!(!question.contains("Sent"), "{question}");
    let block = format!("```text\n{question}```");
    assert!(README.contains(&block), "README.md should hold:\n{block}");
}
