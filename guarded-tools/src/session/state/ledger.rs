//! The turns that have asked for approval.
//!
//! Whoever decides a request holds the turn's [`Lease`] and drives the rest of it. If they vanish,
//! the turn lapses and is closed. Nobody takes it over, so no call runs twice.

use std::collections::VecDeque;
use std::ops::Range;

use super::size::{MAX_SETTLED_BYTES, shrink, stored_bytes};
use super::turn::{Lease, SlotState, TurnRecord, TurnSnapshot};
use crate::Reason;
use crate::approval::ApprovalRequest;
use crate::output::{CallResult, Turn};

pub(crate) const MAX_WAITING: usize = 16;
/// What the host hears when `MAX_WAITING` requests wait already.
pub(crate) const NO_PLACE: &str = "too many requests wait";
const MAX_SETTLED: usize = 64;

/// The `lapses_at_ms` of a turn whose driver has left it and has reported what it ran.
const ABANDONED: u64 = 0;

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    open: Vec<TurnRecord>,
    /// Oldest first, each with its stored size. They let a late decision get the same answer.
    settled: VecDeque<(TurnRecord, usize)>,
    /// Set for a conversation, whose turn neither lapses nor is forgotten: it [takes](Self::take) it.
    pub is_logged: bool,
}

/// How far a driver has come.
pub(crate) struct Checkpoint {
    pub lease: Lease,
    /// The calls that have ended, by position.
    pub results: Vec<(usize, CallResult)>,
    /// The calls that may start before the next checkpoint.
    pub running: Range<usize>,
    /// By when the driver will have written again.
    pub busy_until_ms: u64,
}

/// A turn that was ended by someone who did not drive it.
pub(crate) struct Closed {
    pub turn: TurnRecord,
    /// The calls that were ended.
    pub calls: Vec<usize>,
    /// False if it had a driver, which may have ended and reported these calls itself.
    pub is_certain: bool,
}

impl Ledger {
    pub fn from_turns(open: Vec<TurnRecord>, settled: Vec<TurnRecord>) -> Self {
        Self { open, settled: settled.into_iter().map(sized).collect(), is_logged: false }
    }

    pub fn open(&self) -> impl Iterator<Item = &TurnRecord> {
        self.open.iter()
    }

