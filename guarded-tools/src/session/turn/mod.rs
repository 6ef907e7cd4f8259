//! Order and concurrency within a turn, and its waits for a human. [`drive`] has the main loop.

mod approver;
mod ask;
mod claim;
pub(crate) mod drive;
pub(crate) mod logged;
mod look_ahead;
mod progress;
