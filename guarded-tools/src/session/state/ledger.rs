//! The turns that have asked for approval.
//!
//! Whoever decides a request holds the turn's [`Lease`] and drives the rest of it. If they vanish,
//! the turn lapses and is closed. Nobody takes it over, so no call runs twice.

use std::collections::VecDeque;

use super::size::{MAX_SETTLED_BYTES, shrink, stored_bytes};
use super::turn::{Decided, Lease, Slot, Stage, TurnRecord, TurnSnapshot};
use crate::Reason;
use crate::session::approval::ApprovalRequest;
use crate::session::output::{CallResult, Turn};

pub(crate) const MAX_WAITING: usize = 16;
/// What the host hears when `MAX_WAITING` requests wait already.
pub(crate) const NO_PLACE: &str = "too many requests wait";
pub(crate) const MAX_SETTLED: usize = 64;

/// The `lapses_at_ms` of a turn whose driver has left it and has reported what it ran.
const ABANDONED: u64 = 0;

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    open: Vec<TurnRecord>,
    /// Oldest first, each with its stored size. They let a late decision get the same answer.
    settled: VecDeque<(TurnRecord, usize)>,
}

/// What came of a decision.
pub(crate) enum Claim<T> {
    /// It was the first, and its caller drives the turn from here.
    Won(T),
    /// Another decision was first, or the request had lapsed.
    Lost(Turn),
    Unknown,
}

/// A turn that was ended by someone who did not drive it.
pub(crate) struct Closed {
    pub turn: TurnRecord,
    /// The calls that were ended.
    pub calls: Vec<usize>,
    /// The request that a host was holding the turn for, if it was.
    pub request: Option<ApprovalRequest>,
    /// False if the driver vanished, and so may have ended and reported these calls itself.
    pub is_certain: bool,
}

