//! The two things that several modules need of the system.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// Unique and unpredictable: SipHash under the key that the standard library takes from the
/// operating system's secure source. The time sets apart processes that were restored from one
/// snapshot, and so share that key.
pub(crate) fn random() -> u128 {
    let (key, now) = (RandomState::new(), SystemTime::now());
    let half = |which: u8| u128::from(key.hash_one((which, now)));
    half(0) << 64 | half(1)
}

/// No user's code runs under our locks, so poison says nothing about the data.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
