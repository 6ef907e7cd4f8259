//! A server that runs as a child of this process.

use std::ffi::OsString;
use std::process::{ExitStatus, Stdio};

use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::process::{Child, Command};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::connection::{self, Connection, GRACE, MAX_MESSAGE_BYTES, Opening, Peer};
use super::connection::{Unopened, unavailable};
use crate::Error;

/// The variables that a child inherits. Programs on Windows do not start without `SYSTEMROOT`.
const INHERITED: &[&str] =
    if cfg!(windows) { &["PATH", "HOME", "SYSTEMROOT"] } else { &["PATH", "HOME"] };

pub(super) struct Local {
    peer: Peer,
    connection: Mutex<Connection>,
    process: Mutex<Process>,
}

impl Local {
    pub async fn start(mut command: Command) -> Result<Self, Error> {
        confine(&mut command);
        match Self::open(&mut command, Opening::Handshake).await? {
            Err(first @ Unopened::Rejected(_)) => {
                Self::open(&mut command, Opening::Stateless).await?.map_err(|_| first.into())
            }
            opened => Ok(opened?),
        }
    }

    async fn open(
        command: &mut Command,
        opening: Opening,
    ) -> Result<Result<Self, Unopened>, Error> {
        let mut child = command.spawn().map_err(|error| {
            let program = command.as_std().get_program().display();
            unavailable(format_args!("cannot start the MCP server `{program}`: {error}"))
        })?;
        let pipes = child.stdout.take().zip(child.stdin.take());
        let (stdout, stdin) = pipes.expect("`confine` asks for both pipes");
        let mut process = Process(child);
        let transport =
            AsyncRwTransport::new(stdout, stdin).with_max_line_length(MAX_MESSAGE_BYTES);
        Ok(match connection::open(transport, opening).await {
            Ok(connection) => Ok(Self {
                peer: connection.peer().clone(),
                connection: Mutex::new(connection),
                process: Mutex::new(process),
            }),
            Err(Unopened::Broken(_)) => Err(Unopened::Broken(ended(process.end().await, "it"))),
            Err(unopened) => Err(unopened),
        })
    }

    /// A child that has ended is not started again, since it would have lost its state unnoticed.
    pub async fn peer(&self) -> Result<Peer, Error> {
        match self.peer.is_transport_closed() {
            true => Err(self.ended().await),
            false => Ok(self.peer.clone()),
        }
    }

    /// The error for a child whose pipes have closed. Whatever is left of it is killed.
    pub async fn ended(&self) -> Error {
        unavailable(ended(self.process.lock().await.end().await, "the MCP server"))
    }

    pub async fn close(&self) {
        // Closing the connection closes the child's stdin, which asks it to exit.
        let _ = self.connection.lock().await.close_with_timeout(GRACE).await;
        self.process.lock().await.close().await;
    }
}

/// Gives the child its pipes and its own process group, and keeps the host's secrets from it.
fn confine(command: &mut Command) {
    let named: Vec<(OsString, Option<OsString>)> = command
        .as_std()
        .get_envs()
        .map(|(name, value)| (name.into(), value.map(Into::into)))
        .collect();
    command.env_clear();
    command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    for (name, value) in named {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    #[cfg(unix)]
    command.process_group(0);
}

fn ended(status: Option<ExitStatus>, subject: &str) -> String {
    let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
    format!("{subject} has ended{status}")
}

/// A child that is killed when this is dropped.
struct Process(Child);

impl Process {
    async fn end(&mut self) -> Option<ExitStatus> {
        self.kill(self.0.id());
        self.0.wait().await.ok()
    }

    async fn close(&mut self) {
        let id = self.0.id();
        let _ = timeout(GRACE, self.0.wait()).await;
        self.kill(id);
        let _ = self.0.wait().await;
    }

    /// Launchers such as `npx` and `sh` run the server as a child of their own, so the whole group
    /// is killed. A child that has been waited for has no `id`, which another process may have now.
    fn kill(&mut self, id: Option<u32>) {
        let Some(_id) = id else { return };
        #[cfg(unix)]
        if let Some(group) = _id.try_into().ok().and_then(rustix::process::Pid::from_raw) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        let _ = self.0.start_kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill(self.0.id());
    }
}
