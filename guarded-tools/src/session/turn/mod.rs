//! Order and concurrency within a turn, and its waits for a human. [`drive`] has the main loop.

mod approver;
mod ask;
mod claim;
pub(crate) mod drive;
mod look_ahead;
mod progress;
