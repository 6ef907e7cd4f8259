//! The limits on a response, which bound the memory that reading it takes.

use crate::{Error, ErrorKind};

const MAX_BYTES: usize = 16 << 20;

/// A value that is written in two bytes takes 72 as a `Value`, so bytes alone bound too little.
const MAX_VALUES: usize = 500_000;

pub(crate) fn check_bytes(bytes: usize) -> Result<(), Error> {
    if bytes > MAX_BYTES {
        let message = format!("the response has {bytes} bytes; the limit is 16 MiB");
        return Err(Error::new(ErrorKind::ReplyTooLarge, message));
    }
    Ok(())
}

pub(crate) fn check_values(json: &str) -> Result<(), Error> {
    let mut scanner = Scanner::default();
    for piece in json.as_bytes().chunks(1 << 16) {
        scanner.feed(piece);
        if scanner.values > MAX_VALUES {
            let message = "the model's turn has too many JSON values; the limit is 500,000";
            return Err(Error::new(ErrorKind::ReplyTooLarge, message));
        }
    }
    Ok(())
}

/// Follows the structure of JSON text that comes in pieces, and keeps none of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scanner {
    in_string: bool,
    escaped: bool,
    depth: usize,
    /// The last byte that is not white space.
    last: u8,
    /// The values inside lists and objects. An empty list or object counts as having one.
    values: usize,
}

impl Scanner {
    pub fn feed(&mut self, piece: &[u8]) {
        for byte in piece {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => self.escaped = *byte == b'\\',
                b',' => self.values += 1,
                b'[' | b'{' => (self.depth, self.values) = (self.depth + 1, self.values + 1),
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if !byte.is_ascii_whitespace() {
                self.last = *byte;
            }
        }
    }

    /// Whether an object could begin here.
    pub fn awaits_value(&self) -> bool {
        !self.in_string && matches!(self.last, b':' | b'[' | b',')
    }

    /// Whether a list or an object has begun and ended.
    pub fn is_closed(&self) -> bool {
        self.values > 0 && self.depth == 0
    }
}
