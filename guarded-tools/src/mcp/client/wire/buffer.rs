//! Gathers one line, body or event, up to the limits.

use super::message::Message;
use super::outline::Outline;
use super::repair::repair;
use crate::mcp::client::limits::{MAX_MESSAGE_BYTES, MAX_VALUES};

#[derive(Default)]
pub struct Buffer {
    /// Empty once a limit is passed.
    bytes: Vec<u8>,
    length: usize,
    outline: Outline,
}

impl Buffer {
    pub fn push(&mut self, piece: &[u8]) {
        self.length = self.length.saturating_add(piece.len());
        self.outline.feed(piece);
        match self.excess() {
            Some(_) => self.bytes = Vec::new(),
            None => self.bytes.extend_from_slice(piece),
        }
    }

    /// The limit that the message has passed.
    pub fn excess(&self) -> Option<String> {
        if self.length > MAX_MESSAGE_BYTES {
            return Some(format!("it is larger than {} MiB", MAX_MESSAGE_BYTES >> 20));
        }
        let has_too_many = self.outline.values() > MAX_VALUES;
        has_too_many.then(|| format!("it has more than {MAX_VALUES} JSON values"))
    }

    /// Empties the buffer. `None` if it held nothing that needs an answer or is one.
    pub fn take(&mut self) -> Option<Message> {
        let excess = self.excess();
        let Self { bytes, outline, .. } = std::mem::take(self);
        let why = match excess {
            Some(excess) => excess,
            None => match Message::read(&repair(&bytes)) {
                Ok(message) => return message,
                Err(error) => format!("it is not valid JSON: {error}"),
            },
        };
        Some(Message::read(&outline.top()).ok()??.unreadable(why))
    }
}
