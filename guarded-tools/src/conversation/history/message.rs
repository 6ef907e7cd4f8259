//! The history as a page shows it.

use serde::{Serialize, Serializer};

use super::entry::{Compaction, Ended, Entry};
use super::log::History;
use crate::session::approval::{Answer, Verdict};
use crate::session::state::Settled;
use crate::text::for_screen;
use crate::{Media, Reason, Status, ToolCall};

/// One message of a [`Conversation`](crate::Conversation), the same for every provider.
///
/// It serializes as an object whose `role` is the variant's name in lower case. Every text in it is
/// fit for a screen, as [`Reply::text`](crate::Reply::text) is. HTML is not escaped.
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
    /// What people decided about it. There are several if it asked anew.
    pub decisions: Vec<MessageDecision>,
    /// `None` until the last call of its turn has ended.
    pub result: Option<MessageResult>,
}

/// A human's decision about a [`MessageCall`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MessageDecision {
    /// Whether it was an approval or an edit.
    pub approved: bool,
    /// The arguments that they put in place of the model's.
    pub edit: Option<String>,
    /// Who decided.
    pub by: Option<String>,
    /// Their remark.
    pub message: Option<String>,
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
    /// They serialize as their types alone.
    #[serde(serialize_with = "types")]
    pub media: Vec<Media>,
}

fn types<S: Serializer>(media: &[Media], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(media.iter().map(Media::mime_type))
}

impl History {
    pub fn messages(&self) -> Vec<Message> {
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
        messages
    }
}

impl MessageCall {
    fn new(call: &ToolCall) -> Self {
        let (tool, arguments) = (for_screen(call.name()), for_screen(call.arguments()));
        Self { tool, arguments, decisions: Vec::new(), result: None }
    }

    fn end(&mut self, Ended { result, requests, .. }: &Ended) {
        let answers = requests.iter().filter_map(|settled| settled.answer.as_ref());
        self.decisions = answers.filter_map(MessageDecision::new).collect();
        let (text, media) = (for_screen(&result.text), result.media.to_vec());
        self.result =
            Some(MessageResult { status: result.status(), reason: result.reason, text, media });
    }
}

impl MessageDecision {
    fn new(Answer { verdict, by, message, .. }: &Answer) -> Option<Self> {
        let edit = match verdict {
            Verdict::Approve | Verdict::Decline => None,
            Verdict::Edit(arguments) => Some(for_screen(arguments)),
            Verdict::Unavailable | Verdict::Defer => return None,
        };
        let [by, message] = [by, message].map(|text| text.as_deref().map(for_screen));
        Some(Self { approved: verdict.is_yes(), edit, by, message })
    }
}

/// What became of a request, for someone who decides it too late.
pub(crate) fn describe(settled: &Settled) -> String {
    let Some(Answer { verdict, by, .. }) = &settled.answer else {
        return "it was withdrawn or had expired".to_owned();
    };
    let what = match verdict {
        Verdict::Approve => "approved",
        Verdict::Edit(_) => "approved with an edit",
        Verdict::Decline => "declined",
        Verdict::Unavailable | Verdict::Defer => "closed, since nobody could be asked",
    };
    match by {
        Some(by) => format!("it was {what} by {}", crate::reveal(by)),
        None => format!("it was {what}"),
    }
}
