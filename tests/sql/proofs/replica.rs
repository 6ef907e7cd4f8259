//! Starts and drives `replica` processes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::database::Database;

/// A database, and the file in which all its replicas leave their effects.
pub struct Cluster<D> {
    pub database: D,
    effects: NamedTempFile,
    patience: Duration,
}

impl<D: Database> Cluster<D> {
    pub fn new(database: D) -> Self {
        Self { database, effects: NamedTempFile::new().unwrap(), patience: Duration::from_secs(30) }
    }

    pub fn impatient(database: D) -> Self {
        Self { patience: D::PATIENCE, ..Self::new(database) }
    }

    /// A replica that has connected, and waits for `go` to create its store.
    pub fn connect(&self, release: &str) -> Replica {
        let mut child = Command::new(env!("CARGO_BIN_EXE_replica"))
            .arg(self.database.url())
            .arg(self.effects.path())
            .args([release, &self.patience.as_millis().to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut replica = Replica { child, answers };
        replica.reaches("connected");
        replica
    }

    pub fn deploy(&self, release: &str) -> Replica {
        let mut replica = self.connect(release);
        replica.go();
        replica.reaches("ready");
        replica
    }

    pub fn start(&self) -> Replica {
        self.deploy("current")
    }

    /// The idempotency key of each effect that `tool` has had, in order.
    pub fn effects(&self, tool: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.effects.path()).unwrap();
        let effects = text.lines().map(|line| line.split_once(' ').unwrap());
        effects.filter(|(what, _)| *what == tool).map(|(_, key)| key.to_owned()).collect()
    }
}

pub struct Replica {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

/// A request that waits for a human.
#[derive(Clone, Debug, PartialEq)]
pub struct Waiting {
    pub session: String,
    pub id: String,
    pub key: String,
}

impl Waiting {
    fn new(session: &str, request: &Value) -> Self {
        let text = |name: &str| request[name].as_str().unwrap().to_owned();
        Self { session: session.to_owned(), id: text("id"), key: text("key") }
    }
}

impl Replica {
    pub fn send(&mut self, request: Value) {
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(format!("{request}\n").as_bytes()).unwrap();
    }

    pub fn answer(&mut self) -> Value {
        serde_json::from_str(&self.answers.next().expect("the replica has died").unwrap()).unwrap()
    }

    pub fn reaches(&mut self, point: &str) {
        assert_eq!(self.answer(), json!({ "at": point }));
    }

    pub fn go(&mut self) {
        self.send(json!("go"));
    }

    pub fn request(&mut self, request: Value) -> Value {
        self.send(request);
        self.answer()
    }

    pub fn create(&mut self, session: &str) {
        assert_eq!(self.request(json!({ "do": "create", "session": session })), "created");
    }

    pub fn call(&mut self, session: &str, tools: &[&str]) -> Value {
        self.request(json!({ "do": "call", "session": session, "tools": tools }))
    }

    /// Makes a turn whose first call needs approval.
    pub fn ask(&mut self, session: &str, tools: &[&str]) -> Waiting {
        let turn = self.call(session, tools);
        assert_eq!(turn[0]["end"], "approval_required", "{turn}");
        Waiting::new(session, &turn[0]["request"])
    }

    pub fn pending(&mut self, session: &str) -> Vec<Waiting> {
        let pending = self.request(json!({ "do": "pending", "session": session }));
        pending.as_array().unwrap().iter().map(|request| Waiting::new(session, request)).collect()
    }

    pub fn approve(&mut self, Waiting { session, id, .. }: &Waiting) -> Value {
        self.request(json!({ "do": "approve", "session": session, "id": id }))
    }

    pub fn approve_until(&mut self, Waiting { session, id, .. }: &Waiting, point: &str) {
        self.send(json!({ "do": "approve", "session": session, "id": id, "pause_at": point }));
        self.reaches(point);
    }

    /// `SIGKILL`: no destructor of the replica runs.
    pub fn kill(mut self) {
        self.child.kill().unwrap();
        assert!(!self.child.wait().unwrap().success());
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// How each call of a turn ended: `done`, or its reason.
pub fn ends(turn: &Value) -> Vec<&str> {
    let outcomes = turn.as_array().unwrap_or_else(|| panic!("not a turn: {turn}"));
    outcomes.iter().map(|outcome| outcome["end"].as_str().unwrap()).collect()
}
