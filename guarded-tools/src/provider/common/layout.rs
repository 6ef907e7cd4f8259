//! How one API's request is laid out. In a template, `$` stands for a JSON string.

use serde_json::Value;

use super::body::{Body, Roles};
use super::form::Form;
use super::result::ToolResult;

/// What Gemini takes in place of a signature on a call that it did not make.
pub(crate) const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(crate) struct Layout {
    /// Opens the body. It may name the model.
    pub start: &'static str,
    /// What comes before and after the definitions.
    pub tools: [&'static str; 2],
    /// Stands in for no definitions, in a history that has calls.
    pub no_tools: &'static str,
    /// Has the system text, and opens the list of messages.
    pub with_system: &'static str,
    pub without_system: &'static str,
    pub roles: Option<&'static Roles>,
    pub user: &'static str,
    /// Writes what [`Api::results`](super::api::Api::results) has for a
    /// [plain](ToolResult::is_plain) result, without building it first.
    pub plain_result: fn(&mut Body, &ToolResult),
    pub form: &'static Form,
    /// The messages of a turn that another model made. It has text or a call.
    pub rebuild: fn(Option<&str>, Vec<Call>) -> Vec<Value>,
    /// Whether a block is refused once anything before it has changed.
    pub is_bound: Option<fn(&Value) -> bool>,
    /// The field that goes on with a turn in place of its messages.
    pub continuation: Option<&'static str>,
}

/// A call in the API's [`Form`].
pub(crate) struct Call<'a> {
    pub id: &'a str,
    pub name: String,
    pub arguments: Value,
}
