//! The bound on requests that wait, over all callers. Each session has its own as well.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use tokio::sync::{OwnedSemaphorePermit as Seat, Semaphore, oneshot};

use super::retry::waits_in;
use crate::store::DynStore;
use crate::sys::lock;
use crate::{ApprovalRequest, Decision};

/// How many parked requests one call to a full room looks up in the store.
const MAX_LOOKUPS: usize = 32;

pub(super) const FULL: &str = "Nothing ran. The call needs a person's approval, and too many calls \
    wait for one. Try again later.";

pub(super) struct WaitingRoom {
    seats: Arc<Semaphore>,
    /// The requests whose calls have returned, and whose clients may or may not come back.
    parked: Mutex<VecDeque<Parked>>,
    /// The requests whose calls wait for the answer, oldest first.
    staying: Mutex<Vec<Staying>>,
}

/// Tells whether the client has stopped listening for a call's reply. The default never says so.
#[derive(Clone, Default)]
pub(super) struct Presence(Option<Weak<()>>);

/// The client counts as present until this is dropped.
#[derive(Debug, Default)]
pub(super) struct Connection(Arc<()>);

struct Staying {
    seat: Seat,
    id: String,
    client: Presence,
    /// Dropping it ends the call's wait.
    _keeps_waiting: oneshot::Sender<()>,
}

/// A call's hold on its seat.
pub(super) struct Stay<'a> {
    room: &'a WaitingRoom,
    id: &'a str,
    displaced: oneshot::Receiver<()>,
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
    Decision::unavailable().message(FULL)
}

impl Connection {
    pub fn presence(&self) -> Presence {
        Presence(Some(Arc::downgrade(&self.0)))
    }
}

impl Presence {
    fn has_hung_up(&self) -> bool {
        self.0.as_ref().is_some_and(|connection| connection.strong_count() == 0)
    }
}

impl Stay<'_> {
    /// Waits for `answer`, and then leaves the seat. `None` if another request has taken it.
    pub async fn until<T>(mut self, answer: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            answer = answer => Some(answer),
            _ = &mut self.displaced => None,
        }
    }
}

impl Drop for Stay<'_> {
    fn drop(&mut self) {
        self.room.release(self.id);
    }
}

impl WaitingRoom {
    pub fn new(seats: usize) -> Self {
        let seats = Arc::new(Semaphore::new(seats.min(Semaphore::MAX_PERMITS)));
        Self { seats, parked: Mutex::default(), staying: Mutex::default() }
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
        self.free_seat().or_else(|| self.deserted_seat())
    }

    /// A client that has hung up may come back, so it loses its seat only when that is needed.
    pub fn stay<'a>(&'a self, seat: Seat, id: &'a str, client: Presence) -> Stay<'a> {
        let (_keeps_waiting, displaced) = oneshot::channel();
        lock(&self.staying).push(Staying { seat, id: id.to_owned(), client, _keeps_waiting });
        Stay { room: self, id, displaced }
    }

    /// The ids of the requests whose clients have hung up.
    pub fn hung_up(&self) -> BTreeSet<String> {
        let staying = lock(&self.staying);
        let left = staying.iter().filter(|staying| staying.client.has_hung_up());
        left.map(|staying| staying.id.clone()).collect()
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
        lock(&self.staying).retain(|staying| staying.id != id);
    }

    fn deserted_seat(&self) -> Option<Seat> {
        let mut staying = lock(&self.staying);
        let position = staying.iter().position(|staying| staying.client.has_hung_up())?;
        Some(staying.remove(position).seat)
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
