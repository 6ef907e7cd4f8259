//! The two things that several modules need of the system.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) fn random() -> u128 {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the operating system has no source of randomness");
    u128::from_le_bytes(bytes)
}

/// No user's code runs under our locks, so poison says nothing about the data.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
