//! Applies each change to a session's state atomically, in memory or in a store.

mod askers;
mod keeper;
mod queue;
mod record;
mod round;
mod v1;
mod v2;

pub(crate) use askers::{ASKER_LEASE, Asker};
pub(crate) use keeper::{Keeper, Stored};
pub(crate) use round::{Fate, STORE_TIMEOUT, Unsaved};
