//! The log of a conversation, and what follows from it: the next request, and a page's messages.

mod decision;
mod entry;
mod format;
mod log;
mod message;
mod shrink;
mod summary;
mod texts;
mod window;

pub(super) use decision::describe;
pub use decision::{MessageDecision, MessageVerdict};
pub(super) use entry::{Compaction, Ended, Entry, ModelTurn, Text};
pub(super) use log::History;
pub(super) use message::OpenTurn;
pub use message::{Message, MessageCall, MessageResult};
pub(super) use shrink::Plan;
pub(super) use summary::{INSTRUCTIONS, Material};
pub(super) use window::BYTES_PER_TOKEN;
