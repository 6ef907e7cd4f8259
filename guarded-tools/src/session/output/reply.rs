//! A model's turn: its calls, its text, and the echo of it for the next request.

use serde_json::Value;

use super::outcome::ToolCall;

/// One complete turn of a model, from [`Provider::parse`](crate::Provider::parse) or
/// [`ReplyStream::finish`](crate::ReplyStream::finish).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub(crate) calls: Vec<ToolCall>,
    pub(crate) text: String,
    pub(crate) raw_text: String,
    pub(crate) messages: Vec<Value>,
    pub(crate) paused: bool,
    pub(crate) external: bool,
}

impl Reply {
    /// What approval requests and [`Session::sources`](crate::Session::sources) call the provider's
    /// own tools.
    pub(crate) const SOURCE: &str = "provider_tools";

    pub(crate) const EMPTY: Self = Self {
        calls: Vec::new(),
        text: String::new(),
        raw_text: String::new(),
        messages: Vec::new(),
        paused: false,
        external: false,
    };

    /// The calls that are the session's to run, with their arguments as the model wrote them.
    /// Calls of the provider's own tools are not among them.
    pub fn calls(&self) -> &[ToolCall] {
        &self.calls
    }

    /// What the model said to the user, fit for a screen: as from [`reveal`](crate::reveal), but
    /// with its newlines and tabs. Empty if it said nothing.
    ///
    /// It lacks what the API marks as reasoning, and a `<think>` or `<thinking>` block at its start.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// [`text`](Self::text) with every character as the model wrote it, for a program to read.
    pub fn raw_text(&self) -> &str {
        &self.raw_text
    }

    /// The turn as received, with its signatures and unknown fields, to append to the history.
    ///
    /// It differs only where the next request would fail: a call gets an id, a name and arguments
    /// that the API takes, a missing field that a request must have is added, and what a request
    /// must not have, such as blank text, is left out.
    pub fn messages(&self) -> &[Value] {
        &self.messages
    }

    /// Whether the provider paused the turn, to run its own tools or to compact the history. The
    /// model has not finished: append [`messages`](Self::messages) and send the request again.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether the provider's own tools, such as a web search, had a part in this turn. The model
    /// has then read text that never passed the session.
    ///
    /// [`Session::answer`](crate::Session::answer) records that. A kind of content that is new to
    /// this library counts too.
    pub fn has_external_data(&self) -> bool {
        self.external
    }
}
