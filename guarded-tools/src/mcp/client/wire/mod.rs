//! Reads a server's bytes before rmcp does.
//!
//! rmcp answers a line of JSON logs with an error, drops a reply that it cannot parse, and takes
//! some 200 bytes for each value in one that it can. It has no setting for any of these. So it is
//! given only well-formed messages of a few values, and a result passes through it as one string.

mod buffer;
mod message;
mod outline;
mod repair;

pub(super) use self::buffer::Buffer;
pub(super) use self::message::{Expected, Message, unpack};
pub(super) use self::outline::Outline;
