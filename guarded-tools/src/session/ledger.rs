//! The turns that have reached an approval. No I/O and no clock.
//!
//! A call goes `Held → Asked → Running → Ended`, may skip stages, and never goes back. That is why
//! nothing runs twice. Whoever claims a request holds the [`Lease`] and drives the rest of its turn.
//! If they vanish, the turn lapses and is closed: nobody takes it over.

use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::approval::Request;
use super::ending::Ending;
use super::state::Arrival;
use super::{ApprovalRequest, Outcome, Turn};
use crate::Reason;
use crate::digest::Digest;

const MAX_WAITING: usize = 16;
const MAX_SETTLED: usize = 64;
const MAX_SETTLED_BYTES: usize = 4 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ledger {
    open: Vec<TurnRecord>,
    /// Oldest first, kept so that resolving again gives the same answer.
    settled: Vec<TurnRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TurnRecord {
    pub arrival: Arrival,
    claims: u64,
    /// When the request expires or, while none waits, when the driver counts as gone.
    lapses_at_ms: u64,
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Slot {
    pub call_id: String,
    pub tool: String,
    #[serde(deserialize_with = "Option::deserialize")]
    pub approval_id: Option<String>,
    pub stage: Stage,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Stage {
    /// With the arguments as sent, unless they are past a limit.
    Held {
        #[serde(deserialize_with = "Option::deserialize")]
        arguments: Option<String>,
    },
    Asked(Asked),
    Running,
    Ended(Ending),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Asked {
    pub request: Arc<Request>,
    /// JSON text that validates to the request's arguments again.
    pub replay: String,
    pub declaration: Digest,
    /// The call without its computed defaults, for a decline to remember beside what was shown.
    pub call: Digest,
}

/// The right to write to a turn. It ends with the next claim.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lease {
    /// Not only its number, which starts again in a session that takes over a deleted one's id.
    turn: Arrival,
    claims: u64,
}

pub(super) enum Claim {
    /// The caller is the first to decide, and drives the turn from here.
    Won(Won),
    /// Someone else was first, or the request lapsed.
    Lost(Turn),
    Unknown,
}

pub(super) struct Won {
    pub turn: TurnRecord,
    pub index: usize,
    pub asked: Asked,
}

/// A call that a sweep has ended, for the observer.
pub(super) struct Closed {
    pub arrival: Arrival,
    pub index: usize,
    pub slot: Slot,
}

impl Lease {
    /// For the turn's first driver.
    pub fn first(turn: &Arrival) -> Self {
        Self { turn: *turn, claims: 0 }
    }
}

impl Ledger {
    pub fn waiting(&self) -> impl Iterator<Item = ApprovalRequest> {
        let slots = self.open.iter().flat_map(|turn| &turn.slots);
        slots.filter_map(Slot::request)
    }

    /// The request with this id, if it waits.
    pub fn asked(&self, id: &str) -> Option<&Asked> {
        self.open.iter().flat_map(|turn| &turn.slots).find_map(|slot| match &slot.stage {
            Stage::Asked(asked) if asked.request.id == id => Some(asked),
            _ => None,
        })
    }

    pub fn is_full(&self) -> bool {
        self.waiting().count() >= MAX_WAITING
    }

    pub fn insert(&mut self, arrival: Arrival, slots: Vec<Slot>) {
        self.open.push(TurnRecord { arrival, claims: 0, lapses_at_ms: 0, slots });
    }

    /// Makes a held call wait for a human.
    pub fn ask(&mut self, lease: Lease, index: usize, asked: Asked) -> Result<(), Reason> {
        let turn = self.holding(lease, index)?;
        turn.lapses_at_ms = asked.request.expires_at_ms;
        turn.slots[index].approval_id = Some(asked.request.id.clone());
        turn.slots[index].stage = Stage::Asked(asked);
        Ok(())
    }

    /// Renews the lease for a held call, and records its start if it `runs` without approval.
    pub fn take(
        &mut self,
        lease: Lease,
        index: usize,
        runs: bool,
        busy_until: u64,
    ) -> Result<(), Reason> {
        let turn = self.holding(lease, index)?;
        turn.lapses_at_ms = turn.lapses_at_ms.max(busy_until);
        if runs {
            turn.slots[index].stage = Stage::Running;
        }
        Ok(())
    }

    /// Moves a waiting request's call to `stage`. The claimer will write again by `busy_until`.
    pub fn claim(&mut self, id: &str, stage: Stage, busy_until: u64) -> Claim {
        let found = self.open.iter_mut().find_map(|turn| {
            let index = turn.position(id)?;
            let Stage::Asked(asked) = turn.slots[index].stage.clone() else { return None };
            Some((turn, index, asked))
        });
        let Some((turn, index, asked)) = found else { return self.recall(id) };
        turn.slots[index].stage = stage;
        turn.lapses_at_ms = busy_until;
        turn.claims = turn.claims.wrapping_add(1);
        let won = Won { turn: turn.clone(), index, asked };
        self.settle();
        Claim::Won(won)
    }

    /// The answer to a claim on a request that does not wait.
    pub fn recall(&self, id: &str) -> Claim {
        let turn = self.open.iter().chain(&self.settled).find(|turn| turn.position(id).is_some());
        turn.map_or(Claim::Unknown, |turn| Claim::Lost(turn.view()))
    }

    /// Records how calls ended, by position. The truth replaces what a lapse had assumed.
    pub fn end(&mut self, lease: Lease, endings: &[(usize, Ending)]) {
        let Some(turn) = self.leased(lease) else { return };
        for (index, ending) in endings {
            if let Some(slot) = turn.slots.get_mut(*index) {
                slot.stage = Stage::Ended(ending.clone());
            }
        }
        self.settle();
    }

    /// The driver has gone. It has reported its running calls, and the next sweep ends the others.
    pub fn abandon(&mut self, lease: Lease) {
        let Some(turn) = self.leased(lease) else { return };
        turn.lapses_at_ms = 0;
        for (index, slot) in turn.slots.iter_mut().enumerate() {
            if matches!(slot.stage, Stage::Running) {
                slot.stage = Stage::Ended(unknown(&turn.arrival, index));
            }
        }
    }

    /// Closes the turns that have lapsed.
    pub fn sweep(&mut self, now: u64) -> Vec<Closed> {
        let mut closed = Vec::new();
        for turn in self.open.iter_mut().filter(|turn| turn.lapses_at_ms <= now) {
            for (index, slot) in turn.slots.iter_mut().enumerate() {
                slot.stage = Stage::Ended(match slot.stage {
                    Stage::Held { .. } | Stage::Asked(_) => Ending::of(Reason::ApprovalExpired),
                    Stage::Running => unknown(&turn.arrival, index),
                    Stage::Ended(_) => continue,
                });
                closed.push(Closed { arrival: turn.arrival, index, slot: slot.clone() });
            }
        }
        self.settle();
        closed
    }

    /// For a session that lasts for good, whose every call reads and writes the whole record. What
    /// is left covers all the requests that can expire at once.
    #[cfg(feature = "mcp")]
    pub fn shorten_history(&mut self) {
        self.settled.drain(..self.settled.len().saturating_sub(MAX_WAITING));
    }

    fn leased(&mut self, lease: Lease) -> Option<&mut TurnRecord> {
        let mut turns = self.open.iter_mut().chain(&mut self.settled);
        turns.find(|turn| turn.arrival == lease.turn && turn.claims == lease.claims)
    }

    /// The leased turn, unless it has lapsed and no longer holds this call.
    fn holding(&mut self, lease: Lease, index: usize) -> Result<&mut TurnRecord, Reason> {
        let is_held = |slot: &Slot| matches!(slot.stage, Stage::Held { .. });
        let turn = self.leased(lease).filter(|turn| turn.slots.get(index).is_some_and(is_held));
        turn.ok_or(Reason::ApprovalExpired)
    }

    /// Moves the finished turns to `settled` and forgets the oldest there, but never the newest.
    fn settle(&mut self) {
        let before = self.settled.len();
        self.settled.extend(self.open.extract_if(.., |turn| turn.has_ended()));
        if self.settled.len() > before {
            let mut bytes = 0;
            let fit = self.settled.iter().rev().take(MAX_SETTLED).take_while(|turn| {
                bytes += turn.bytes();
                bytes <= MAX_SETTLED_BYTES
            });
            let keep = fit.count().max(1);
            self.settled.drain(..self.settled.len() - keep);
        }
    }
}

impl TurnRecord {
    pub fn lease(&self) -> Lease {
        Lease { turn: self.arrival, claims: self.claims }
    }

    /// The turn as it stands, for someone who does not drive it.
    pub fn view(&self) -> Turn {
        let outcomes = self.slots.iter().enumerate().map(|(index, slot)| {
            let ending = match &slot.stage {
                Stage::Held { .. } | Stage::Asked(_) => Ending::of(Reason::ApprovalRequired),
                Stage::Running => unknown(&self.arrival, index),
                Stage::Ended(ending) => ending.clone(),
            };
            Outcome { approval: slot.request(), ..Outcome::new(&slot.call_id, &slot.tool, ending) }
        });
        Turn { outcomes: outcomes.collect() }
    }

    fn position(&self, approval_id: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.approval_id.as_deref() == Some(approval_id))
    }

    fn has_ended(&self) -> bool {
        self.slots.iter().rev().all(|slot| matches!(slot.stage, Stage::Ended(_)))
    }

    fn bytes(&self) -> usize {
        let bytes = self.slots.iter().map(|slot| {
            let texts = match &slot.stage {
                Stage::Ended(end) => end.text.len() + end.error.as_deref().map_or(0, str::len),
                _ => 0,
            };
            mem::size_of::<Slot>() + slot.call_id.len() + slot.tool.len() + texts
        });
        bytes.sum()
    }
}

impl Slot {
    fn request(&self) -> Option<ApprovalRequest> {
        match &self.stage {
            Stage::Asked(asked) => Some(ApprovalRequest(Arc::clone(&asked.request))),
            _ => None,
        }
    }
}

fn unknown(turn: &Arrival, index: usize) -> Ending {
    Ending::unknown(turn.call_info(index).id())
}
