//! Merges a process's changes to one stored session, so that they do not race each other.
//!
//! One round with the store is under way at a time, and the changes that arrive meanwhile all go
//! in the next. There is no task behind this: whichever caller is polled drives the round, so one
//! that is dropped or stalls holds up nobody.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::mem;
use std::pin::Pin;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Wake, Waker};

use super::round::{self, Cache, Change, Job, Log, STORE_TIMEOUT, SaveStatus, Unsaved, faulted};
use crate::contain::within;
use crate::store::DynStore;
use crate::sys::{Signal, lock};

/// The queues in use, by their store's identity and their session's id.
static QUEUES: Mutex<BTreeMap<(usize, String), Weak<Queue>>> = Mutex::new(BTreeMap::new());

pub(super) struct Queue {
    store: Arc<dyn DynStore>,
    pub log: Arc<Log>,
    id: String,
    /// The jobs that no round has taken yet.
    next: Arc<Mutex<Vec<Weak<Mutex<Job>>>>>,
    round: Mutex<Round>,
    callers: Arc<Callers>,
    cache: Arc<Cache>,
    /// An interrupt must reach every `Session` value of this id in the process, and they all
    /// share this queue.
    pub interrupts: Signal,
}

enum Round {
    Idle,
    Waiting(Pin<Box<dyn Future<Output = ()> + Send>>),
    /// A caller has taken the future out, so that the store's code runs under no lock of ours.
    BeingPolled,
}

/// The round's waker, which wakes every caller.
#[derive(Default)]
struct Callers {
    wakers: Mutex<BTreeMap<u64, Waker>>,
    next_key: AtomicU64,
    round_is_due: AtomicBool,
}

/// One caller's place in the queue.
struct Place<'a> {
    queue: &'a Queue,
    key: u64,
}

impl Queue {
    pub fn of(store: Arc<dyn DynStore>, id: &str) -> Arc<Self> {
        let identity = store.identity();
        let new = || {
            let (log, next, callers, cache, interrupts) = Default::default();
            let (store, round) = (Arc::clone(&store), Mutex::new(Round::Idle));
            Arc::new(Self {
                store,
                log,
                id: id.to_owned(),
                next,
                round,
                callers,
                cache,
                interrupts,
            })
        };
        let Some(identity) = identity else { return new() };
        let mut queues = lock(&QUEUES);
        let known = queues.entry((identity, id.to_owned())).or_default();
        known.upgrade().unwrap_or_else(|| {
            let queue = new();
            *known = Arc::downgrade(&queue);
            queue
        })
    }

    pub fn store(&self) -> &dyn DynStore {
        &*self.store
    }

    /// Saves a change, together with whatever others are waiting.
    pub async fn submit(&self, change: Change) -> Result<(), Unsaved> {
        let job = Arc::new(Mutex::new(Job::Queued(change)));
        let place = Place { queue: self, key: self.callers.next_key.fetch_add(1, SeqCst) };
        lock(&self.callers.wakers).insert(place.key, Waker::noop().clone());
        lock(&self.next).push(Arc::downgrade(&job));

        // Behind a round that is under way, a newcomer first lets its neighbours join the queue too.
        let mut must_yield = !matches!(*lock(&self.round), Round::Idle);
        let done = poll_fn(|cx| {
            if mem::take(&mut must_yield) {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            place.poll(&job, cx)
        });
        let waited = within(STORE_TIMEOUT, done).await;
        let mut job = lock(&job);
        if let Err(fault) = waited {
            job.finish(Err((&faulted(&fault), SaveStatus::InFlight)));
        }
        match mem::replace(&mut *job, Job::Done(Ok(()))) {
            Job::Done(result) => result,
            Job::Queued(_) | Job::Saving(_) => unreachable!("the job has ended or timed out"),
        }
    }

    /// Polls the round if it is due, or starts one. Returns whether a round has just ended.
    fn drive(&self) -> bool {
        let mut future = {
            let mut round = lock(&self.round);
            match mem::replace(&mut *round, Round::BeingPolled) {
                Round::BeingPolled => return false,
                Round::Waiting(future) if !self.callers.round_is_due.load(SeqCst) => {
                    *round = Round::Waiting(future);
                    return false;
                }
                Round::Waiting(future) => future,
                Round::Idle => {
                    let next = Arc::clone(&self.next);
                    let more = move || mem::take(&mut *lock(&next));
                    let (store, cache) = (Arc::clone(&self.store), Arc::clone(&self.cache));
                    Box::pin(round::run(store, Arc::clone(&self.log), self.id.clone(), cache, more))
                }
            }
        };
        self.callers.round_is_due.store(false, SeqCst);
        let waker = Waker::from(Arc::clone(&self.callers));
        let has_ended = future.as_mut().poll(&mut Context::from_waker(&waker)).is_ready();
        *lock(&self.round) = if has_ended { Round::Idle } else { Round::Waiting(future) };
        // A caller that was woken while the future was out could not poll it.
        if has_ended || self.callers.round_is_due.load(SeqCst) {
            waker.wake();
        }
        has_ended
    }
}

impl Place<'_> {
    fn poll(&self, job: &Mutex<Job>, cx: &Context<'_>) -> Poll<()> {
        lock(&self.queue.callers.wakers).insert(self.key, cx.waker().clone());
        loop {
            if matches!(*lock(job), Job::Done(_)) {
                return Poll::Ready(());
            }
            if !self.queue.drive() {
                return Poll::Pending;
            }
        }
    }
}

impl Drop for Place<'_> {
    /// The last caller to leave takes the round along, which would else hold a connection for good.
    fn drop(&mut self) {
        let mut wakers = lock(&self.queue.callers.wakers);
        wakers.remove(&self.key);
        let round =
            wakers.is_empty().then(|| mem::replace(&mut *lock(&self.queue.round), Round::Idle));
        drop(wakers);
        drop(round);
    }
}

impl Wake for Callers {
    fn wake(self: Arc<Self>) {
        self.round_is_due.store(true, SeqCst);
        let wakers: Vec<_> = lock(&self.wakers).values().cloned().collect();
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let Some(identity) = self.store.identity() else { return };
        let (mut queues, key) = (lock(&QUEUES), (identity, mem::take(&mut self.id)));
        // A new queue may have taken this one's place already.
        if queues.get(&key).is_some_and(|queue| queue.strong_count() == 0) {
            queues.remove(&key);
        }
    }
}