impl Ledger {
    pub fn from_turns(open: Vec<TurnRecord>, settled: Vec<TurnRecord>) -> Self {
        let sized = settled.into_iter().map(|turn| {
            let bytes = stored_bytes(&turn);
            (turn, bytes)
        });
        Self { open, settled: sized.collect() }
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

    /// The request with this id and its turn, if it waits.
    pub fn asked(&self, id: &str) -> Option<(&ApprovalRequest, TurnSnapshot)> {
        let mut asked = self.open.iter().filter_map(|turn| Some((turn.request()?, turn.snapshot)));
        asked.find(|(request, _)| request.id() == id)
    }

    /// The turn that has or had a request with this id, as it stands.
    pub fn recall<T>(&self, id: &str) -> Claim<T> {
        let has_it = |slot: &Slot| slot.approval_id.as_deref() == Some(id);
        let turn = self.open().chain(self.settled()).find(|turn| turn.slots.iter().any(has_it));
        turn.map_or(Claim::Unknown, |turn| Claim::Lost(turn.view()))
    }

    pub fn insert(&mut self, snapshot: TurnSnapshot, slots: Vec<Slot>) {
        self.open.push(TurnRecord { snapshot, claims: 0, lapses_at_ms: ABANDONED, slots });
    }

    /// Makes a held call wait for a human until `lapses_at_ms`.
    pub fn ask(
        &mut self,
        lease: Lease,
        request: ApprovalRequest,
        lapses_at_ms: u64,
    ) -> Result<(), Reason> {
        let index = request.0.binding.index;
        let turn = self.holding(lease, index)?;
        turn.lapses_at_ms = lapses_at_ms;
        turn.slots[index].approval_id = Some(request.id().to_owned());
        turn.slots[index].stage = Stage::Asked(request);
        Ok(())
    }

    /// Renews the lease, if the turn still holds this call.
    pub fn hold(&mut self, lease: Lease, index: usize, busy_until: u64) -> Result<(), Reason> {
        let turn = self.holding(lease, index)?;
        turn.lapses_at_ms = turn.lapses_at_ms.max(busy_until);
        Ok(())
    }

    /// Records the start of a held call.
    pub fn start(&mut self, lease: Lease, index: usize) -> Result<(), Reason> {
        self.holding(lease, index)?.slots[index].stage = Stage::Running;
        Ok(())
    }

    /// Sets when a waiting request lapses, from when it does now. Returns whether it waits.
    pub fn renew(&mut self, id: &str, lapses_at_ms: impl FnOnce(u64) -> u64) -> bool {
        let Some((turn, request)) = self.waiting_on(id) else { return false };
        turn.lapses_at_ms = lapses_at_ms(turn.lapses_at_ms).min(request.0.expires_at_ms);
        true
    }

    /// Makes a waiting request lapse at the next sweep.
    pub fn abandon_request(&mut self, id: &str) {
        self.renew(id, |_| ABANDONED);
    }

    /// Moves a waiting request's call to `stage`, attaches the decisions about later calls, and
    /// gives the turn to the caller, who will write again by `busy_until`.
    pub fn claim(
        &mut self,
        id: &str,
        stage: Stage,
        later: &[Decided],
        busy_until: u64,
    ) -> Option<TurnRecord> {
        let (turn, request) = self.waiting_on(id)?;
        turn.slots[request.0.binding.index].stage = stage;
        for decided in later {
            let binding = &decided.request.0.binding;
            if let Some(Slot { stage: stage @ Stage::Held { .. }, .. }) =
                turn.slots.get_mut(binding.index)
            {
                // The arguments as they were shown have their computed defaults filled in.
                let arguments = Some(binding.replay.clone());
                *stage = Stage::Held { arguments, decided: Some(Box::new(decided.clone())) };
            }
        }
        turn.lapses_at_ms = busy_until;
        turn.claims = turn.claims.wrapping_add(1);
        let turn = turn.clone();
        self.settle();
        Some(turn)
    }

    /// Records how calls ended, by position. A late result overwrites what a lapse had recorded.
    pub fn end(&mut self, lease: Lease, results: &[(usize, CallResult)]) {
        // A turn that has lapsed is settled again, so that its new size counts.
        if let Some(at) = self.settled.iter().position(|(turn, _)| turn.lease() == lease) {
            self.open.extend(self.settled.remove(at).map(|(turn, _)| turn));
        }
        let Some(turn) = self.leased(lease) else { return };
        for (index, result) in results {
            if let Some(slot) = turn.slots.get_mut(*index) {
                slot.stage = Stage::Ended(result.clone());
            }
        }
        self.settle();
    }

    /// Ends a request's call and those after it with `result`, whether or not the request was ever
    /// recorded. It is harmless to repeat.
    ///
    /// If someone else has decided the request or closed the turn, this gives the turn instead.
    pub fn withdraw(&mut self, lease: Lease, index: usize, result: &CallResult) -> Option<Turn> {
        let turn = self.open().chain(self.settled()).find(|turn| turn.snapshot == lease.turn)?;
        match &turn.slots.get(index)?.stage {
            Stage::Held { .. } | Stage::Asked(_) if turn.lease() == lease => {}
            Stage::Ended(ended) if turn.lease() == lease && ended.reason == result.reason => {
                return None;
            }
            _ => return Some(turn.view()),
        }
        let results: Vec<_> = (index..turn.slots.len()).map(|at| (at, result.clone())).collect();
        self.end(lease, &results);
        None
    }

    /// The driver has gone. It has reported its running calls, and the next sweep ends the others.
    pub fn abandon(&mut self, lease: Lease) {
        let Some(turn) = self.leased(lease) else { return };
        turn.lapses_at_ms = ABANDONED;
        for (index, slot) in turn.slots.iter_mut().enumerate() {
            if matches!(slot.stage, Stage::Running) {
                slot.stage = Stage::Ended(turn.snapshot.unknown(index));
            }
        }
    }

    /// Closes the turns that have lapsed.
    pub fn sweep(&mut self, now: u64) -> Vec<Closed> {
        self.close(|turn| turn.lapses_at_ms <= now, Reason::ApprovalExpired)
    }

    /// Closes the turns that wait for a human.
    pub fn interrupt(&mut self) -> Vec<Closed> {
        self.close(|turn| turn.request().is_some(), Reason::Interrupted)
    }

    /// Forgets the oldest settled turns, until at most `turns` are left and they fit the budget.
    pub fn trim(&mut self, turns: usize) {
        for (turn, bytes) in &mut self.settled {
            if *bytes > MAX_SETTLED_BYTES && shrink(turn) {
                *bytes = stored_bytes(turn);
            }
        }
        self.settled.retain(|(_, bytes)| *bytes <= MAX_SETTLED_BYTES);
        let mut total = 0;
        let fitting = self.settled.iter().rev().take(turns).take_while(|(_, bytes)| {
            total += bytes;
            total <= MAX_SETTLED_BYTES
        });
        let forgotten = self.settled.len() - fitting.count();
        self.settled.drain(..forgotten);
    }

    fn close(&mut self, is_due: impl Fn(&TurnRecord) -> bool, reason: Reason) -> Vec<Closed> {
        let mut closed = Vec::new();
        for turn in self.open.iter_mut().filter(|turn| is_due(turn)) {
            let is_abandoned = turn.lapses_at_ms == ABANDONED;
            let request = turn.request().filter(|_| !is_abandoned).cloned();
            let mut calls = Vec::new();
            for (index, slot) in turn.slots.iter_mut().enumerate() {
                slot.stage = Stage::Ended(match slot.stage {
                    Stage::Held { .. } | Stage::Asked(_) => CallResult::of(reason),
                    Stage::Running => turn.snapshot.unknown(index),
                    Stage::Ended(_) => continue,
                });
                calls.push(index);
            }
            let is_certain = is_abandoned || request.is_some();
            closed.push(Closed { turn: turn.clone(), calls, request, is_certain });
        }
        self.settle();
        closed
    }

    fn waiting_on(&mut self, id: &str) -> Option<(&mut TurnRecord, ApprovalRequest)> {
        self.open.iter_mut().find_map(|turn| {
            let request = turn.request().filter(|request| request.id() == id)?.clone();
            Some((turn, request))
        })
    }

    fn leased(&mut self, lease: Lease) -> Option<&mut TurnRecord> {
        self.open.iter_mut().find(|turn| turn.lease() == lease)
    }

    /// The leased turn, unless it has lapsed and no longer holds this call.
    fn holding(&mut self, lease: Lease, index: usize) -> Result<&mut TurnRecord, Reason> {
        let is_held = |slot: &Slot| matches!(slot.stage, Stage::Held { .. });
        let turn = self.leased(lease).filter(|turn| turn.slots.get(index).is_some_and(is_held));
        turn.ok_or(Reason::ApprovalExpired)
    }

    /// Moves the finished turns to `settled`.
    fn settle(&mut self) {
        let before = self.settled.len();
        for turn in self.open.extract_if(.., |turn| turn.has_ended()) {
            let bytes = stored_bytes(&turn);
            self.settled.push_back((turn, bytes));
        }
        if self.settled.len() > before {
            self.trim(MAX_SETTLED);
        }
    }
}
