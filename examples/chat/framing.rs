//! Takes the next event's data from a response's body. `None` is the end of the body.

use std::io::{BufRead, Read};

use crate::Result;

/// Enough for the largest event that a `ReplyStream` takes.
const MAX_EVENT_BYTES: u64 = 17 << 20;

/// An event that the body ends in the middle of is dropped, so the turn counts as cut off.
pub fn server_sent_event(body: &mut dyn BufRead) -> Result<Option<String>> {
    let (mut body, mut data, mut line) = (body.take(MAX_EVENT_BYTES), String::new(), String::new());
    while body.read_line(&mut line)? > 0 {
        if line.trim().is_empty() {
            return Ok(Some(data));
        }
        data.extend(line.strip_prefix("data:"));
        line.clear();
    }
    Ok(None)
}

/// A frame has its length, that of its headers and a checksum, four bytes each. Then come the
/// headers, the JSON, and another checksum. TLS has checked the bytes already.
pub fn aws_event(body: &mut dyn BufRead) -> Result<Option<String>> {
    if body.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut prelude = [[0; 4]; 3];
    body.read_exact(prelude.as_flattened_mut())?;
    let [length, headers, _] = prelude.map(u32::from_be_bytes);
    let mut rest = vec![0; u64::from(length.saturating_sub(12)).min(MAX_EVENT_BYTES) as usize];
    body.read_exact(&mut rest)?;
    let json = rest.get(headers as usize..rest.len().saturating_sub(4));
    Ok(Some(str::from_utf8(json.ok_or("a frame is shorter than its headers")?)?.to_owned()))
}
