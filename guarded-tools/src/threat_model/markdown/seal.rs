//! The report's first line: a comment with the format's version and revision, and a checksum.
//!
//! The checksum covers the declarations and the text together. By it, a release that words the
//! report differently still knows one of the same revision to be current and unedited.

use crate::threat_model::document::{Document, FIRST_REVISION, FORMAT, REVISION, VERSION};

pub struct Sealed<'a> {
    pub version: u64,
    pub revision: u64,
    rest_of_line: &'a str,
    pub body: &'a str,
}

pub(in crate::threat_model) fn apply(model: &Document, body: &str) -> String {
    let checksum = checksum(model, body);
    format!("<!-- {FORMAT}, version {VERSION}, revision {REVISION}, {checksum} -->\n{body}")
}

pub fn open(report: &str) -> Option<Sealed<'_>> {
    let (line, body) = report.split_once('\n')?;
    let line = line.strip_prefix("<!-- ")?.strip_prefix(FORMAT)?.strip_prefix(", version ")?;
    let (version, rest_of_line) = line.split_once([',', ' '])?;
    let revision = match rest_of_line.strip_prefix(" revision ") {
        Some(rest) => rest.split_once(',')?.0.parse().ok()?,
        None => FIRST_REVISION,
    };
    Some(Sealed { version: version.parse().ok()?, revision, rest_of_line, body })
}

impl Sealed<'_> {
    pub(in crate::threat_model) fn describes(&self, model: &Document) -> bool {
        self.rest_of_line.contains(&checksum(model, self.body))
    }
}

/// FNV-1a, which is part of the format. It notices drift, and is no signature.
fn checksum(model: &Document, body: &str) -> String {
    let Document { agent, tools, sub_agents, .. } = model;
    let facts = match sub_agents.is_empty() {
        true => serde_json::to_string(&(agent, tools)),
        false => serde_json::to_string(&(agent, tools, sub_agents)),
    };
    let facts = facts.expect("plain data serializes");
    let bytes = facts.bytes().chain(body.trim().bytes());
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("checksum {hash:016x}")
}
