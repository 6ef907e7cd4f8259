//! Running one command to its end, on the calling thread.
//!
//! The kernel ends bubblewrap when the thread that started it ends, so that thread must stay.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use guarded_tools::ToolError;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};

use super::limits::Limits;
use super::output::{Ends, Exit, Output};
use super::recipe::Recipe;
use super::seccomp;
use crate::files::error::{Result, refuse};

const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
const WEIGH_EVERY: Duration = Duration::from_millis(200);

pub(super) fn run(
    recipe: &Recipe,
    script: &str,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Output> {
    if script.contains('\0') {
        return refuse("a command cannot hold a NUL character");
    }
    let mut locked = recipe.draft.state.lock()?;
    // bubblewrap can run nothing until it has its filter, so it loads while the rules are checked.
    let mut running = Running::spawn(recipe.command(script)?).map_err(ToolError::internal)?;
    locked.drop_hidden()?;
    if is_cancelled() {
        return Ok(Output { exit: Exit::Cancelled, text: String::new() });
    }
    running
        .start()
        .and_then(|()| running.watch(recipe.limits, is_cancelled))
        .map_err(ToolError::internal)
}

struct Running {
    bwrap: Child,
    /// The host's number for the sandbox's process 1. `None` if bubblewrap failed before that.
    first: Option<Pid>,
}

impl Running {
    fn spawn(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Self { bwrap: command.spawn()?, first: None })
    }

    fn start(&mut self) -> io::Result<()> {
        let filter =
            seccomp::filter().ok_or_else(|| io::Error::other("this processor is not supported"))?;
        match self.bwrap.stdin.take().ok_or(ErrorKind::BrokenPipe)?.write_all(&filter) {
            // bubblewrap has failed already, and its output says why.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
            written => written?,
        }
        let info = self.bwrap.stdout.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        let mut objects =
            serde_json::Deserializer::from_reader(io::BufReader::new(info)).into_iter();
        let info: Option<serde_json::Value> = objects.next().and_then(|object| object.ok());
        let pid = info.and_then(|info| i32::try_from(info["child-pid"].as_u64()?).ok());
        self.first = pid.and_then(Pid::from_raw);
        Ok(())
    }

    fn watch(mut self, limits: Limits, is_cancelled: &dyn Fn() -> bool) -> io::Result<Output> {
        let mut pipe = self.bwrap.stderr.take().ok_or(ErrorKind::BrokenPipe)?;
        let (mut ends, mut buffer) = (Ends::new(limits.output), vec![0; 64 << 10]);
        let (started, mut weighed, mut stopped) = (Instant::now(), Instant::now(), None);
        // bubblewrap holds the pipe itself, so the pipe ends when the command does.
        loop {
            match poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&PATIENCE)) {
                Ok(0) | Err(rustix::io::Errno::INTR) => {}
                Ok(_) => match pipe.read(&mut buffer)? {
                    0 => break,
                    read => ends.push(&buffer[..read]),
                },
                Err(error) => return Err(error.into()),
            }
            if stopped.is_some() {
                continue;
            }
            if is_cancelled() {
                stopped = Some(Exit::Cancelled);
            } else if started.elapsed() >= limits.time {
                stopped = Some(Exit::TimedOut(limits.time));
            } else if weighed.elapsed() >= WEIGH_EVERY {
                stopped =
                    self.holds_more_than(limits.memory).then_some(Exit::OutOfMemory(limits.memory));
                weighed = Instant::now();
            }
            if stopped.is_some() {
                self.kill();
            }
        }
        let status = self.bwrap.wait()?.code().unwrap_or(128 + Signal::KILL.as_raw());
        Ok(Output { exit: stopped.unwrap_or(Exit::Status(status)), text: ends.into_text() })
    }

    /// Ends process 1 and not bubblewrap, whose own end then tells that no process is left.
    fn kill(&mut self) {
        if matches!(self.bwrap.try_wait(), Ok(None))
            && self.first.is_none_or(|first| kill_process(first, Signal::KILL).is_err())
        {
            let _ = self.bwrap.kill();
        }
    }

    /// Weighs all processes together. The kernel's limit is for each by itself.
    fn holds_more_than(&self, limit: u64) -> bool {
        let Some(first) = self.first else { return false };
        // Until the sandbox is set up, its root is the host's, where process 1 is another.
        let own = format!("/proc/{}", first.as_raw_nonzero());
        let namespace = |process: &str| fs::read_link(format!("{process}/ns/pid")).ok();
        if namespace(&own) != namespace(&format!("{own}/root/proc/1")) {
            return false;
        }
        let processes = fs::read_dir(format!("{own}/root/proc")).into_iter().flatten().flatten();
        let numbered = processes.filter(|it| it.file_name().as_encoded_bytes()[0].is_ascii_digit());
        let processes = Vec::from_iter(numbered.map(|process| process.path()));
        let resident =
            |process: &PathBuf| bytes(&process.join("status"), ["RssAnon:", "RssShmem:"]);
        // That counts a page once for each process that shares it after a fork. This does not, but is slow.
        let share = |process: &PathBuf| {
            let share = bytes(&process.join("smaps_rollup"), ["Pss_Anon:", "Pss_Shmem:"]);
            share.or_else(|| resident(process))
        };
        processes.iter().filter_map(resident).sum::<u64>() > limit
            && processes.iter().filter_map(share).sum::<u64>() > limit
    }
}

/// The sum of these fields in a file of `/proc`. `None` if it has neither.
fn bytes(file: &Path, fields: [&str; 2]) -> Option<u64> {
    let kib = |line: &str| {
        let value = fields.iter().find_map(|field| line.strip_prefix(field))?;
        value.split_whitespace().next()?.parse::<u64>().ok()
    };
    let text = fs::read(file).ok()?;
    String::from_utf8_lossy(&text)
        .lines()
        .filter_map(kib)
        .map(|kib| kib << 10)
        .reduce(u64::saturating_add)
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
        let _ = self.bwrap.wait();
    }
}
