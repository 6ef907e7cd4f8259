//! An entry as a store holds it, in format 1.
//!
//! An `Option` in these types has `deserialize_with`, because serde would else read a lost key as
//! `None`. A key that may be missing has `default`.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::entry;
use crate::session::persist::{StoredResult, StoredSettled};
use crate::{Error, ErrorKind, StoreError, ToolCall};

const FORMAT: u64 = 1;

#[derive(Deserialize)]
struct Header {
    format: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Message {
    format: u64,
    entry: Entry,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Entry {
    Text {
        #[serde(deserialize_with = "Option::deserialize")]
        source: Option<String>,
        text: String,
        is_queued: bool,
    },
    Heard,
    Turn(Turn),
    Results(Vec<Ended>),
    Compaction {
        #[serde(deserialize_with = "Option::deserialize")]
        tail: Option<usize>,
        #[serde(deserialize_with = "Option::deserialize")]
        summary: Option<String>,
        #[serde(deserialize_with = "Option::deserialize")]
        pinned: Option<usize>,
        head_clip: usize,
        tail_clip: usize,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Turn {
    #[serde(with = "Provider")]
    provider: crate::Provider,
    maker: String,
    prefix: u64,
    /// Raw, so that the levels around a message do not count towards the parser's limit on depth.
    messages: Vec<Box<RawValue>>,
    text: String,
    calls: Vec<Call>,
    is_paused: bool,
    #[serde(deserialize_with = "Option::deserialize")]
    continuation_token: Option<String>,
    tokens: u64,
    is_exposed: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "crate::Provider", rename_all = "snake_case")]
enum Provider {
    OpenAiResponses,
    OpenAiChat,
    Anthropic,
    Gemini,
    GeminiInteractions,
    Bedrock,
    Mcp,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    id: String,
    tool: String,
    arguments: String,
    #[serde(deserialize_with = "Option::deserialize")]
    caller: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ended {
    result: StoredResult,
    is_sink: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    idempotency_key: Option<String>,
    requests: Vec<StoredSettled>,
}

impl entry::Entry {
    pub fn encode(&self) -> String {
        let message = Message { format: FORMAT, entry: Entry::new(self) };
        serde_json::to_string(&message).expect("an entry has only string keys")
    }

    pub fn decode(text: &str) -> Result<Self, Error> {
        let error = match serde_json::from_str::<Message>(text) {
            Ok(Message { format: FORMAT, entry }) => return entry.restore().map_err(damaged),
            Ok(_) => "it is not in the format that it names".into(),
            Err(error) => StoreError::from(error),
        };
        match serde_json::from_str(text) {
            Ok(Header { format }) if format > FORMAT => {
                let message = format!(
                    "a message of the conversation has format {format}, which this version of \
                     guarded-tools cannot read; upgrade it"
                );
                Err(Error::new(ErrorKind::NewerRecord, message))
            }
            _ => Err(damaged(error)),
        }
    }
}

pub(super) fn damaged(cause: impl Into<StoreError>) -> Error {
    Error::new(ErrorKind::DamagedRecord, "the conversation's messages are damaged").caused_by(cause)
}

impl Entry {
    fn new(entry: &entry::Entry) -> Self {
        match entry {
            entry::Entry::Text(text) => {
                let entry::Text { source, text, is_queued } = text.clone();
                Self::Text { source, text, is_queued }
            }
            entry::Entry::Heard => Self::Heard,
            entry::Entry::Turn(turn) => Self::Turn(Turn::new(turn)),
            entry::Entry::Results(ended) => Self::Results(ended.iter().map(Ended::new).collect()),
            entry::Entry::Compaction(compaction) => {
                let entry::Compaction { tail, summary, pinned, head_clip, tail_clip } =
                    compaction.clone();
                Self::Compaction { tail, summary, pinned, head_clip, tail_clip }
            }
        }
    }

    fn restore(self) -> Result<entry::Entry, &'static str> {
        Ok(match self {
            Self::Text { source, text, is_queued } => {
                entry::Entry::Text(entry::Text { source, text, is_queued })
            }
            Self::Heard => entry::Entry::Heard,
            Self::Turn(turn) => entry::Entry::Turn(turn.restore()),
            Self::Results(ended) => entry::Entry::Results(
                ended.into_iter().map(Ended::restore).collect::<Result<_, _>>()?,
            ),
            Self::Compaction { tail, summary, pinned, head_clip, tail_clip } => {
                let compaction = entry::Compaction { tail, summary, pinned, head_clip, tail_clip };
                entry::Entry::Compaction(compaction)
            }
        })
    }
}

impl Turn {
    fn new(turn: &entry::ModelTurn) -> Self {
        let messages =
            turn.messages.iter().map(|message| to_raw_value(message).expect("it is JSON"));
        let calls = turn.calls.iter().map(|call| Call {
            id: call.id().to_owned(),
            tool: call.name().to_owned(),
            arguments: call.arguments().to_owned(),
            caller: call.caller().map(Into::into),
        });
        Self {
            provider: turn.provider,
            maker: turn.maker.clone(),
            prefix: turn.prefix,
            messages: messages.collect(),
            text: turn.raw_text.clone(),
            calls: calls.collect(),
            is_paused: turn.is_paused,
            continuation_token: turn.continuation_token.clone(),
            tokens: turn.tokens,
            is_exposed: turn.is_exposed,
        }
    }

    fn restore(self) -> entry::ModelTurn {
        let Self { provider, maker, prefix, is_paused, continuation_token, tokens, .. } = self;
        let messages = self.messages.iter().map(|message| serde_json::from_str(message.get()));
        let calls = self.calls.into_iter().map(|Call { id, tool, arguments, caller }| {
            ToolCall::new(id, tool, arguments).with_caller(caller)
        });
        entry::ModelTurn {
            provider,
            maker,
            prefix,
            // If one is nested too deeply to read, the turn's text and calls stand for them.
            messages: messages.collect::<Result<_, _>>().unwrap_or_default(),
            raw_text: self.text,
            calls: calls.collect(),
            is_paused,
            continuation_token,
            tokens,
            is_exposed: self.is_exposed,
        }
    }
}

impl Ended {
    fn new(ended: &entry::Ended) -> Self {
        Self {
            result: StoredResult::new(&ended.result),
            is_sink: ended.is_sink,
            idempotency_key: ended.idempotency_key.clone(),
            requests: ended.requests.iter().map(StoredSettled::new).collect(),
        }
    }

    fn restore(self) -> Result<entry::Ended, &'static str> {
        let Self { result, is_sink, idempotency_key, requests } = self;
        let requests = requests.into_iter().map(StoredSettled::restore).collect();
        Ok(entry::Ended { result: result.restore()?, is_sink, idempotency_key, requests })
    }
}
