//! What each API's stream has to do, and the rules that they share.

use super::fields::Fields;
use super::wire::{self, Raw};
use crate::Error;

/// One API's events, so far.
pub(crate) trait Events: Send + Sync {
    /// Takes an event that is no error, and gives the text for the user in it.
    fn push(&mut self, event: Raw) -> Result<String, Error>;

    /// Takes `[DONE]`.
    fn done(&mut self) {}

    /// Whether the event that ends a turn has come.
    fn has_ended(&self) -> bool;

    /// Whether each call that began has ended too. One that has not may lack its arguments.
    fn is_whole(&self) -> bool {
        true
    }

    /// The response. It has all that is kept, so that the limits on it bound the stream.
    fn body(&self) -> String;
}

pub(crate) fn not_after_the_end(has_ended: bool) -> Result<(), Error> {
    match has_ended {
        true => Err(wire::malformed("the turn has ended, and the next needs a stream of its own")),
        false => Ok(()),
    }
}

/// Of the candidates or choices under `key`, the one with index 0.
pub(crate) fn first<'a>(event: &Fields<'a>, key: &str) -> Result<Option<Fields<'a>>, Error> {
    for raw in event.read_or_default::<Vec<Raw>>(key)? {
        let candidate = Fields::of(raw, "a candidate")?;
        if candidate.read_or_default::<u64>("index")? == 0 {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}
