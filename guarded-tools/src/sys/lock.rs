use std::sync::{Mutex, MutexGuard, PoisonError};

/// No user's code runs under our locks, so poison says nothing about the data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
