//! A history in no provider's format, and the request that it makes.

use std::borrow::Cow;

use serde_json::Value;

use crate::{Media, Provider, Status, ToolCall};

/// All that a request says.
pub(crate) struct Transcript<'a> {
    /// The name of the model that gets the request.
    pub maker: &'a str,
    pub system: &'a str,
    /// The model's definitions of the tools, as JSON text. They are costly, so make them once.
    pub tools: &'a str,
    pub entries: &'a [Entry<'a>],
}

pub(crate) enum Entry<'a> {
    /// Any text in the user's role: the user's own, an outsider's once it is marked, or a summary.
    User(Cow<'a, str>),
    Model(ModelTurn<'a>),
    /// The results of the turn just before, in the order of its calls, which give them their ids,
    /// tools and callers. A call that has none gets `outcome_unknown`.
    Results(Vec<CallOutput<'a>>),
}

/// What was kept of a [`Reply`](crate::Reply), and of the request that it answered.
pub(crate) struct ModelTurn<'a> {
    pub provider: Provider,
    pub maker: &'a str,
    /// The [`Request::prefix`] of that request. Claude refuses reasoning once anything before it has
    /// changed, as by a compaction, another system text or another tool, so it is then left out.
    pub prefix: u64,
    /// For its maker. Another model gets `raw_text` and `calls`, and so does any if this is empty.
    pub messages: &'a [Value],
    pub raw_text: &'a str,
    pub calls: &'a [ToolCall],
    /// A history that ends in a paused turn gives the request that goes on with it.
    pub is_paused: bool,
    pub continuation_token: Option<&'a str>,
}

pub(crate) struct CallOutput<'a> {
    pub status: Status,
    pub text: Cow<'a, str>,
    /// Past the API's limits for a request, the oldest give way to a sentence.
    pub media: &'a [Media],
}

pub(crate) struct Request {
    /// JSON text, which is a valid request as it stands.
    pub body: String,
    /// A digest of all that the model reads, to keep with its turn.
    pub prefix: u64,
}
