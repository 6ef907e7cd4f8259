//! Which turns in a ledger this process is driving.
//!
//! Other processes go by a turn's lease. This one knows better in two cases: a driver that blocks
//! its thread renews nothing and is still there, and one that is dropped can write nothing and is
//! gone at once.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use crate::session::state::{Lease, Ledger, TurnRecord};
use crate::sys::{clock, lock};

/// How long a stored request that an approver has, or an unfinished sink, outlasts the last sign
/// of life from its process.
pub(crate) const SHORT_LEASE: Duration = Duration::from_secs(30);

/// A lease has a random nonce, so one list serves every store and session.
static DRIVERS: Mutex<Drivers> =
    Mutex::new(Drivers { is_present: BTreeMap::new(), gone: VecDeque::new() });

struct Drivers {
    is_present: BTreeMap<Lease, bool>,
    /// Oldest first, each with the time at which it is forgotten.
    gone: VecDeque<(Lease, u64)>,
}

/// Stands for the driver of a turn. Dropping it abandons the turn, if the lease is still held.
pub(crate) struct Presence(Lease);

impl Presence {
    pub fn new(lease: Lease) -> Self {
        lock(&DRIVERS).is_present.insert(lease, true);
        Self(lease)
    }

    /// The turn has ended, or is someone else's now.
    pub fn leave(self) {
        lock(&DRIVERS).is_present.remove(&self.0);
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let mut drivers = lock(&DRIVERS);
        let Some(is_present) = drivers.is_present.get_mut(&self.0) else { return };
        *is_present = false;
        let now = clock::now();
        while let Some((old, _)) = drivers.gone.pop_front_if(|(_, until)| *until <= now) {
            drivers.is_present.remove(&old);
        }
        drivers.gone.push_back((self.0, clock::after(SHORT_LEASE)));
    }
}

pub(crate) fn has_driver(lease: Lease) -> bool {
    lock(&DRIVERS).is_present.get(&lease) == Some(&true)
}

/// Keeps the turns of present drivers from lapsing, and withdraws the requests of dropped ones.
pub(crate) fn vouch_for_drivers(ledger: &mut Ledger) {
    let open = ledger.open().map(|turn: &TurnRecord| (turn.lease(), turn.request().is_some()));
    for (lease, is_asking) in open.collect::<Vec<_>>() {
        let is_present = lock(&DRIVERS).is_present.get(&lease).copied();
        match is_present {
            Some(true) => {
                let is_due = |lapses_at| lapses_at <= clock::after(Duration::from_secs(1));
                ledger.renew(lease, |at| if is_due(at) { clock::after(SHORT_LEASE) } else { at });
            }
            Some(false) if is_asking => ledger.abandon(lease),
            Some(false) | None => {}
        }
    }
}
