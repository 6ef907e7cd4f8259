//! Each change to a conversation's state. A change is atomic with the entries that it appends, and
//! runs again after a conflict, so nothing here does I/O.

mod advance;
mod change;
mod events;
mod round;
mod settled;

pub(super) use advance::{Next, Rest, rest};
pub(super) use change::{Change, Effects, Limits, live_driver, renew};
pub(super) use events::{Decidable, history_full};
pub(super) use round::record_results;
pub(super) use settled::open_turn;
