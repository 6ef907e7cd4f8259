//! What a command leaves: how it ended, and the two ends of what it printed.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

/// The result of a command. It displays as the model reads it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// How it ended.
    pub exit: Exit,
    /// Standard output and standard error, as they were written. A mark stands for what was cut.
    pub text: String,
}

/// How a command ended. In each case, none of its processes is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// By itself, with this status. As in a shell, a signal gives 128 and its number.
    Status(i32),
    /// At this time limit.
    TimedOut(Duration),
    /// Its processes together used more than this many bytes.
    OutOfMemory(u64),
    /// The call was cancelled.
    Cancelled,
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exit {
            Exit::Status(status) => write!(f, "Exit status: {status}"),
            Exit::TimedOut(limit) => write!(f, "Ended at the time limit of {limit:?}."),
            Exit::OutOfMemory(limit) => {
                write!(f, "Ended at the memory limit of {} MiB.", limit >> 20)
            }
            Exit::Cancelled => write!(f, "Ended, since the call was cancelled."),
        }?;
        if self.text.is_empty() { Ok(()) } else { write!(f, "\n{}", self.text) }
    }
}

/// Keeps the start and the end of a stream.
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(super) struct Ends {
    half: usize,
    start: Vec<u8>,
    end: VecDeque<u8>,
    cut: u64,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
impl Ends {
    pub fn new(limit: usize) -> Self {
        Self { half: limit / 2, start: Vec::new(), end: VecDeque::new(), cut: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (start, end) = bytes.split_at(bytes.len().min(self.half - self.start.len()));
        self.start.extend(start);
        self.end.extend(end);
        let excess = self.end.len().saturating_sub(self.half);
        self.end.drain(..excess);
        self.cut += excess as u64;
    }

    pub fn into_text(mut self) -> String {
        if self.cut > 0 {
            let advice = "send the output to a file, or through grep, to see them";
            self.start.extend(format!("\n[{} bytes are left out: {advice}.]\n", self.cut).bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).into_owned()
    }
}
