//! What a human is asked, and what they answer.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::clock;
use super::ending::Ending;
use crate::Reason;
use crate::text::Revealed;

/// A call that waits for a human.
///
/// Its `Display` is a prompt for a terminal, with control, bidirectional and invisible characters
/// escaped. The getters give the text as the model wrote it: escape it for wherever you show it.
/// It serializes as an object with a key for each getter, the last as `expires_at_ms`.
#[derive(Clone, PartialEq, Eq)]
pub struct ApprovalRequest(pub(super) Arc<Request>);

/// Apart from [`ApprovalRequest`] so that only a stored record can be deserialized into one.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    pub id: String,
    pub tool: String,
    pub why: Why,
    pub sources: Vec<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub preview: Option<String>,
    #[serde(deserialize_with = "stored_destinations")]
    pub destinations: Vec<Destination>,
    pub arguments: Value,
    pub idempotency_key: String,
    pub expires_at_ms: u64,
}

/// Why a call needs approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Why {
    /// The tool is irreversible. The model may have seen external data as well.
    Irreversible,
    /// The tool is a sink, and the model had seen external data when it made the call.
    ExternalData,
}

/// The value of a `destination` argument: who receives data or money, or what is fetched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Destination {
    pub(super) path: String,
    pub(super) value: String,
    pub(super) named_by_user: bool,
}

/// In place of a public `Deserialize`, with which anyone could make a destination that is "named".
fn stored_destinations<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Destination>, D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Stored {
        path: String,
        value: String,
        named_by_user: bool,
    }
    let public = |Stored { path, value, named_by_user }| Destination { path, value, named_by_user };
    Ok(Vec::deserialize(from)?.into_iter().map(public).collect())
}

impl ApprovalRequest {
    /// What [`resolve`](crate::Session::resolve) takes: random, and valid only in its session.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.0.tool
    }

    /// Why the call needs approval.
    pub fn why(&self) -> Why {
        self.0.why
    }

    /// The first 32 tools and host sources that brought in external data before the model made the
    /// call. Empty if it had seen none.
    pub fn sources(&self) -> &[String] {
        &self.0.sources
    }

    /// The sentence from the tool's `preview` function, as it was when the request was made.
    pub fn preview(&self) -> Option<&str> {
        self.0.preview.as_deref()
    }

    /// The call's destinations, in the order of their declaration.
    pub fn destinations(&self) -> &[Destination] {
        &self.0.destinations
    }

    /// The validated arguments, with defaults filled in: exactly what runs.
    pub fn arguments(&self) -> &Value {
        &self.0.arguments
    }

    /// What [`CallInfo::id`](crate::CallInfo::id) will give the tool.
    pub fn idempotency_key(&self) -> &str {
        &self.0.idempotency_key
    }

    /// When it is too late to approve.
    pub fn expires_at(&self) -> SystemTime {
        clock::time(self.0.expires_at_ms)
    }
}

impl Serialize for ApprovalRequest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl fmt::Debug for ApprovalRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for ApprovalRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Prompt { request: self, heard_user: true }.fmt(f)
    }
}

/// A request as text. What a model wrote comes last on its line and cannot break it, so it cannot
/// pose as ours.
pub(crate) struct Prompt<'a> {
    pub request: &'a ApprovalRequest,
    /// Whether the session gets the user's messages, and so can say what they never named.
    pub heard_user: bool,
}

impl fmt::Display for Prompt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Request { tool, why, sources, preview, destinations, arguments, .. } = &*self.request.0;
        write!(f, "`{tool}` needs approval: {why}.")?;
        if let Some(preview) = preview {
            write!(f, "\n  Action: {}", Revealed(preview))?;
        }
        for Destination { path, value, named_by_user } in destinations {
            let named = match (named_by_user, self.heard_user) {
                (true, _) => ", named by the user",
                (false, true) => ", never named by the user",
                (false, false) => "",
            };
            write!(f, "\n  Destination `{path}`{named}: {}", Revealed(value))?;
        }
        if !sources.is_empty() {
            write!(f, "\n  External data came from: {}", Revealed(&sources.join(", ")))?;
        }
        write!(f, "\n  Arguments: {}", Revealed(&arguments.to_string()))
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Irreversible => "it cannot be undone",
            Self::ExternalData => "external data may have steered this call",
        })
    }
}

impl Destination {
    /// Where it stands in the arguments, such as `to` or `recipients[1].address`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The value, as text.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Whether a [`user_message`](crate::Session::user_message) had the value as a whole token.
    /// This informs the human, and never waives an approval.
    pub fn named_by_user(&self) -> bool {
        self.named_by_user
    }
}

/// The answer to an [`ApprovalRequest`].
///
/// ```
/// use guarded_tools::Decision;
///
/// let decision = Decision::decline().by("ada").message("Refund only the shipping.");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Decision {
    /// `None` approves.
    pub(super) refusal: Option<Reason>,
    pub(super) by: Option<String>,
    pub(super) message: Option<String>,
    /// Why there is no human's answer, for the host.
    pub(super) error: Option<String>,
}

impl Decision {
    /// Run the call, once.
    pub fn approve() -> Self {
        Self { refusal: None, by: None, message: None, error: None }
    }

    /// Do not run the call, nor ask about the same one again until the user speaks.
    pub fn decline() -> Self {
        Self { refusal: Some(Reason::UserDeclined), ..Self::approve() }
    }

    /// Nobody could be asked. The call is refused, and the model may make it again.
    pub fn unavailable() -> Self {
        Self { refusal: Some(Reason::ApprovalUnavailable), ..Self::approve() }
    }

    /// Who decided. The observer gets this, and the model does not.
    pub fn by(self, who: impl Into<String>) -> Self {
        Self { by: Some(who.into()), ..self }
    }

    /// A remark for the observer and, unless the call is approved, for the model.
    pub fn message(self, text: impl Into<String>) -> Self {
        Self { message: Some(text.into()), ..self }
    }

    /// How the call ends, unless it is approved.
    pub(super) fn ending(&self) -> Option<Ending> {
        let ending = Ending::saying(self.refusal?, self.message.as_deref());
        Some(Ending { error: self.error.as_deref().map(Into::into), ..ending })
    }
}
