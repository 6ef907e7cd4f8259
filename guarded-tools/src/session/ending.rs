//! How a call ended, and every sentence that the guard says to a model.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::contain::Fault;
use crate::input::{Problem, Refusal};
use crate::{Error, Reason, Status};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ending {
    /// `None` for a call that is done.
    #[serde(deserialize_with = "Option::deserialize")]
    pub reason: Option<Reason>,
    /// For the model.
    pub text: String,
    /// For the host.
    #[serde(deserialize_with = "Option::deserialize")]
    pub error: Option<Box<str>>,
}

#[derive(Serialize)]
struct Text<'a> {
    status: Status,
    reason: Reason,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    problems: &'a [Problem],
}

const MAY_HAVE_TAKEN_EFFECT: &str =
    "The call did not finish, and it may have taken effect. Do not repeat it without checking.";

impl Ending {
    #[inline]
    pub fn done(text: String) -> Self {
        Self { reason: None, text, error: None }
    }

    /// With the usual advice for the reason.
    #[cold]
    pub fn of(reason: Reason) -> Self {
        Self::saying(reason, None)
    }

    /// With `message` in place of the usual advice, if there is one.
    #[cold]
    pub fn saying(reason: Reason, message: Option<&str>) -> Self {
        Self::new(reason, message.or(advice(reason)), &[])
    }

    #[cold]
    pub fn invalid(refusal: &Refusal) -> Self {
        let (listed, found) = (refusal.problems.len(), refusal.found);
        let cut = format!("Nothing ran. These are {listed} of {found} problems. Correct them all.");
        let message = if listed < found { Some(&*cut) } else { advice(refusal.reason()) };
        Self::new(refusal.reason(), message, &refusal.problems)
    }

    #[cold]
    pub fn too_large(limit: usize) -> Self {
        let message = format!("Nothing ran. Send at most {limit} bytes of arguments.");
        Self::saying(Reason::TooLarge, Some(&message))
    }

    /// A failure with nothing in it that the model may read.
    #[cold]
    pub fn failed(reason: Reason, sink_started: bool) -> Self {
        Self::saying(reason, sink_started.then_some(MAY_HAVE_TAKEN_EFFECT))
    }

    #[cold]
    pub fn fault(what: &str, fault: &Fault, sink_started: bool) -> Self {
        let reason = match fault {
            Fault::Panicked(_) => Reason::ToolFailed,
            Fault::TimedOut(_) => Reason::TimedOut,
        };
        Self::failed(reason, sink_started).because(format_args!("{what} {fault}"))
    }

    #[cold]
    pub fn unsaved(error: Error) -> Self {
        let ending = Self::of(Reason::StoreUnavailable);
        match std::error::Error::source(&error) {
            Some(source) => ending.because(format_args!("{error}: {source}")),
            None => ending.because(error),
        }
    }

    /// The key lets the host ask the system behind the tool what happened.
    #[cold]
    pub fn unknown(key: &str) -> Self {
        let error = format_args!("no end is recorded for the call with the idempotency key {key}");
        Self::of(Reason::OutcomeUnknown).because(error)
    }

    pub fn because(self, error: impl Display) -> Self {
        Self { error: Some(error.to_string().into()), ..self }
    }

    #[inline]
    pub fn status(&self) -> Status {
        self.reason.map_or(Status::Done, status)
    }

    fn new(reason: Reason, message: Option<&str>, problems: &[Problem]) -> Self {
        let text = Text { status: status(reason), reason, message, problems };
        let text = serde_json::to_string(&text).expect("strings and lists serialize");
        Self { reason: Some(reason), text, error: None }
    }
}

fn status(reason: Reason) -> Status {
    match reason {
        Reason::ApprovalRequired => Status::Pending,
        Reason::UserDeclined => Status::Cancelled,
        Reason::ToolFailed | Reason::TimedOut | Reason::OutcomeUnknown => Status::Failed,
        _ => Status::Refused,
    }
}

fn advice(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::UnknownTool => "There is no such tool. Use only the tools that you were given.",
        Reason::ForbiddenField => "Nothing ran. Send only the fields that the tool declares.",
        Reason::TooLarge
        | Reason::InvalidJson
        | Reason::DuplicateField
        | Reason::MissingField
        | Reason::WrongType
        | Reason::InvalidLength
        | Reason::InvalidValue
        | Reason::EmptyUpdate => "Nothing ran. Correct the arguments and call again.",
        Reason::NotAuthorized => "This call is not allowed. Do not repeat it.",
        Reason::StepLimit => {
            "No more calls are allowed until the user speaks. Answer the user now."
        }
        Reason::HandedOff => "This tool is shut until a person takes over. Tell the user.",
        Reason::ApprovalRequired => "Nothing ran yet. The call waits for a person's decision.",
        Reason::ApprovalUnavailable => {
            "Nothing ran. The call needs a person's approval, and none can be asked. Tell the user."
        }
        Reason::ApprovalExpired => {
            "Nothing ran. The approval that the call waited for has lapsed. Tell the user."
        }
        Reason::UserDeclined => return None,
        Reason::ToolFailed => "The tool failed.",
        Reason::TimedOut => "The tool took too long.",
        Reason::OutcomeUnknown => MAY_HAVE_TAKEN_EFFECT,
        Reason::StoreUnavailable => "Nothing ran. The call could not be recorded. Try again later.",
    })
}
