//! What the library needs of the system: randomness, a clock, a timer and locks.

pub(crate) mod clock;
mod join;
mod timer;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use join::join_into;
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

/// No user's code runs under our locks, so poison says nothing about the data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
