//! What a human is asked.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::digest::Digest;
use crate::session::rules::Why;
use crate::sys::clock;

/// A call that waits for a human.
///
/// Its `Display` is a prompt for a terminal, with control, bidirectional and invisible characters
/// escaped. `{:#}` puts each argument on a line of its own, and long text in an indented block. The
/// getters give the text as the model wrote it: escape it for wherever you show it.
///
/// It serializes as an object with a key for each getter. The time is `expires_at_ms`, and
/// `call_id` and `following` are left out when they are empty.
#[derive(Clone, PartialEq, Eq)]
pub struct ApprovalRequest(pub(crate) Arc<Request>);

#[derive(Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Request {
    pub id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub call_id: String,
    pub tool: String,
    pub why: Why,
    pub sources: Vec<String>,
    pub preview: Option<String>,
    pub destinations: Vec<Destination>,
    pub arguments: Value,
    pub idempotency_key: String,
    pub expires_at_ms: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub following: Vec<ApprovalRequest>,
    #[serde(skip)]
    pub binding: Binding,
}

/// What ties a request to the one call that it may run.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Binding {
    /// The call's position in its turn.
    pub index: usize,
    /// JSON text that validates to the request's arguments again.
    pub replay: String,
    pub declaration: Digest,
    /// The call without its computed defaults, for a decline to remember beside what was shown.
    pub call: Digest,
}

/// The value of a `destination` argument: who receives data or money, or what is fetched.
// It has no `Deserialize`, with which anyone could make a destination that is "named".
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Destination {
    pub(in crate::session) path: String,
    pub(in crate::session) value: String,
    pub(in crate::session) named_by_user: bool,
}

impl ApprovalRequest {
    /// What [`resolve`](crate::Session::resolve) takes: random, and valid only in its session.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The provider's id for the call. Empty after [`Session::call`](crate::Session::call).
    pub fn call_id(&self) -> &str {
        &self.0.call_id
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

    /// The turn's later calls that would ask too, as things stand, up to 64. Settle them in the same
    /// step with [`Decision::also`](crate::Decision::also).
    ///
    /// Empty unless the builder has [`look_ahead`](crate::SessionBuilder::look_ahead).
    pub fn following(&self) -> &[ApprovalRequest] {
        &self.0.following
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

impl fmt::Debug for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binding").field("index", &self.index).finish_non_exhaustive()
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
