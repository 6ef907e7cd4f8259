//! Starts a child, and keeps one that always fails from being started in a tight loop.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use tokio::time::{Instant, sleep};

use super::pipes::Pipes;
use super::process::Process;
use crate::Error;
use crate::mcp::client::failure::unavailable;

/// The variables that a child inherits. Programs on Windows do not start without `SYSTEMROOT`.
const INHERITED: &[&str] =
    if cfg!(windows) { &["PATH", "HOME", "SYSTEMROOT"] } else { &["PATH", "HOME"] };

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A call waits out a pause up to this long, and is refused during a longer one.
const SHORT_PAUSE: Duration = Duration::from_secs(1);

pub struct Launcher {
    command: Command,
    /// The time between the last restart and the next.
    pause: Duration,
    restarted: Instant,
}

impl Launcher {
    pub fn new(mut command: Command) -> Self {
        confine(&mut command);
        Self { command, pause: Duration::ZERO, restarted: Instant::now() }
    }

    pub fn start(&mut self) -> Result<(Process, Pipes), Error> {
        let mut child = self.command.spawn().map_err(|error| {
            let program = self.command.as_std().get_program().display();
            unavailable(format_args!("cannot start the MCP server `{program}`: {error}"))
        })?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.expect("`confine` asks for both pipes");
        let process = Process::watch(child);
        let pipes = Pipes::new(stdin, stdout, process.exited());
        Ok((process, pipes))
    }

    /// Waits until the child may be started again, or gives the time until then. The pause doubles
    /// until a child has answered a call.
    pub async fn back_off(&mut self, has_answered: bool) -> Result<(), Duration> {
        if has_answered {
            self.pause = Duration::ZERO;
        }
        let left = self.pause.saturating_sub(self.restarted.elapsed());
        if left > SHORT_PAUSE {
            return Err(left);
        }
        sleep(left).await;
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        self.restarted = Instant::now();
        Ok(())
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
