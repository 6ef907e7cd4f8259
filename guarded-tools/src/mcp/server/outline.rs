//! Finds out whom to answer when a message cannot be parsed, or is too long to keep.

use std::collections::BTreeMap;

use rmcp::model::RequestId;
use serde_json::value::RawValue;

const MAX_BYTES: usize = 16 << 10;
const MAX_STRING_BYTES: usize = 4 << 10;

/// The top level of a JSON text, with each object or list below it left empty.
///
/// The id can stand after the parameters, as the official TypeScript client writes it, so the whole
/// message is scanned. Only the outline is kept.
#[derive(Default)]
pub(super) struct Outline {
    text: Vec<u8>,
    depth: usize,
    /// Where in `text` the string that is being scanned starts.
    string: Option<usize>,
    is_escaped: bool,
}

/// What a message was meant to be.
pub(super) enum Intent {
    /// A request, or anything that is not clearly one of the others.
    Request(Option<RequestId>),
    Response(RequestId),
    /// A notification, or a response to nothing.
    OneWay,
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.scan(bytes);
        outline
    }

    pub fn scan(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match (self.string, byte) {
                (Some(_), _) if self.is_escaped => self.is_escaped = false,
                (Some(_), b'\\') => self.is_escaped = true,
                (Some(start), b'"') => {
                    self.string = None;
                    if self.text.len() - start > MAX_STRING_BYTES {
                        self.text.splice(start.., *b"null");
                        continue;
                    }
                }
                (Some(start), _) if self.text.len() - start > MAX_STRING_BYTES => continue,
                (Some(_), _) => {}
                (None, b'"') => self.string = Some(self.text.len()),
                (None, b'{' | b'[') => self.depth += 1,
                (None, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                (None, _) if byte.is_ascii_whitespace() => continue,
                (None, _) => {}
            }
            if depth_before.min(self.depth) <= 1 && self.text.len() < MAX_BYTES {
                self.text.push(byte);
            }
        }
    }

    pub fn intent(mut self) -> Intent {
        // A message that was cut off in its parameters may have had its id before them.
        if self.depth > 1 {
            self.text.pop();
            self.text.push(b'0');
        }
        if self.depth > 0 {
            self.text.push(b'}');
        }
        let text = String::from_utf8_lossy(&self.text);
        let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(&text) else {
            return Intent::Request(None);
        };
        let id = fields.get("id").and_then(|id| serde_json::from_str(id.get()).ok());
        let has = |key| fields.contains_key(key);
        match (has("method"), has("result") || has("error")) {
            (true, _) if !has("id") => Intent::OneWay,
            (false, true) => id.map_or(Intent::OneWay, Intent::Response),
            _ => Intent::Request(id),
        }
    }
}
