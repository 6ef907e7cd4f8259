//! Server-sent events, read as bytes. rmcp's parser ends a stream at a byte that is no UTF-8.

use std::mem::take;

use crate::mcp::client::wire::{Buffer, Message};

/// The limit on a line that holds no data.
const MAX_FIELD_BYTES: usize = 4096;

#[derive(Default)]
pub struct Event {
    pub message: Option<Message>,
    pub id: Option<String>,
    pub retry: Option<u64>,
}

#[derive(Default)]
pub struct Events {
    event: Event,
    data: Buffer,
    /// The current line, up to its colon if it holds data.
    line: Vec<u8>,
    follows_return: bool,
}

impl Events {
    /// The events that `chunk` completes.
    pub fn feed(&mut self, chunk: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for piece in chunk.split_inclusive(|byte| matches!(byte, b'\r' | b'\n')) {
            let follows_return =
                std::mem::replace(&mut self.follows_return, piece.ends_with(b"\r"));
            match piece {
                b"\n" if follows_return => {}
                [text @ .., b'\r' | b'\n'] => {
                    self.extend_line(text);
                    events.extend(self.end_line());
                }
                text => self.extend_line(text),
            }
        }
        events
    }

    fn extend_line(&mut self, mut text: &[u8]) {
        while !self.is_in_data()
            && self.line.len() < MAX_FIELD_BYTES
            && let Some(byte) = text.split_off_first()
        {
            self.line.push(*byte);
        }
        if self.is_in_data() {
            self.data.push(text);
        }
    }

    fn is_in_data(&self) -> bool {
        self.line == b"data:" || self.line == b"\xef\xbb\xbfdata:"
    }

    fn end_line(&mut self) -> Option<Event> {
        if self.is_in_data() {
            self.data.push(b"\n");
        }
        let line = take(&mut self.line);
        if line.is_empty() {
            return Some(Event { message: self.data.take(), ..take(&mut self.event) });
        }
        match String::from_utf8_lossy(&line).split_once(':') {
            Some(("id", id)) => self.event.id = Some(id.trim().to_owned()),
            Some(("retry", milliseconds)) => self.event.retry = milliseconds.trim().parse().ok(),
            _ => {}
        }
        None
    }
}