    pub fn settled(&self) -> impl Iterator<Item = &TurnRecord> {
        self.settled.iter().map(|(turn, _)| turn)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &ApprovalRequest> {
        self.open.iter().filter_map(TurnRecord::request)
    }

    /// The turn that waits on the request with this id.
    pub fn waiting_on(&self, id: &str) -> Option<&TurnRecord> {
        self.open().find(|turn| turn.request().is_some_and(|request| request.id() == id))
    }

    /// Whether the turn is still its driver's: it has neither lapsed nor been decided by another.
    pub fn is_held(&self, lease: Lease) -> bool {
        self.open().any(|turn| turn.lease() == lease)
    }

    /// The turn that has or had a request with this id, as it stands, for the host.
    pub fn recall(&mut self, id: &str) -> Option<Turn> {
        let turn = self.turns_mut().find(|turn| turn.requests.iter().any(|(_, own)| own == id))?;
        turn.is_owed &= !turn.has_ended();
        Some(turn.view())
    }

    /// The turns that have ended since the host got them as pending, oldest first. Each comes once.
    pub fn take_owed(&mut self) -> Vec<Turn> {
        let settled = self.settled.iter_mut().map(|(turn, _)| turn);
        let mut owed: Vec<_> = settled.filter(|turn| turn.is_owed).collect();
        owed.sort_by_key(|turn| turn.snapshot.number);
        owed.iter_mut().for_each(|turn| turn.is_owed = false);
        owed.iter().map(|turn| turn.view()).collect()
    }

    /// Puts a turn that waits on a request in place of its earlier state, if it had one.
    pub fn ask(&mut self, turn: TurnRecord) {
        self.open.retain(|open| open.snapshot != turn.snapshot);
        self.open.push(turn);
    }

    /// Gives the turn that waits on this request to the caller, who will write again by
    /// `busy_until_ms`. The held calls go with it, which keeps the record small meanwhile.
    pub fn claim(&mut self, id: &str, state: SlotState, busy_until_ms: u64) -> Option<TurnRecord> {
        let turn = self.leased(self.waiting_on(id)?.lease())?;
        let index = turn.request()?.0.binding.index;
        (turn.claims, turn.lapses_at_ms) = (turn.claims.wrapping_add(1), busy_until_ms);
        let claimed = turn.clone();
        turn.slots[index].state = state;
        for slot in &mut turn.slots[index + 1..] {
            slot.state = SlotState::Held { arguments: None, decided: None };
        }
        Some(claimed)
    }

    /// Sets when a turn lapses, from when it does now. Returns whether the lease is still held.
    pub fn renew(&mut self, lease: Lease, lapses_at_ms: impl FnOnce(u64) -> u64) -> bool {
        let Some(turn) = self.leased(lease) else { return false };
        let latest = turn.request().map_or(u64::MAX, |request| request.0.expires_at_ms);
        turn.lapses_at_ms = lapses_at_ms(turn.lapses_at_ms).min(latest);
        true
    }

    /// The turn of this lease, also if it has lapsed.
    pub fn turn_mut(&mut self, lease: Lease) -> Option<&mut TurnRecord> {
        self.turns_mut().find(|turn| turn.lease() == lease)
    }

    pub fn advance(&mut self, checkpoint: &Checkpoint) {
        if let Some(turn) = self.leased(checkpoint.lease) {
            turn.lapses_at_ms = turn.lapses_at_ms.max(checkpoint.busy_until_ms);
            let running = turn.slots.get_mut(checkpoint.running.clone()).unwrap_or_default();
            running.iter_mut().for_each(|slot| slot.state = SlotState::Running);
        }
        self.end(checkpoint.lease.turn, &checkpoint.results);
    }

    /// Marks a call that no checkpoint has covered as running.
    pub fn start(&mut self, lease: Lease, index: usize) {
        let slot = self.leased(lease).and_then(|turn| turn.slots.get_mut(index));
        slot.into_iter().for_each(|slot| slot.state = SlotState::Running);
    }

    /// Records how calls ended, by position. A late result overwrites what a lapse had recorded.
    pub fn end(&mut self, turn: TurnSnapshot, results: &[(usize, CallResult)]) {
        // A turn that has lapsed is settled again, so that its new size counts.
        if let Some(at) = self.settled.iter().position(|(settled, _)| settled.snapshot == turn) {
            self.open.extend(self.settled.remove(at).map(|(turn, _)| turn));
        }
        let Some(turn) = self.open.iter_mut().find(|open| open.snapshot == turn) else { return };
        for (index, result) in results {
            turn.slots.get_mut(*index).into_iter().for_each(|slot| slot.end(result));
        }
        if turn.request().is_none() {
            shrink(turn);
        }
        self.settle();
    }

    /// Ends the call at `index` and those after it with `result`, whether or not its request was
    /// ever recorded. If someone else has decided the request or closed the turn, this gives the
    /// turn instead. It is harmless to repeat after an outage.
    pub fn withdraw(&mut self, lease: Lease, index: usize, result: &CallResult) -> Option<Turn> {
        let turn = self.turns_mut().find(|turn| turn.snapshot == lease.turn)?;
        let is_ours = turn.lease() == lease
            && match &turn.slots.get(index)?.state {
                SlotState::Ended(ended) => ended.reason == Some(Reason::StoreUnavailable),
                _ => true,
            };
        turn.is_owed &= !is_ours && !turn.has_ended();
        if !is_ours {
            return Some(turn.view());
        }
        let results: Vec<_> = (index..turn.slots.len()).map(|at| (at, result.clone())).collect();
        self.end(lease.turn, &results);
        None
    }

    /// The driver has gone, and has ended the calls that it began. The next sweep ends the others.
    pub fn abandon(&mut self, lease: Lease) {
        let Some(turn) = self.leased(lease) else { return };
        turn.lapses_at_ms = ABANDONED;
        for slot in turn.slots.iter_mut().filter(|slot| matches!(slot.state, SlotState::Running)) {
            slot.state = SlotState::Held { arguments: None, decided: None };
        }
    }

    /// Closes the turns that have lapsed.
    pub fn sweep(&mut self, now: u64) -> Vec<Closed> {
        let may_lapse = !self.is_logged;
        self.close(|turn| may_lapse && turn.lapses_at_ms <= now, Reason::ApprovalExpired)
    }

    /// Closes the open turns, but for those whose drivers can be relied on to end them.
    pub fn interrupt(&mut self, has_driver: impl Fn(Lease) -> bool) -> Vec<Closed> {
        self.close(|turn| !has_driver(turn.lease()), Reason::Interrupted)
    }

    /// The turn, whoever holds its lease.
    pub fn find(&mut self, turn: TurnSnapshot) -> Option<&mut TurnRecord> {
        self.turns_mut().find(|own| own.snapshot == turn)
    }

    /// Removes a turn that has no driver. Its calls that have not started end with `not_started`.
    pub fn take(&mut self, turn: TurnSnapshot, not_started: &CallResult) -> Option<Closed> {
        let open = self.open.iter().position(|open| open.snapshot == turn);
        let mut turn = match open {
            Some(at) => self.open.remove(at),
            None => {
                let at = self.settled.iter().position(|(settled, _)| settled.snapshot == turn)?;
                self.settled.remove(at)?.0
            }
        };
        let is_certain = turn.lapses_at_ms == ABANDONED || turn.request().is_some();
        let calls = turn.end_all(not_started);
        Some(Closed { turn, calls, is_certain })
    }

    /// Forgets the oldest settled turns, until at most `turns` are left and they fit the budget.
    /// A turn that is owed to the host is kept in preference to one that is not.
    pub fn trim(&mut self, turns: usize) {
        self.settled.retain(|(turn, bytes)| turn.is_owed || *bytes <= MAX_SETTLED_BYTES);
        let mut total: usize = self.settled.iter().map(|(_, bytes)| bytes).sum();
        while self.settled.len() > turns || total > MAX_SETTLED_BYTES && self.settled.len() > 1 {
            let oldest = self.settled.iter().position(|(turn, _)| !turn.is_owed);
            let oldest = oldest.filter(|at| at + 1 < self.settled.len()).unwrap_or(0);
            total -= self.settled.remove(oldest).map_or(0, |(_, bytes)| bytes);
        }
    }

    fn close(&mut self, is_due: impl Fn(&TurnRecord) -> bool, reason: Reason) -> Vec<Closed> {
        let mut closed = Vec::new();
        for turn in self.open.iter_mut().filter(|turn| is_due(turn)) {
            let is_certain = turn.lapses_at_ms == ABANDONED || turn.request().is_some();
            let calls = turn.end_all(&CallResult::of(reason));
            if reason == Reason::Interrupted {
                turn.stops_at = Some(calls.first().map_or(turn.slots.len(), |first| *first));
            }
            closed.push(Closed { turn: turn.clone(), calls, is_certain });
        }
        self.settle();
        closed
    }

    fn turns_mut(&mut self) -> impl Iterator<Item = &mut TurnRecord> {
        self.open.iter_mut().chain(self.settled.iter_mut().map(|(turn, _)| turn))
    }

    fn leased(&mut self, lease: Lease) -> Option<&mut TurnRecord> {
        self.open.iter_mut().find(|turn| turn.lease() == lease)
    }

    /// Moves the finished turns to `settled`.
    fn settle(&mut self) {
        let before = self.settled.len();
        self.settled.extend(self.open.extract_if(.., |turn| turn.has_ended()).map(sized));
        if self.settled.len() > before && !self.is_logged {
            self.trim(MAX_SETTLED);
        }
    }
}

fn sized(turn: TurnRecord) -> (TurnRecord, usize) {
    let bytes = stored_bytes(&turn);
    (turn, bytes)
}
