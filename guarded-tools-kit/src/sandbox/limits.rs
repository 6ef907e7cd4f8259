use std::time::Duration;

/// The defaults are in the description of `run_command` too.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub time: Duration,
    pub output: usize,
    pub memory: u64,
    pub file: u64,
}

pub(super) const MAX_TIME: Duration = Duration::from_secs(3600);

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(120), output: 40_000, memory: 4 << 30, file: 1 << 30 }
    }
}
