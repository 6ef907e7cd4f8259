//! A counter that tasks can wait on.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Poll, Waker};

use super::lock;

#[derive(Default)]
pub(crate) struct Signal {
    count: AtomicU64,
    next_key: AtomicU64,
    wakers: Mutex<BTreeMap<u64, Waker>>,
}

/// Removes a waiter's waker, so that a signal that is never raised does not collect them.
struct Waiter<'a>(&'a Signal, u64);

impl Signal {
    /// How often it has been raised.
    #[inline]
    pub fn count(&self) -> u64 {
        self.count.load(SeqCst)
    }

    pub fn raise(&self) {
        self.count.fetch_add(1, SeqCst);
        let wakers = std::mem::take(&mut *lock(&self.wakers));
        wakers.into_values().for_each(Waker::wake);
    }

    /// Ends once it has been raised more than `count` times.
    pub async fn past(&self, count: u64) {
        let waiter = Waiter(self, self.next_key.fetch_add(1, SeqCst));
        poll_fn(|cx| {
            lock(&self.wakers).insert(waiter.1, cx.waker().clone());
            if self.count() > count { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        lock(&self.0.wakers).remove(&self.1);
    }
}
