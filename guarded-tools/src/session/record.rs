//! The stored form of a session. Any change to what [`State`] serializes is a new format.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::state::State;
use crate::text::shorten;
use crate::{Error, ErrorKind};

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record<'a, S> {
    format: u64,
    agent: Cow<'a, str>,
    /// Random, and fixed when the session is created.
    #[serde(with = "hex")]
    instance: u128,
    state: S,
}

/// All that every format has in common.
#[derive(Deserialize)]
struct Header {
    format: u64,
}

pub(super) fn encode(agent: &str, instance: u128, state: &State) -> String {
    let record = Record { format: FORMAT, agent: agent.into(), instance, state };
    serde_json::to_string(&record).expect("a state has only string keys")
}

pub(super) fn decode(agent: &str, text: &str) -> Result<(u128, State), Error> {
    let record: Record<State> =
        serde_json::from_str(text).map_err(|error| match serde_json::from_str(text) {
            Ok(Header { format }) if format != FORMAT => other_format(format),
            _ => damaged().caused_by(error),
        })?;
    if record.format != FORMAT {
        return Err(other_format(record.format));
    }
    if record.agent != agent {
        let owner = shorten(&record.agent);
        let message = format!("the session belongs to agent `{owner}`, not to `{agent}`");
        return Err(Error::new(ErrorKind::WrongAgent, message));
    }
    Ok((record.instance, record.state))
}

fn other_format(format: u64) -> Error {
    if format < FORMAT {
        return damaged();
    }
    let message = format!(
        "the session's record has format {format}, and this version of guarded-tools reads format \
         {FORMAT}; upgrade it"
    );
    Error::new(ErrorKind::NewerRecord, message)
}

fn damaged() -> Error {
    Error::new(ErrorKind::DamagedRecord, "the session's record is damaged")
}

/// A `u128` as text, since not every JSON reader keeps so large a number.
pub(crate) mod hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &u128, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{value:032x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u128, D::Error> {
        u128::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(D::Error::custom)
    }
}
