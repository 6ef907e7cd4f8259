use std::process::Command;
use std::time::Duration;

use guarded_tools::{
    Decision, Outcome, Session, SessionBuilder, ToolError, agent, mcp, tool, toolset,
};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

pub const SERVER: &str = env!("CARGO_BIN_EXE_scripted-server");

pub struct Scripted(mcp::Client);

#[toolset]
impl Scripted {
    #[tool(permissions = "read:script", irreversible = false, external_data = true)]
    async fn act(&self, script: String) -> Result<mcp::Output, ToolError> {
        self.0.call("act").arg("script", script).send().await
    }

    #[tool(permissions = "write:script", irreversible = false, external_data = true)]
    async fn write(&self, script: String) -> Result<mcp::Output, ToolError> {
        self.act(script).await
    }
}

#[agent(permissions = "read:script, write:script", external_data = true, tools(server.act, server.write))]
pub struct Actor {
    server: Scripted,
}

pub fn builder(client: &mcp::Client) -> SessionBuilder<Actor> {
    Session::builder(Actor { server: Scripted(client.clone()) })
        .no_hand_off()
        .no_step_limit()
        .approver(async |_| Decision::approve())
}

pub async fn act(session: &Session<Actor>, script: impl ToString) -> Outcome {
    session.call("act", &json!({ "script": script.to_string() }).to_string()).await
}

/// As [`act`], through a sink in a session of its own.
pub async fn write(client: &mcp::Client, script: &str) -> Outcome {
    builder(client).build().call("write", &json!({ "script": script }).to_string()).await
}

/// The text of a call's result or error, with no session between.
pub async fn send(client: &mcp::Client, script: &str) -> Result<String, String> {
    let sent = client.call("act").arg("script", script.to_owned()).send().await;
    sent.map(|output| output.text().to_owned()).map_err(|error| error.to_string())
}

/// Moves the runtime's clock on.
pub async fn wait(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

/// The file in which a scripted server records what it gets.
pub struct Log(NamedTempFile);

impl Log {
    pub fn messages(&self, method: &str) -> Vec<Value> {
        self.all().into_iter().filter(|message| message["method"] == method).collect()
    }

    pub fn all(&self) -> Vec<Value> {
        let text = std::fs::read_to_string(self.0.path()).unwrap();
        text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}

pub fn command(mode: &str) -> (Command, Log) {
    let log = Log(NamedTempFile::new().unwrap());
    let mut command = Command::new(SERVER);
    command.env("MODE", mode).env("LOG", log.0.path());
    (command, log)
}

pub async fn start(mode: &str) -> (mcp::Client, Log) {
    let (command, log) = command(mode);
    (mcp::Client::spawn(command).await.unwrap(), log)
}

pub async fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..2000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("it never happened that {what}");
}
