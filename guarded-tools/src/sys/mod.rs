//! What the library needs of the system: randomness, a clock, a timer, tasks and locks.

mod block_on;
pub(crate) mod clock;
#[cfg(any(feature = "http", feature = "mcp-client"))]
pub(crate) mod http;
mod join;
mod lock;
mod signal;
mod task;
mod timer;

pub use block_on::block_on;
pub(crate) use join::{join_into, race};
pub(crate) use lock::lock;
pub(crate) use signal::Signal;
pub(crate) use task::{Task, is_in_runtime, spawn, unblock};
pub(crate) use timer::Timer;

/// Unique and unpredictable.
///
/// # Panics
///
/// If the system has no secure source of randomness, as `HashMap::new` does.
pub(crate) fn random() -> u128 {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has no secure source of randomness");
    u128::from_le_bytes(bytes)
}

/// A new id for a request or a permit.
pub(crate) fn random_id() -> String {
    format!("{:032x}", random())
}
