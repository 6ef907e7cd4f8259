//! A call's result as a request needs it, whether it comes from a turn or from a history.

use std::borrow::Cow;

use crate::{Media, Outcome, Status};

pub(crate) struct ToolResult<'a> {
    pub call_id: Cow<'a, str>,
    pub tool: &'a str,
    pub caller: Option<&'a str>,
    pub is_error: bool,
    pub text: &'a str,
    pub media: &'a [Media],
}

impl ToolResult<'_> {
    /// Whether it is a success with some text and nothing else, as most are.
    pub fn is_plain(&self) -> bool {
        let has_usual_text = self.text.len() < 1 << 20 && !self.text.trim_start().is_empty();
        has_usual_text && !self.is_error && self.caller.is_none() && self.media.is_empty()
    }
}

impl<'a> From<&'a Outcome> for ToolResult<'a> {
    fn from(outcome: &'a Outcome) -> Self {
        Self {
            call_id: outcome.call_id().into(),
            tool: outcome.tool(),
            caller: outcome.caller(),
            is_error: outcome.status() != Status::Done,
            text: outcome.text(),
            media: outcome.media(),
        }
    }
}
