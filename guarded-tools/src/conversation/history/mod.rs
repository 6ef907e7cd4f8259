//! The log of a conversation, and what follows from it: the next request, and a page's messages.

mod entry;
mod format;
mod log;
mod message;
mod shrink;
mod summary;
mod window;

pub(super) use entry::{Compaction, Ended, Entry, ModelTurn, Text};
pub(super) use log::History;
pub(super) use message::describe;
pub use message::{Message, MessageCall, MessageDecision, MessageResult};
pub(super) use shrink::Plan;
pub(super) use summary::{INSTRUCTIONS, Material};
pub(super) use window::BYTES_PER_TOKEN;
