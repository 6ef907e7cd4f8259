//! A session as a store holds it, in the oldest format that can hold it.

use serde::Deserialize;

use super::{v1, v2};
use crate::session::state::State;
use crate::{Error, ErrorKind};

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

impl Record {
    pub fn encode(&self) -> String {
        let base = v1::Record::new(&self.agent, self.instance, &self.state);
        let text = match v2::Additions::of(&self.state) {
            None => serde_json::to_string(&base),
            Some(additions) => serde_json::to_string(&v2::Record::new(base, additions)),
        };
        text.expect("a record has only string keys")
    }

    pub fn decode(text: &str) -> Result<Self, Error> {
        // Most records have format 1, and are read once.
        let as_format_1 = match serde_json::from_str::<v1::Record>(text) {
            Ok(record) if record.format == v1::FORMAT => Ok(record),
            Ok(_) => Err(damaged()),
            Err(error) => Err(damaged().caused_by(error)),
        };
        let (agent, instance, state) = match as_format_1 {
            Ok(record) => record.into_parts(),
            Err(error) => match serde_json::from_str(text) {
                Ok(Header { format: v2::FORMAT, revision: Some(v2::REVISION) }) => {
                    let record: v2::Record =
                        serde_json::from_str(text).map_err(|error| damaged().caused_by(error))?;
                    record.into_parts().map_err(|why| damaged().caused_by(why))?
                }
                Ok(Header { format, .. }) if format > v1::FORMAT => return Err(newer(format)),
                _ => return Err(error),
            },
        };
        Ok(Self { agent, instance, state })
    }
}

fn newer(format: u64) -> Error {
    let revision = if format == v2::FORMAT { " in a revision" } else { "" };
    let message = format!(
        "the session's record has format {format}{revision} that this version of guarded-tools \
         cannot read; upgrade it"
    );
    Error::new(ErrorKind::NewerRecord, message)
}

fn damaged() -> Error {
    Error::new(ErrorKind::DamagedRecord, "the session's record is damaged")
}
