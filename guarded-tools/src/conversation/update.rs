//! What a screen can show while a conversation runs.

use crate::Event;

pub(super) type OnUpdate = dyn Fn(Update<'_>) + Send + Sync;

/// What [`on_update`](crate::ConversationBuilder::on_update) gets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Update<'a> {
    /// The next piece of the model's text, safe to print. If the request then fails or is stopped,
    /// the history does not keep this text.
    Text(&'a str),
    /// A tool of the agent or of a sub-agent starts. The observer gets the same event.
    CallStarted(&'a Event),
    /// A call has its result, whether or not it started. The observer gets the same event.
    CallEnded(&'a Event),
}
