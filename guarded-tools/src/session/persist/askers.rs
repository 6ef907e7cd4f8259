//! What this process knows about the calls that are putting a stored request to a human.
//!
//! Such a request has a short lease in the store, which its asker renews. Other processes go by
//! the lease. This one knows better in two cases: an approver that blocks its thread renews nothing
//! and is still there, and an asker that is dropped can write nothing and is gone at once.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use crate::session::state::Ledger;
use crate::sys::{clock, lock};

/// How long a stored request outlasts the last sign of the call that waits for its approver.
pub(crate) const ASKER_LEASE: Duration = Duration::from_secs(30);

/// Request ids are random, so one list serves every store and session.
static ASKERS: Mutex<Askers> =
    Mutex::new(Askers { is_present: BTreeMap::new(), gone: VecDeque::new() });

struct Askers {
    is_present: BTreeMap<String, bool>,
    /// Oldest first, each with the time at which its lease has run out anyway.
    gone: VecDeque<(String, u64)>,
}

/// Stands for a call while it asks. If it is dropped without [`hand_over`](Self::hand_over), the
/// request is withdrawn.
pub(crate) struct Asker(Option<String>);

impl Asker {
    pub fn new(request_id: &str) -> Self {
        lock(&ASKERS).is_present.insert(request_id.to_owned(), true);
        Self(Some(request_id.to_owned()))
    }

    /// The request has been settled, or is the host's to settle now.
    pub fn hand_over(mut self) {
        if let Some(id) = self.0.take() {
            lock(&ASKERS).is_present.remove(&id);
        }
    }
}

impl Drop for Asker {
    fn drop(&mut self) {
        let Some(id) = self.0.take() else { return };
        let (mut askers, now) = (lock(&ASKERS), clock::now());
        while let Some((old, _)) = askers.gone.pop_front_if(|(_, until)| *until <= now) {
            askers.is_present.remove(&old);
        }
        askers.is_present.insert(id.clone(), false);
        askers.gone.push_back((id, clock::after(ASKER_LEASE)));
    }
}

/// Keeps the requests of present askers from lapsing, and makes those of dropped ones lapse.
pub(super) fn vouch(ledger: &mut Ledger) {
    let waiting: Vec<_> = ledger.waiting().cloned().collect();
    for request in waiting {
        let is_present = lock(&ASKERS).is_present.get(request.id()).copied();
        match is_present {
            Some(true) => {
                let is_due = |lapses_at| lapses_at <= clock::after(Duration::from_secs(1));
                ledger.renew(
                    request.id(),
                    |at| if is_due(at) { clock::after(ASKER_LEASE) } else { at },
                );
            }
            Some(false) => ledger.abandon_request(request.id()),
            None => {}
        }
    }
}
