//! A session as a store holds it. Format 3 is written, and the earlier ones are upgraded when read.
//!
//! An `Option` in these types has `deserialize_with`, because serde would else read a lost key as
//! `None`.

mod grants;
mod hex;
mod thread;
mod turn;
mod upgrade;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use self::grants::{Permit, Plans};
use self::hex::Hex;
pub(crate) use self::thread::Settled as StoredSettled;
use self::thread::Thread;
pub(crate) use self::turn::Ended as StoredResult;
use self::turn::Turn;
use crate::digest::Digest;
use crate::session::state::{Ledger, Permits, State, UserText};
use crate::store::StoreError;
use crate::{Error, ErrorKind};

const FORMAT: u64 = 3;

pub(super) struct Record {
    pub agent: String,
    /// Random, and fixed when the session is created.
    pub instance: u128,
    pub state: State,
}

/// All that every format has in common.
#[derive(Deserialize)]
struct Header {
    format: u64,
    revision: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Session {
    format: u64,
    agent: String,
    instance: Hex,
    sources: Vec<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    only: Option<BTreeSet<String>>,
    shut: BTreeSet<String>,
    turns: u64,
    interrupted_through: u64,
    #[serde(deserialize_with = "Option::deserialize")]
    stop: Option<(u64, usize)>,
    unfinished: Vec<Unfinished>,
    steps: usize,
    tries: BTreeMap<String, u64>,
    declined: Vec<Hex>,
    user_text: String,
    permits: Vec<Permit>,
    plans: Plans,
    open: Vec<Turn>,
    settled: Vec<Turn>,
    /// Only a conversation has this key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    conversation: Option<Thread>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Unfinished {
    key: String,
    lapses_at_ms: u64,
}

impl Record {
    pub fn encode(&self) -> String {
        serde_json::to_string(&Session::new(self)).expect("a record has only string keys")
    }

    /// Also says whether the text had an earlier format.
    pub fn decode(text: &str) -> Result<(Self, bool), Error> {
        let error = match serde_json::from_str::<Session>(text) {
            Ok(session) if session.format == FORMAT => {
                return Ok((session.restore().map_err(damaged)?, false));
            }
            Ok(_) => "it is not in the format that it names".into(),
            Err(error) => StoreError::from(error),
        };
        match serde_json::from_str(text) {
            Ok(Header { format: 1, revision: None } | Header { format: 2, revision: Some(1) }) => {
                let upgraded =
                    upgrade::to_format_3(text).ok_or_else(|| damaged("a part is lost"))?;
                let session: Session = serde_json::from_value(upgraded).map_err(damaged)?;
                Ok((session.restore().map_err(damaged)?, true))
            }
            Ok(Header { format: format @ 4.., .. }) => Err(newer(format!("format {format}"))),
            Ok(Header { format: format @ 2, revision: Some(revision @ 2..) }) => {
                Err(newer(format!("format {format} in revision {revision}")))
            }
            _ => Err(damaged(error)),
        }
    }
}

impl Session {
    fn new(Record { agent, instance, state }: &Record) -> Self {
        let unfinished = state.unfinished.clone().into_iter();
        Self {
            format: FORMAT,
            agent: agent.clone(),
            instance: Hex(*instance),
            sources: state.sources.clone(),
            only: state.only.clone(),
            shut: state.shut.clone(),
            turns: state.turns,
            interrupted_through: state.interrupted_through,
            stop: state.stop,
            unfinished: unfinished
                .map(|(key, lapses_at_ms)| Unfinished { key, lapses_at_ms })
                .collect(),
            steps: state.steps,
            tries: state.tries.clone(),
            declined: state.declined.iter().map(|digest| Hex(digest.0)).collect(),
            user_text: state.user_text.0.clone(),
            permits: state.permits.0.iter().map(Permit::new).collect(),
            plans: Plans::new(&state.plans),
            open: state.ledger.open().map(Turn::new).collect(),
            settled: state.ledger.settled().map(Turn::new).collect(),
            conversation: state.thread.as_deref().map(Thread::new),
        }
    }

    /// The error says why a record that has the right keys still cannot be read.
    fn restore(self) -> Result<Record, &'static str> {
        let restore = |turns: Vec<Turn>| turns.into_iter().map(Turn::restore).collect();
        let (open, settled): (Result<Vec<_>, _>, Result<Vec<_>, _>) =
            (restore(self.open), restore(self.settled));
        let (open, settled) = (open?, settled?);
        // The second copy of a turn or a request could be approved again.
        let (mut turns, mut requests) = (BTreeSet::new(), BTreeSet::new());
        let is_unique = open.iter().chain(&settled).all(|turn| {
            turns.insert((turn.snapshot.nonce, turn.snapshot.number))
                && turn.requests.iter().all(|(_, id)| requests.insert(id))
        });
        if !is_unique {
            return Err("a turn or a request is repeated");
        }
        let mut ledger = Ledger::from_turns(open, settled);
        ledger.is_logged = self.conversation.is_some();
        let thread = self.conversation.map(|thread| thread.restore(&ledger)).transpose()?;
        let state = State {
            sources: self.sources,
            only: self.only,
            shut: self.shut,
            turns: self.turns,
            interrupted_through: self.interrupted_through,
            stop: self.stop,
            unfinished: self
                .unfinished
                .into_iter()
                .map(|call| (call.key, call.lapses_at_ms))
                .collect(),
            steps: self.steps,
            tries: self.tries,
            declined: self.declined.into_iter().map(|hex| Digest(hex.0)).collect(),
            user_text: UserText(self.user_text),
            permits: Permits(
                self.permits.into_iter().map(Permit::restore).collect::<Result<_, _>>()?,
            ),
            plans: self.plans.restore()?,
            ledger,
            thread: thread.map(Box::new),
        };
        Ok(Record { agent: self.agent, instance: self.instance.0, state })
    }
}

fn newer(format: String) -> Error {
    let message = format!(
        "the session's record has {format}, which this version of guarded-tools cannot read; \
         upgrade it"
    );
    Error::new(ErrorKind::NewerRecord, message)
}

fn damaged(cause: impl Into<StoreError>) -> Error {
    Error::new(ErrorKind::DamagedRecord, "the session's record is damaged").caused_by(cause)
}
