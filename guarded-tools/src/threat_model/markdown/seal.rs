//! The report's first line: a comment with the format's version and a checksum.
//!
//! The checksum covers the declarations and the text together. By it, a release that words the
//! report differently still knows an older one to be current and unedited.

use crate::threat_model::{Document, FORMAT, VERSION};

pub struct Sealed<'a> {
    pub version: u64,
    rest_of_line: &'a str,
    body: &'a str,
}

pub(in crate::threat_model) fn apply(model: &Document, body: &str) -> String {
    format!("<!-- {FORMAT}, version {VERSION}, {} -->\n{body}", checksum(model, body))
}

pub fn open(report: &str) -> Option<Sealed<'_>> {
    let (line, body) = report.split_once('\n')?;
    let line = line.strip_prefix("<!-- ")?.strip_prefix(FORMAT)?.strip_prefix(", version ")?;
    let (version, rest_of_line) = line.split_once([',', ' '])?;
    Some(Sealed { version: version.parse().ok()?, rest_of_line, body })
}

impl Sealed<'_> {
    pub(in crate::threat_model) fn describes(&self, model: &Document) -> bool {
        self.rest_of_line.contains(&checksum(model, self.body))
    }
}

/// FNV-1a, which is part of the format. It notices drift, and is no signature.
fn checksum(model: &Document, body: &str) -> String {
    let facts =
        serde_json::to_string(&(&model.agent, &model.tools)).expect("plain data serializes");
    let bytes = facts.bytes().chain(body.trim().bytes());
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("checksum {hash:016x}")
}
