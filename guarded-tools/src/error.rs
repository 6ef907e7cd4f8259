use std::error::Error as StdError;
use std::fmt;
use std::sync::Arc;

/// An error of a method that the host called.
///
/// A bad call from the model never causes one. That gives an [`Outcome`](crate::Outcome), which
/// goes back to the model.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn StdError + Send + Sync>>,
}

/// The kind of an [`Error`], for hosts that react to some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The session has no tool of this name.
    UnknownTool,
    /// The session has no approval request with this id, or has forgotten it.
    UnknownApproval,
    /// The agent is not granted `external_data`.
    NotGranted,
    /// The store has no session with this id.
    SessionNotFound,
    /// The store has a session with this id already.
    SessionExists,
    /// The session's id is empty, longer than 255 bytes or has a NUL in it.
    InvalidSessionId,
    /// The stored session belongs to an agent of another name.
    WrongAgent,
    /// The stored session belongs to a conversation, so it cannot be opened as a plain session.
    IsConversation,
    /// The question was decided or withdrawn before, and this decision changed nothing.
    AlreadyDecided,
    /// The conversation's history has reached its limit of 256 MiB.
    HistoryFull,
    /// A message to a conversation has no text.
    EmptyMessage,
    /// A newer version of this library wrote the stored session.
    NewerRecord,
    /// The stored record is not valid, or one of its messages is missing, unreadable or out of
    /// order.
    DamagedRecord,
    /// The store failed or took more than 30 seconds. Trying again may work.
    StoreUnavailable,
    /// The provider returned an error that has no more specific kind.
    ProviderError,
    /// There is no API key, or the provider refused it.
    InvalidKey,
    /// A rate limit or a quota of the provider is used up.
    RateLimited,
    /// The provider is too busy. Trying again later may work.
    Overloaded,
    /// The request is too long for the model, or leaves it no room to finish its turn.
    ContextOverflow,
    /// The connection to the model failed, broke or timed out, or a gateway answered 502 or 504.
    /// Trying again may work.
    ModelUnavailable,
    /// A model's settings cannot work: the base URL is invalid, for example, or the server
    /// redirects.
    InvalidModel,
    /// The response is not in the provider's format.
    MalformedReply,
    /// The response is over 16 MiB, or its turn has over 500,000 JSON values.
    ReplyTooLarge,
    /// The model's turn ended before it was complete, as at a token limit.
    ReplyCutOff,
    /// A filter stopped the model's turn, or the model refused the request.
    ReplyFiltered,
    /// The provider reports a malformed call or a failed schema, or gives a stop reason that this
    /// library does not know. The same request may work on another try.
    ReplyFailed,
    /// The model's turn waits for something that a conversation cannot give, such as the answer to
    /// an `mcp_approval_request`.
    ReplyUnsupported,
    /// The decision cannot be carried out, such as an edit that breaks the tool's rules.
    InvalidDecision,
    /// The permit breaks one of [the rules](crate::Permit#rules), or the session has 256 permits
    /// already.
    InvalidPermit,
    /// The session has no permit with this id, or that permit has ended.
    UnknownPermit,
    /// A step of the plan names an unknown tool or argument, or has a condition that cannot hold.
    InvalidPlan,
    /// An MCP server cannot be started or reached, or does not follow the protocol.
    ServerUnavailable,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), source: None }
    }

    /// For a [`Model`](crate::Model) of your own whose request got no response.
    pub fn model_unavailable(cause: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self::new(ErrorKind::ModelUnavailable, "the model cannot be reached").caused_by(cause)
    }

    pub(crate) fn caused_by(mut self, source: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        self.source = Some(source.into().into());
        self
    }

    #[cfg(feature = "http")]
    pub(crate) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { message: reword(&self.message), ..self }
    }

    /// For the several callers who waited on one round trip to a store.
    pub(crate) fn duplicate(&self) -> Self {
        Self { kind: self.kind, message: self.message.clone(), source: self.source.clone() }
    }

    /// What went wrong, as a value to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}
