//! Keeps the ledger's turns within their budget, counted as they are stored.

use super::turn::{Slot, SlotState, TurnRecord};
use crate::output::{CallResult, cut};

pub(super) const MAX_SETTLED_BYTES: usize = 4 << 20;
/// For the results of one turn. Every call of the session loads and saves them.
pub(crate) const MAX_RESULT_BYTES: usize = 1 << 20;

/// The most that the keys, ids and numbers of a turn, a call or a medium take in a record.
const OVERHEAD: usize = 192;
/// The most that [`shorten`] adds to a call: two marks of a cut, the end of a wrapper, and the note
/// on its media.
const MARKS: usize = 256;

/// At least the bytes that a settled turn takes in a record.
pub(super) fn stored_bytes(turn: &TurnRecord) -> usize {
    let calls =
        turn.slots.iter().map(|slot| fixed_bytes(slot) + result(slot).map_or(0, result_bytes));
    (2 + turn.requests.len()) * OVERHEAD + calls.sum::<usize>()
}

/// Cuts the longest results until the turn's fit their budget.
pub(super) fn shrink(turn: &mut TurnRecord) {
    let mut room = MAX_RESULT_BYTES;
    let ended = turn.slots.iter_mut().filter_map(|slot| match &mut slot.state {
        SlotState::Ended(result) => Some((result_bytes(result), result)),
        _ => None,
    });
    let mut results: Vec<_> = ended.collect();
    results.sort_by_key(|(bytes, _)| *bytes);
    let mut others = results.len();
    // Going from short to long leaves what a short result does not need to the long ones.
    for (bytes, result) in results {
        let share = room / others;
        if bytes > share + MARKS {
            shorten(result, share);
        }
        room -= bytes.min(share);
        others -= 1;
    }
}

fn shorten(result: &mut CallResult, bytes: usize) {
    let error = result.error.take().map(|error| cut_stored(error.into(), bytes / 2));
    let room = if error.is_some() { bytes / 2 } else { bytes };
    let mut text = cut_stored(std::mem::take(&mut result.text), room);
    // What follows the cut must not count as part of a source's text.
    if text.contains("<external_data source=") && !text.contains("</external_data>") {
        text.push_str("</external_data>");
    }
    if !std::mem::take(&mut result.media).is_empty() {
        text.push_str("\n[the media were too large to keep]");
    }
    (result.text, result.error) = (text, error.map(Into::into));
}

/// Cuts `text` where its stored form reaches `bytes`.
fn cut_stored(text: String, bytes: usize) -> String {
    let mut stored = 0;
    let fitting = text.bytes().take_while(|&byte| {
        stored += escaped_bytes(byte);
        stored <= bytes
    });
    let length = fitting.count();
    cut(text, length)
}

fn result(slot: &Slot) -> Option<&CallResult> {
    match &slot.state {
        SlotState::Ended(result) => Some(result),
        _ => None,
    }
}

fn fixed_bytes(slot: &Slot) -> usize {
    let caller = slot.caller.as_deref().map_or(0, |caller| OVERHEAD + text_bytes(caller));
    OVERHEAD + text_bytes(&slot.call_id) + text_bytes(&slot.tool) + caller
}

pub(crate) fn result_bytes(result: &CallResult) -> usize {
    let media = result.media.iter().map(|medium| {
        let texts = [Some(medium.mime_type()), medium.file_name(), medium.caption_text()];
        let base64 = medium.bytes().len().div_ceil(3) * 4;
        OVERHEAD + base64 + texts.into_iter().flatten().map(text_bytes).sum::<usize>()
    });
    text_bytes(&result.text) + result.error.as_deref().map_or(0, text_bytes) + media.sum::<usize>()
}

fn text_bytes(text: &str) -> usize {
    text.bytes().map(escaped_bytes).sum()
}

/// What a byte takes in a JSON string.
fn escaped_bytes(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..0x20 => 6,
        _ => 1,
    }
}
