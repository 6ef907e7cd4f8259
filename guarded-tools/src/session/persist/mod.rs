//! Applies each change to a session's state atomically, in memory or in a store.

mod drivers;
mod format;
mod queue;
mod round;
mod storage;

pub(crate) use drivers::{Presence, SHORT_LEASE, has_driver, vouch_for_drivers};
pub(crate) use format::{StoredResult, StoredSettled};
pub(crate) use round::{STORE_TIMEOUT, SaveStatus, Unsaved};
pub(crate) use storage::{Storage, Stored};
