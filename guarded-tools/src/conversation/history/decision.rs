//! What became of a request, as a page shows it.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Serialize, Serializer};

use crate::approval::Verdict;
use crate::session::state::{Closure, Settled};
use crate::sys::clock;
use crate::text::for_screen;

/// What became of one request for approval of a [`MessageCall`](crate::MessageCall).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MessageDecision {
    /// The request's [`id`](crate::ApprovalRequest::id).
    pub id: String,
    /// What was decided, or why nothing was.
    pub verdict: MessageVerdict,
    /// When it stopped waiting, if that is recorded. It serializes as `at_ms`, since the Unix epoch.
    #[serde(rename = "at_ms", serialize_with = "millis")]
    pub at: Option<SystemTime>,
    /// The JSON text that a human put in place of the model's arguments.
    pub edit: Option<String>,
    /// [`edit`](Self::edit) as it was given, for a program to parse. It is not serialized.
    #[serde(skip)]
    pub raw_edit: Option<String>,
    /// Who decided.
    pub by: Option<String>,
    /// Their remark.
    pub message: Option<String>,
}

/// Why a request no longer waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MessageVerdict {
    /// A human approved the call, with or without an edit. The call's result says whether it then
    /// ran.
    Approved,
    /// A human said no.
    Declined,
    /// Nobody could be asked.
    Unavailable,
    /// Its time ran out. Until it is asked anew or withdrawn, it is still the conversation's
    /// [`step`](crate::Conversation::step).
    Expired,
    /// A message or a stop withdrew it, or its `approver` function never returned.
    Withdrawn,
}

fn millis<S: Serializer>(at: &Option<SystemTime>, serializer: S) -> Result<S::Ok, S::Error> {
    let since_epoch = at.and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    since_epoch.map(|since| since.as_millis() as u64).serialize(serializer)
}

impl MessageDecision {
    pub(super) fn new(settled: &Settled) -> Self {
        let (verdict, edit, answer) = match &settled.closure {
            Closure::Expired => (MessageVerdict::Expired, None, None),
            Closure::Withdrawn => (MessageVerdict::Withdrawn, None, None),
            Closure::Answered(answer) => {
                let (verdict, edit) = match &answer.verdict {
                    Verdict::Approve => (MessageVerdict::Approved, None),
                    Verdict::Edit(arguments) => (MessageVerdict::Approved, Some(arguments)),
                    Verdict::Decline => (MessageVerdict::Declined, None),
                    Verdict::Unavailable | Verdict::Defer => (MessageVerdict::Unavailable, None),
                };
                (verdict, edit, Some(answer))
            }
        };
        Self {
            id: settled.request.clone(),
            verdict,
            at: settled.at_ms.map(clock::time),
            edit: edit.map(|edit| for_screen(edit)),
            raw_edit: edit.cloned(),
            by: answer.and_then(|answer| answer.by.as_deref()).map(for_screen),
            message: answer.and_then(|answer| answer.message.as_deref()).map(for_screen),
        }
    }
}

/// What became of a request, for someone who decides it too late.
pub(crate) fn describe(settled: &Settled) -> String {
    let MessageDecision { verdict, edit, by, .. } = MessageDecision::new(settled);
    let what = match verdict {
        MessageVerdict::Approved if edit.is_some() => "was approved with an edit",
        MessageVerdict::Approved => "was approved",
        MessageVerdict::Declined => "was declined",
        MessageVerdict::Unavailable => "was closed, since nobody could be asked",
        MessageVerdict::Expired => "had expired",
        MessageVerdict::Withdrawn => "was withdrawn",
    };
    match by {
        Some(by) => format!("it {what} by {}", crate::reveal(&by)),
        None => format!("it {what}"),
    }
}
