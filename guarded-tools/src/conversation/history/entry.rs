//! What the log holds. An entry never changes once it is there.

use serde_json::Value;

use crate::output::CallResult;
use crate::session::state::Settled;
use crate::{Provider, ToolCall};

/// About what the keys and ids around a text, a call or a result take.
pub(super) const OVERHEAD: usize = 64;

pub(crate) enum Entry {
    Text(Text),
    /// The queued texts take their place in the history here.
    Heard,
    Turn(ModelTurn),
    /// One for each call of the latest turn.
    Results(Vec<Ended>),
    Compaction(Compaction),
}

#[derive(Clone)]
pub(crate) struct Text {
    /// `None` for the user.
    pub source: Option<String>,
    pub text: String,
    /// Whether it came during a round, and so waits for a [`Entry::Heard`].
    pub is_queued: bool,
}

#[derive(Clone)]
pub(crate) struct ModelTurn {
    pub provider: Provider,
    pub maker: String,
    /// The digest of the request that it answered.
    pub prefix: u64,
    pub messages: Vec<Value>,
    pub raw_text: String,
    pub calls: Vec<ToolCall>,
    pub is_paused: bool,
    pub continuation_token: Option<String>,
    /// Of the request and the reply together. Zero if the provider did not say.
    pub tokens: u64,
    /// Whether the session had external data by then.
    pub is_exposed: bool,
}

pub(crate) struct Ended {
    pub result: CallResult,
    /// Whether its tool was a sink at the time.
    pub is_sink: bool,
    /// Only a sink's is kept.
    pub idempotency_key: Option<String>,
    pub requests: Vec<Settled>,
}

/// Makes the requests from here on shorter. It names entries by their position in the log.
#[derive(Clone)]
pub(crate) struct Compaction {
    /// The first entry of the tail. `None` if the tail is empty.
    pub tail: Option<usize>,
    /// If set, it stands for all that is before the tail.
    pub summary: Option<String>,
    /// A text that stays after the summary, since it is what the model works on.
    pub pinned: Option<usize>,
    /// The bytes that are left of each result and each outsider's text, before the tail and in it.
    pub head_clip: usize,
    pub tail_clip: usize,
}

impl Entry {
    /// Only a turn has any.
    pub fn calls(&self) -> &[ToolCall] {
        if let Self::Turn(turn) = self { &turn.calls } else { &[] }
    }

    /// About what it takes in a store.
    pub fn bytes(&self) -> usize {
        OVERHEAD
            + match self {
                Self::Text(text) => text.text.len(),
                Self::Heard => 0,
                Self::Turn(turn) => turn.echo_bytes() + turn.plain_bytes(),
                Self::Results(ended) => ended.iter().map(Ended::bytes).sum(),
                Self::Compaction(compaction) => compaction.summary.as_ref().map_or(0, String::len),
            }
    }
}

impl ModelTurn {
    /// Its size in a request to its maker.
    pub(super) fn echo_bytes(&self) -> usize {
        self.messages.iter().map(json_bytes).sum()
    }

    /// Its size in a request to another model.
    pub(super) fn plain_bytes(&self) -> usize {
        let calls = self.calls.iter().map(|call| call.name().len() + call.arguments().len());
        self.raw_text.len() + calls.map(|bytes| OVERHEAD + bytes).sum::<usize>()
    }
}

impl Ended {
    fn bytes(&self) -> usize {
        let media = self.result.media.iter().map(|medium| medium.bytes().len() / 3 * 4);
        OVERHEAD + self.result.text.len() + media.sum::<usize>()
    }
}

fn json_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 3,
        Value::Array(items) => 2 + items.iter().map(json_bytes).sum::<usize>(),
        Value::Object(fields) => {
            2 + fields.iter().map(|(key, value)| key.len() + 3 + json_bytes(value)).sum::<usize>()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => 5,
    }
}
