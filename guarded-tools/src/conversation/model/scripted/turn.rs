//! One turn of a script.

use serde_json::Value;

use crate::{ErrorKind, Usage};

/// What a [`ScriptedModel`](crate::ScriptedModel) does with one request.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ScriptedTurn {
    pub(super) text: String,
    pub(super) calls: Vec<(String, Value)>,
    pub(super) is_paused: bool,
    pub(super) failure: Option<ErrorKind>,
    pub(super) usage: Option<Usage>,
}

impl ScriptedTurn {
    /// Says `text`. Unless calls are added, that is the model's answer.
    pub fn say(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Calls one tool.
    pub fn call(tool: impl Into<String>, arguments: Value) -> Self {
        Self::default().and_call(tool, arguments)
    }

    /// Says `text` and pauses, so that the next turn goes on from it.
    pub fn pause(text: impl Into<String>) -> Self {
        Self { is_paused: true, ..Self::say(text) }
    }

    /// Fails the request with an error of this kind.
    pub fn fail(kind: ErrorKind) -> Self {
        Self { failure: Some(kind), ..Self::default() }
    }

    /// Adds a call to the turn.
    pub fn and_call(mut self, tool: impl Into<String>, arguments: Value) -> Self {
        self.calls.push((tool.into(), arguments));
        self
    }

    /// The tokens to report. Without this, four bytes count as a token.
    pub fn usage(self, input: u64, output: u64) -> Self {
        Self { usage: Some(Usage { input, output, cached: 0 }), ..self }
    }
}
