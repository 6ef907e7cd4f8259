//! Tells the turns that one `Session` value is running that the host has interrupted them.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Waker};

use crate::sys::lock;

#[derive(Default)]
pub(crate) struct Interrupts {
    /// It changes only under the lock of `asking`, so each turn is returned either by its own call
    /// or by `interrupt`, and never by both.
    count: AtomicU64,
    /// The ids of the requests that running turns are asking about.
    asking: Mutex<BTreeMap<String, Waker>>,
}

/// How many interrupts there had been when a turn began.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Epoch(u64);

/// A running turn's watch for an interrupt, while it asks about one request.
pub(crate) struct Watch<'a> {
    interrupts: &'a Interrupts,
    epoch: Epoch,
    request_id: String,
}

impl Interrupts {
    #[inline]
    pub fn epoch(&self) -> Epoch {
        Epoch(self.count.load(SeqCst))
    }

    #[inline]
    pub fn since(&self, epoch: Epoch) -> bool {
        self.epoch() != epoch
    }

    /// Interrupts the running turns, and gives the ids of the requests that they are asking about.
    pub fn raise(&self) -> Vec<String> {
        let asking = {
            let asking = lock(&self.asking);
            self.count.fetch_add(1, SeqCst);
            asking.clone()
        };
        asking.values().for_each(Waker::wake_by_ref);
        asking.into_keys().collect()
    }

    /// `None` if the turn has been interrupted already.
    pub fn watch(&self, epoch: Epoch, request_id: &str) -> Option<Watch<'_>> {
        let mut asking = lock(&self.asking);
        if self.since(epoch) {
            return None;
        }
        asking.insert(request_id.to_owned(), Waker::noop().clone());
        Some(Watch { interrupts: self, epoch, request_id: request_id.to_owned() })
    }
}

impl Watch<'_> {
    /// Ready once the turn is interrupted.
    pub fn poll(&self, cx: &Context<'_>) -> Poll<()> {
        lock(&self.interrupts.asking).insert(self.request_id.clone(), cx.waker().clone());
        if self.interrupts.since(self.epoch) { Poll::Ready(()) } else { Poll::Pending }
    }

    /// Leaves the request to the host and to later interrupts. Fails if one has come already.
    pub fn release(&self) -> bool {
        let mut asking = lock(&self.interrupts.asking);
        !self.interrupts.since(self.epoch) && asking.remove(&self.request_id).is_some()
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        lock(&self.interrupts.asking).remove(&self.request_id);
    }
}
