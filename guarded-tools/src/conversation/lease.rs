//! One caller's hold on a conversation: it is renewed during long work, and given back in any event.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use super::rules::{record_results, renew};
use crate::ErrorKind;
use crate::output::CallResult;
use crate::session::guard::Guard;
use crate::session::state::{State, TurnSnapshot};
use crate::sys::{Timer, race, random, spawn};

/// How often a driver looks whether another replica has told it to leave.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const LOOKS_PER_RENEWAL: u32 = 5;
/// Between the tries to give back a lease that was dropped.
const RELEASE_PAUSES: [Duration; 10] = [Duration::from_secs(2); 10];

pub(super) struct Lease {
    guard: Arc<Guard>,
    pub id: u128,
    /// False while the record is known not to name this driver.
    pub may_be_held: bool,
    /// The results that the store has not confirmed yet.
    pub unsaved: Option<(TurnSnapshot, Arc<[CallResult]>)>,
}

impl Lease {
    pub fn new(guard: &Arc<Guard>) -> Self {
        Self { guard: Arc::clone(guard), id: random(), may_be_held: false, unsaved: None }
    }

    /// Does `work`, and meanwhile renews the lease and passes on a stop from another replica.
    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        race(work, async {
            if self.guard.state.id().is_some() {
                Box::pin(self.watch()).await;
            }
            pending().await
        })
        .await
    }

    async fn watch(&self) {
        let (me, mut was_told) = (self.id, false);
        for look in 1_u32.. {
            Timer::new(LOOK_EVERY).await;
            let (renews, guard) = (look % LOOKS_PER_RENEWAL == 0, Arc::clone(&self.guard));
            let must_leave = self.guard.state.update_if(renews, move |state| {
                let Some(thread) = &mut state.thread else { return true };
                if renews {
                    renew(&guard, thread, me);
                }
                thread.driver.is_none_or(|driver| driver.id != me || driver.is_cancelled)
            });
            if must_leave.await.unwrap_or(false) && !std::mem::replace(&mut was_told, true) {
                self.guard.state.interrupts().raise();
            }
        }
    }

    /// Gives the lease back, and waits for the store to hear of it.
    pub async fn release(&mut self) {
        if self.release_later() {
            let _ = self.guard.state.update(|_| ()).await;
        }
    }

    /// Returns whether a store has yet to be told.
    fn release_later(&mut self) -> bool {
        if !std::mem::take(&mut self.may_be_held) {
            return false;
        }
        let (me, unsaved) = (self.id, self.unsaved.take());
        self.guard.state.update_later(move |state: &mut State| {
            if let Some((turn, results)) = &unsaved {
                record_results(&mut state.ledger, *turn, results);
            }
            if let Some(thread) = &mut state.thread {
                thread.driver.take_if(|driver| driver.id == me);
            }
        });
        self.guard.state.id().is_some()
    }
}

impl Drop for Lease {
    /// If the store does not hear of it, the lease lapses.
    fn drop(&mut self) {
        if self.release_later() {
            let guard = Arc::clone(&self.guard);
            spawn(Box::pin(async move {
                // The results that it has would else be lost with a short outage.
                for pause in RELEASE_PAUSES {
                    match guard.state.update(|_| ()).await.map_err(|unsaved| unsaved.error.kind()) {
                        Err(ErrorKind::StoreUnavailable) => Timer::new(pause).await,
                        _ => return,
                    }
                }
            }));
        }
    }
}
