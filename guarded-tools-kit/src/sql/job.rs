//! What a database is asked to do, and how that can fail.

use std::io;
use std::time::Duration;

pub(super) const ONLY_QUERIES: &str = "only one SELECT can run, which may start with WITH";

pub(super) enum Job {
    ListTables,
    Query(String),
}

pub(super) enum Failure {
    /// The query is at fault, so the model hears of it.
    Query(String),
    /// The set-up is at fault, which only the host may know.
    Host(io::Error),
    /// A later call may work. The model hears only that, and the host why.
    Busy(io::Error),
    /// With the limit that was reached.
    TimedOut(Duration),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Host(error)
    }
}
