//! A model's turn: its calls, its text, and the echo of it for the next request.

use serde_json::Value;

use super::outcome::ToolCall;
use super::usage::Usage;
use crate::{Error, ErrorKind};

/// One complete turn of a model, from [`Provider::parse`](crate::Provider::parse) or
/// [`ReplyStream::finish`](crate::ReplyStream::finish).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub(crate) calls: Vec<ToolCall>,
    pub(crate) text: String,
    pub(crate) raw_text: String,
    pub(crate) messages: Vec<Value>,
    pub(crate) paused: bool,
    pub(crate) continuation_token: Option<String>,
    pub(crate) external: bool,
    /// What the turn waits for beside its calls. A host with a loop of its own may answer that.
    pub(crate) unanswerable: Option<String>,
    pub(crate) usage: Usage,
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
        continuation_token: None,
        external: false,
        unanswerable: None,
        usage: Usage::NONE,
    };

    /// A turn with calls goes on by their results, and so has no use for a token.
    pub(crate) fn continued_by(self, token: Option<String>) -> Self {
        let continuation_token = token.filter(|_| self.calls.is_empty());
        Self { paused: continuation_token.is_some(), continuation_token, ..self }
    }

    /// The reply, unless it waits for something that no session can give.
    pub(crate) fn answerable(self) -> Result<Self, Error> {
        let Some(what) = self.unanswerable else { return Ok(self) };
        let message = format!("the model's turn has {what}, which a conversation cannot answer");
        Err(Error::new(ErrorKind::ReplyUnsupported, message))
    }

    /// The calls that are the session's to run, with their arguments as the model wrote them.
    /// Calls of the provider's own tools are not among them.
    pub fn calls(&self) -> &[ToolCall] {
        &self.calls
    }

    /// What the model said to the user, which may be empty. It is escaped as by
    /// [`reveal`](crate::reveal), but keeps its newlines and tabs.
    ///
    /// It leaves out what the API marks as reasoning, and a leading `<think>` or `<thinking>`
    /// block.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// [`text`](Self::text) with every character as the model wrote it, for a program to read.
    pub fn raw_text(&self) -> &str {
        &self.raw_text
    }

    /// The turn as received, with its signatures and unknown fields, to append to the history. It
    /// is [repaired](crate::Provider#what-is-repaired) where the next request would otherwise fail.
    pub fn messages(&self) -> &[Value] {
        &self.messages
    }

    /// Whether the provider paused the turn before the model had finished. Append
    /// [`messages`](Self::messages) and send the request again, unless the reply has a
    /// [`continuation_token`](Self::continuation_token).
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Set if Gemini paused a long turn. Send the same request again, with this as its
    /// `continuationToken`, or as `continuation_token` for Interactions. The messages of all those
    /// replies together are the turn.
    pub fn continuation_token(&self) -> Option<&str> {
        self.continuation_token.as_deref()
    }

    /// The tokens that the request took. A stream of Chat Completions has them only if its request
    /// set `stream_options.include_usage`.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Whether [the provider's own tools](crate::Provider#the-providers-own-tools), such as a web
    /// search, took part in this turn. [`Session::answer`](crate::Session::answer) then exposes the
    /// session.
    pub fn has_external_data(&self) -> bool {
        self.external
    }
}
