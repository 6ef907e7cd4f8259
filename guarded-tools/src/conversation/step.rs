//! Where a conversation stands when it gives control back.

use std::fmt;

use serde::Serialize;

use crate::session::grants::check_permit;
use crate::session::guard::Guard;
use crate::{ApprovalRequest, Decision, Origin, Permit};

/// The point at which a [`Conversation`](crate::Conversation) returns to its caller.
///
/// Its `Display` is the answer, the question's prompt, or a sentence about the stop. It serializes
/// as an object with one key, which is `answer`, `question` or `stopped`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[must_use = "it may be a question, which waits for a decision"]
pub enum Step {
    /// The model has finished.
    Answer(Answer),
    /// Calls wait for a human. Give the decision to [`decide`](crate::Conversation::decide).
    Question(Question),
    /// The conversation ended its run without an answer.
    Stopped(StopReason),
}

/// What the model said last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Answer {
    pub(super) text: String,
    #[serde(skip)]
    pub(super) raw_text: String,
    pub(super) has_external_data: bool,
}

/// The calls of one turn that wait for a human.
///
/// Its `Display` and its JSON are those of its first [`ApprovalRequest`], which include the others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Question {
    #[serde(serialize_with = "first")]
    requests: Vec<ApprovalRequest>,
    /// For each request, whether a permit like it can be given.
    #[serde(skip)]
    takes_permit: Vec<bool>,
    #[serde(skip)]
    origins: Vec<Origin>,
}

/// Why a conversation has [stopped](Step::Stopped).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// [`stop`](crate::Conversation::stop) was called, or a decision said [`stop`](Decision::stop).
    Stop,
    /// Another `send` came in meanwhile, and that call now runs the conversation.
    NewMessage,
    /// The model went on calling tools past [`max_steps`](crate::SessionBuilder::max_steps).
    MaxSteps,
    /// The conversation has reached [`max_requests`](crate::ConversationBuilder::max_requests).
    MaxRequests,
    /// The conversation has reached
    /// [`max_tokens_total`](crate::ConversationBuilder::max_tokens_total).
    MaxTokens,
    /// The model called a tool that is [shut](crate::Reason::HandedOff). Bring in a person, and
    /// then call [`reopen`](crate::Conversation::reopen).
    HandOff,
    /// Nobody has spoken yet, so there is nothing to [`resume`](crate::Conversation::resume).
    Empty,
}

impl Answer {
    /// The answer, safe to print as [`Reply::text`](crate::Reply::text) is.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// [`text`](Self::text) with every character as the model wrote it, for a program to read.
    pub fn raw_text(&self) -> &str {
        &self.raw_text
    }

    /// Whether the conversation was [exposed](crate#exposed) before this answer. If so, an outsider
    /// may have steered the text.
    pub fn has_external_data(&self) -> bool {
        self.has_external_data
    }
}

impl Question {
    pub(super) fn new(guard: &Guard, request: ApprovalRequest) -> Self {
        let following = request.following().to_vec();
        let requests: Vec<_> = [request].into_iter().chain(following).collect();
        let takes_permit =
            |request| check_permit(guard, &Permit::like(request).by("anyone")).is_ok();
        let origins = requests.iter().flat_map(ApprovalRequest::origins).cloned().collect();
        Self { takes_permit: requests.iter().map(takes_permit).collect(), origins, requests }
    }

    /// What [`decide`](crate::Conversation::decide) takes. It is the first request's id.
    pub fn id(&self) -> &str {
        self.requests[0].id()
    }

    /// One for each call that asks, in order. To settle them one by one, give the first one's
    /// decision an [`also`](Decision::also) for each of the others.
    pub fn requests(&self) -> &[ApprovalRequest] {
        &self.requests
    }

    /// Where each value of each request came from. A request has its own in
    /// [`origins`](ApprovalRequest::origins).
    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }

    /// Approves every request.
    pub fn approve(&self) -> Decision {
        self.for_all(|_| Decision::approve())
    }

    /// Declines every request.
    pub fn decline(&self) -> Decision {
        self.for_all(|_| Decision::decline())
    }

    /// Approves every request, and gives a [`Permit::like`] for each whose tool takes one. A permit
    /// records who gave it, so you must add [`by`](Decision::by).
    pub fn always(&self) -> Decision {
        self.for_all(|at| match self.takes_permit[at] {
            true => Decision::approve().permit(Permit::like(&self.requests[at])),
            false => Decision::approve(),
        })
    }

    fn for_all(&self, decide: impl Fn(usize) -> Decision) -> Decision {
        let others = self.requests.iter().enumerate().skip(1);
        others.fold(decide(0), |all, (at, request)| all.also(request.id(), decide(at)))
    }
}

fn first<S: serde::Serializer>(all: &[ApprovalRequest], serializer: S) -> Result<S::Ok, S::Error> {
    all[0].serialize(serializer)
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answer(answer) => answer.fmt(f),
            Self::Question(question) => question.fmt(f),
            Self::Stopped(reason) => reason.fmt(f),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.requests[0].fmt(f)
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stop => "Stopped.",
            Self::NewMessage => "Stopped for a new message.",
            Self::MaxSteps => "Stopped: the model has made too many calls.",
            Self::MaxRequests => "Stopped: the model has been asked too often.",
            Self::MaxTokens => "Stopped: the conversation has used up its tokens.",
            Self::HandOff => "Stopped: a person must take over.",
            Self::Empty => "Nobody has spoken yet.",
        })
    }
}
