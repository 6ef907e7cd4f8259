//! One atomic change, and the lease that lets one driver at a time make progress.

use std::sync::Arc;

use crate::conversation::history::Entry;
use crate::session::guard::Guard;
use crate::session::persist::SHORT_LEASE;
use crate::session::state::{Closed, Driver, State, Thread};
use crate::sys::{clock, is_in_runtime};

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub max_requests: usize,
    pub max_tokens: u64,
}

pub(crate) struct Change<'a> {
    pub(super) guard: &'a Guard,
    pub(super) limits: Limits,
    pub(super) state: &'a mut State,
    /// Taken out of `state` meanwhile.
    pub(super) thread: Box<Thread>,
    pub(super) effects: Effects,
}

/// What is left to do once a change is saved.
#[derive(Default)]
pub(crate) struct Effects {
    pub appended: Vec<Arc<Entry>>,
    /// The length of the log, with these.
    pub entries: u64,
    /// For the observer.
    pub closed: Vec<Closed>,
    /// Whether a driver was told to leave.
    pub cancels: bool,
}

impl Change<'_> {
    pub fn apply<T>(
        guard: &Guard,
        limits: Limits,
        state: &mut State,
        change: impl FnOnce(&mut Change) -> T,
    ) -> (T, Effects) {
        let thread = state.thread.take().unwrap_or_default();
        let mut this = Change { guard, limits, state, thread, effects: Effects::default() };
        let value = change(&mut this);
        let Change { thread, mut effects, .. } = this;
        effects.entries = thread.entries;
        // A plain session becomes a conversation's only with the first message.
        state.thread = (thread.entries > 0).then_some(thread);
        (value, effects)
    }

    pub(super) fn append(&mut self, entry: Entry) -> Arc<Entry> {
        let entry = Arc::new(entry);
        self.thread.entries += 1;
        self.thread.bytes += entry.bytes() as u64;
        if self.guard.state.id().is_some() {
            self.thread.unsaved.push(entry.encode());
        }
        self.effects.appended.push(Arc::clone(&entry));
        entry
    }

    pub fn is_driver(&self, me: u128) -> bool {
        self.thread.driver.is_some_and(|driver| driver.id == me)
    }

    /// Whether `me` still drives, and has not been told to leave.
    pub(super) fn may_go_on(&self, me: u128) -> bool {
        self.thread.driver.is_some_and(|driver| driver.id == me && !driver.is_cancelled)
    }

    /// Takes or renews the lease, unless another has it.
    pub(super) fn take_lease(&mut self, me: u128) -> bool {
        if !self.is_driver(me) {
            if live_driver(&self.thread).is_some() {
                return false;
            }
            self.thread.driver = Some(Driver { id: me, lapses_at_ms: 0, is_cancelled: false });
        }
        renew(self.guard, &mut self.thread, me);
        true
    }

    /// Tells the driver to start nothing more, and withdraws the question.
    pub(super) fn cancel(&mut self) {
        self.state.interrupted_through = self.state.turns;
        self.thread.driver = live_driver(&self.thread);
        if let Some(driver) = &mut self.thread.driver {
            (driver.is_cancelled, self.effects.cancels) = (true, true);
        }
    }
}

pub(crate) fn live_driver(thread: &Thread) -> Option<Driver> {
    thread
        .driver
        .filter(|driver| driver.lapses_at_ms == u64::MAX || driver.lapses_at_ms > clock::now())
}

pub(crate) fn renew(guard: &Guard, thread: &mut Thread, me: u128) {
    let Some(driver) = thread.driver.as_mut().filter(|driver| driver.id == me) else { return };
    driver.lapses_at_ms = match guard.state.id() {
        // In memory, a driver cannot vanish without being dropped.
        None => u64::MAX,
        Some(_) if is_in_runtime() => clock::after(SHORT_LEASE),
        // A sync tool then blocks the thread that would renew the lease.
        Some(_) => clock::after(SHORT_LEASE.saturating_add(guard.settings.timeout)),
    };
}
