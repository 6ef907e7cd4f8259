//! A conversation's part of the record, as it is stored.

use serde::{Deserialize, Serialize};

use super::hex::Hex;
use super::turn::Decision;
use crate::approval::Answer;
use crate::digest::Digest;
use crate::session::state::{self, Closure, Ledger};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Thread {
    entries: u64,
    bytes: u64,
    phase: Phase,
    #[serde(deserialize_with = "Option::deserialize")]
    driver: Option<Driver>,
    #[serde(deserialize_with = "Option::deserialize")]
    queued: Option<Speaker>,
    #[serde(deserialize_with = "Option::deserialize")]
    unanswered: Option<Hex>,
    #[serde(deserialize_with = "Option::deserialize")]
    halt: Option<Halt>,
    requests: usize,
    tokens: [u64; 3],
    settled: Vec<Settled>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Empty,
    Due,
    /// With the turn's number.
    Calling(u64),
    Answered,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Driver {
    id: Hex,
    lapses_at_ms: u64,
    is_cancelled: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "state::Speaker", rename_all = "snake_case")]
enum SpeakerName {
    Outsider,
    User,
}

#[derive(Serialize, Deserialize)]
struct Speaker(#[serde(with = "SpeakerName")] state::Speaker);

#[derive(Serialize, Deserialize)]
#[serde(remote = "state::Halt", rename_all = "snake_case")]
enum HaltName {
    Steps,
    HandOff,
}

#[derive(Serialize, Deserialize)]
struct Halt(#[serde(with = "HaltName")] state::Halt);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settled {
    index: usize,
    request: String,
    /// The decision, who made it, their message, and whether they stopped the turn.
    #[serde(deserialize_with = "Option::deserialize")]
    answer: Option<(Decision, Option<String>, Option<String>, bool)>,
    /// Without an answer, it has either expired or been withdrawn.
    #[serde(default)]
    is_expired: bool,
    #[serde(default)]
    at_ms: Option<u64>,
}

impl Thread {
    pub fn new(thread: &state::Thread) -> Self {
        Self {
            entries: thread.entries,
            bytes: thread.bytes,
            phase: match thread.phase {
                state::Phase::Empty => Phase::Empty,
                state::Phase::Due => Phase::Due,
                state::Phase::Calling(turn) => Phase::Calling(turn.number),
                state::Phase::Answered => Phase::Answered,
            },
            driver: thread.driver.map(|state::Driver { id, lapses_at_ms, is_cancelled }| Driver {
                id: Hex(id),
                lapses_at_ms,
                is_cancelled,
            }),
            queued: thread.queued.map(Speaker),
            unanswered: thread.unanswered.map(|digest| Hex(digest.0)),
            halt: thread.halt.map(Halt),
            requests: thread.requests,
            tokens: thread.tokens,
            settled: thread.settled.iter().map(Settled::new).collect(),
        }
    }

    pub fn restore(self, ledger: &Ledger) -> Result<state::Thread, &'static str> {
        Ok(state::Thread {
            entries: self.entries,
            bytes: self.bytes,
            unsaved: Vec::new(),
            phase: match self.phase {
                Phase::Empty => state::Phase::Empty,
                Phase::Due => state::Phase::Due,
                Phase::Calling(number) => {
                    let mut turns = ledger.open().chain(ledger.settled()).map(|turn| turn.snapshot);
                    let turn = turns.find(|turn| turn.number == number);
                    state::Phase::Calling(turn.ok_or("the turn under way is lost")?)
                }
                Phase::Answered => state::Phase::Answered,
            },
            driver: self.driver.map(|Driver { id: Hex(id), lapses_at_ms, is_cancelled }| {
                state::Driver { id, lapses_at_ms, is_cancelled }
            }),
            queued: self.queued.map(|speaker| speaker.0),
            unanswered: self.unanswered.map(|hex| Digest(hex.0)),
            halt: self.halt.map(|halt| halt.0),
            requests: self.requests,
            tokens: self.tokens,
            settled: self.settled.into_iter().map(Settled::restore).collect(),
        })
    }
}

impl Settled {
    pub fn new(settled: &state::Settled) -> Self {
        let state::Settled { index, request, closure, at_ms } = settled.clone();
        let is_expired = matches!(closure, Closure::Expired);
        let answer = match closure {
            Closure::Answered(Answer { verdict, by, message, stop, .. }) => {
                Some((Decision::new(&verdict), by, message, stop))
            }
            Closure::Expired | Closure::Withdrawn => None,
        };
        Self { index, request, answer, is_expired, at_ms }
    }

    pub fn restore(self) -> state::Settled {
        let Self { index, request, answer, is_expired, at_ms } = self;
        let closure = match answer {
            Some((decision, by, message, stop)) => {
                let verdict = decision.restore();
                Closure::Answered(Answer { verdict, by, message, stop, error: None })
            }
            None if is_expired => Closure::Expired,
            None => Closure::Withdrawn,
        };
        state::Settled { index, request, closure, at_ms }
    }
}
