//! The history as a page shows it.

use serde::{Serialize, Serializer};

use super::decision::MessageDecision;
use super::entry::{Compaction, Ended, Entry};
use super::log::History;
use crate::session::state::{Settled, TurnSnapshot};
use crate::text::for_screen;
use crate::{Media, Reason, Status, ToolCall};

/// One message of a [`Conversation`](crate::Conversation), the same for every provider.
///
/// It serializes as an object whose `role` is the variant's name in lower case. Every text in it
/// but the `raw_` ones is safe to print, as [`Reply::text`](crate::Reply::text) is. HTML is not
/// escaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// From [`send`](crate::Conversation::send).
    #[non_exhaustive]
    User {
        /// What the user said.
        text: String,
    },
    /// From [`send_external`](crate::Conversation::send_external).
    #[non_exhaustive]
    External {
        /// Who spoke.
        source: String,
        /// What they said, without the mark that the model gets.
        text: String,
    },
    /// One turn of the model.
    #[non_exhaustive]
    Model {
        /// What it said, which may be nothing.
        text: String,
        /// Its calls, in order.
        calls: Vec<MessageCall>,
    },
    /// From here on, the model got this in place of the oldest messages.
    #[non_exhaustive]
    Summary {
        /// The summary, and the list of sinks that had run.
        text: String,
    },
}

/// A call in a [`Message`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MessageCall {
    /// The tool's name as the model sent it.
    pub tool: String,
    /// The JSON text that the model sent.
    pub arguments: String,
    /// [`arguments`](Self::arguments) as they were sent, for a program to parse. It is not serialized.
    #[serde(skip)]
    pub raw_arguments: String,
    /// What [`CallInfo::id`](crate::CallInfo::id) gives the tool. Use it to look up an unknown
    /// outcome. Once the call has a result, this is `None` unless the tool is a [sink](crate#sink).
    pub idempotency_key: Option<String>,
    /// One for each of the call's requests that no longer waits, oldest first. There are several if
    /// the call asked again, as after an expiry.
    pub decisions: Vec<MessageDecision>,
    /// `None` until the last call of its turn has ended.
    pub result: Option<MessageResult>,
}

/// How a [`MessageCall`] ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MessageResult {
    /// Never [`Pending`](Status::Pending).
    pub status: Status,
    /// Why it is not [`Done`](Status::Done).
    pub reason: Option<Reason>,
    /// What the model got.
    pub text: String,
    /// The media that the tool returned. Each serializes as its MIME type, without its bytes.
    #[serde(serialize_with = "types")]
    pub media: Vec<Media>,
}

fn types<S: Serializer>(media: &[Media], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(media.iter().map(Media::mime_type))
}

/// What the session's record knows of a turn whose results the log lacks.
pub(crate) struct OpenTurn {
    pub snapshot: TurnSnapshot,
    /// Those that no longer wait.
    pub requests: Vec<Settled>,
}

impl History {
    /// `open` is the turn that was under way when the log had so many `entries`.
    pub fn messages(&self, entries: u64, open: Option<OpenTurn>) -> Vec<Message> {
        let mut messages = Vec::new();
        for entry in self.in_order() {
            match entry {
                Entry::Text(said) => messages.push(match (&said.source, for_screen(&said.text)) {
                    (Some(source), text) => Message::External { source: for_screen(source), text },
                    (None, text) => Message::User { text },
                }),
                Entry::Turn(turn) => {
                    let calls = turn.calls.iter().map(MessageCall::new).collect();
                    messages.push(Message::Model { text: for_screen(&turn.raw_text), calls });
                }
                Entry::Results(ended) => {
                    if let Some(Message::Model { calls, .. }) = messages.last_mut() {
                        calls.iter_mut().zip(ended).for_each(|(call, ended)| call.end(ended));
                    }
                }
                Entry::Compaction(Compaction { summary: Some(summary), .. }) => {
                    messages.push(Message::Summary { text: for_screen(summary) });
                }
                Entry::Heard | Entry::Compaction(_) => {}
            }
        }
        if let Some(open) = open.filter(|_| self.is_open_since(entries)) {
            open.annotate(&mut messages);
        }
        messages
    }
}

impl MessageCall {
    fn new(call: &ToolCall) -> Self {
        Self {
            tool: for_screen(call.name()),
            arguments: for_screen(call.arguments()),
            raw_arguments: call.arguments().to_owned(),
            idempotency_key: None,
            decisions: Vec::new(),
            result: None,
        }
    }

    fn end(&mut self, Ended { result, idempotency_key, requests, .. }: &Ended) {
        self.idempotency_key.clone_from(idempotency_key);
        self.decisions = requests.iter().map(MessageDecision::new).collect();
        let (text, media) = (for_screen(&result.text), result.media.to_vec());
        self.result =
            Some(MessageResult { status: result.status(), reason: result.reason, text, media });
    }
}

impl OpenTurn {
    /// Adds what is known of the last turn among `messages`.
    fn annotate(&self, messages: &mut [Message]) {
        let calls = messages.iter_mut().rev().find_map(|message| match message {
            Message::Model { calls, .. } => Some(calls),
            _ => None,
        });
        let Some(calls) = calls else { return };
        for (index, call) in calls.iter_mut().enumerate() {
            call.idempotency_key = Some(self.snapshot.idempotency_key(index));
        }
        for settled in &self.requests {
            if let Some(call) = calls.get_mut(settled.index) {
                call.decisions.push(MessageDecision::new(settled));
            }
        }
    }
}
