//! The bound on requests that wait, over all callers. Each session has its own as well.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use tokio::sync::{OwnedSemaphorePermit as Seat, Semaphore};

use super::retry::waits_in;
use crate::store::DynStore;
use crate::sys::lock;
use crate::{ApprovalRequest, Decision};

/// How many parked requests one call to a full room looks up in the store.
const MAX_LOOKUPS: usize = 32;

pub(super) struct WaitingRoom {
    seats: Arc<Semaphore>,
    /// The requests whose calls have returned, and whose clients may or may not come back.
    parked: Mutex<VecDeque<Parked>>,
}

struct Parked {
    _seat: Seat,
    id: String,
    expires_at: SystemTime,
    agent: &'static str,
    home: Option<Home>,
}

/// A store that other replicas may share, and the id of a request's session in it.
type Home = (Arc<dyn DynStore>, String);

pub(super) fn full() -> Decision {
    Decision::unavailable().message(
        "Nothing ran. The call needs a person's approval, and too many calls wait for one. Try \
         again later.",
    )
}

impl WaitingRoom {
    pub fn new(seats: usize) -> Self {
        let seats = Arc::new(Semaphore::new(seats.min(Semaphore::MAX_PERMITS)));
        Self { seats, parked: Mutex::default() }
    }

    pub async fn seat(&self) -> Option<Seat> {
        let now = SystemTime::now();
        lock(&self.parked).retain(|parked| parked.expires_at > now);
        let lookups = lock(&self.parked).len().min(MAX_LOOKUPS);
        for _ in 0..lookups {
            if let Some(seat) = self.free_seat() {
                return Some(seat);
            }
            // A client may have brought its answer to another replica.
            let Some((id, agent, (store, session))) = self.next_to_look_up() else { break };
            match waits_in(store, session, agent, &id).await {
                Ok(true) => {}
                Ok(false) => self.release(&id),
                Err(_) => break,
            }
        }
        self.free_seat()
    }

    pub fn park(
        &self,
        seat: Seat,
        request: &ApprovalRequest,
        agent: &'static str,
        home: Option<Home>,
    ) {
        let (id, expires_at) = (request.id().to_owned(), request.expires_at());
        lock(&self.parked).push_back(Parked { _seat: seat, id, expires_at, agent, home });
    }

    pub fn release(&self, id: &str) {
        lock(&self.parked).retain(|parked| parked.id != id);
    }

    fn free_seat(&self) -> Option<Seat> {
        Arc::clone(&self.seats).try_acquire_owned().ok()
    }

    /// Goes round, so that those who still wait do not hide those who have left.
    fn next_to_look_up(&self) -> Option<(String, &'static str, Home)> {
        let mut parked = lock(&self.parked);
        let next = parked.pop_front()?;
        let found = next.home.clone().map(|home| (next.id.clone(), next.agent, home));
        parked.push_back(next);
        found
    }
}
