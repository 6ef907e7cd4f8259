//! What a screen can show while a conversation runs.

use crate::Event;

pub(super) type OnUpdate = dyn Fn(Update<'_>) + Send + Sync;

/// What [`on_update`](crate::ConversationBuilder::on_update) gets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Update<'a> {
    /// The next piece of the model's text, fit for a screen. If its request then fails or is stopped,
    /// the history does not keep it.
    Text(&'a str),
    /// A tool starts, also one of a sub-agent. This is the observer's event.
    CallStarted(&'a Event),
    /// A call has its result, also if it never started. This is the observer's event.
    CallEnded(&'a Event),
}
