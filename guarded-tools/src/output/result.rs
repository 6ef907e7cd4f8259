//! How a call ended, and every sentence that the guard says to a model.

use std::fmt::Display;

use serde::Serialize;
use serde_json::Value;

use crate::approval::{Answer, Verdict};
use crate::contain::Fault;
use crate::input::{Problem, Refusal};
use crate::{Error, Media, Reason, Status};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CallResult {
    /// `None` for a call that is done.
    pub reason: Option<Reason>,
    /// For the model.
    pub text: String,
    /// For the host.
    pub error: Option<Box<str>>,
    /// Whether the model gets the error too, which makes it one of the call's values.
    pub is_error_visible: bool,
    pub media: Box<[Media]>,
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

impl CallResult {
    #[inline]
    pub fn done(text: String, media: Box<[Media]>) -> Self {
        Self { reason: None, text, error: None, is_error_visible: false, media }
    }

    /// With the usual advice for the reason.
    pub fn of(reason: Reason) -> Self {
        Self::saying(reason, None)
    }

    /// With `message` in place of the usual advice, if there is one.
    pub fn saying(reason: Reason, message: Option<&str>) -> Self {
        Self::new(reason, message.or(advice(reason)), &[])
    }

    pub fn invalid(refusal: &Refusal) -> Self {
        let (listed, found) = (refusal.problems.len(), refusal.found);
        let cut = format!("Nothing ran. These are {listed} of {found} problems. Correct them all.");
        let general = if listed < found { Some(&*cut) } else { advice(refusal.reason()) };
        let particular = refusal.advice();
        let sentences: Vec<_> = general.into_iter().chain(particular.as_deref()).collect();
        let result = Self::new(refusal.reason(), Some(&sentences.join(" ")), &refusal.problems);
        Self { error: refusal.cause.as_deref().map(Into::into), ..result }
    }

    /// Names the tools that there are, so that the model's next try can be right.
    pub fn unknown_tool(offered: &[&str]) -> Self {
        const MAX_NAMES: usize = 40;
        let (named, others) = offered.split_at(offered.len().min(MAX_NAMES));
        let names = named.join(", ");
        let message = match (named.len(), others.len()) {
            (0, _) => return Self::of(Reason::UnknownTool),
            (_, 0) => format!("There is no such tool. Use one of these names exactly: {names}."),
            (_, more) => format!(
                "There is no such tool. Use one of these names exactly: {names}, or one of the \
                 {more} others that you were given."
            ),
        };
        Self::saying(Reason::UnknownTool, Some(&message))
    }

    pub fn too_large(limit: usize) -> Self {
        let message = format!("Nothing ran. Send at most {limit} bytes of arguments.");
        Self::saying(Reason::TooLarge, Some(&message))
    }

    /// A failure with nothing in it that the model may read.
    pub fn failed(reason: Reason, sink_started: bool) -> Self {
        Self::saying(reason, sink_started.then_some(MAY_HAVE_TAKEN_EFFECT))
    }

    pub fn fault(what: &str, fault: &Fault, sink_started: bool) -> Self {
        let reason = match fault {
            Fault::Panicked(_) => Reason::ToolFailed,
            Fault::TimedOut(_) => Reason::TimedOut,
        };
        Self::failed(reason, sink_started).because(format_args!("{what} {fault}"))
    }

    pub fn unsaved(error: &Error) -> Self {
        let result = Self::of(Reason::StoreUnavailable);
        match std::error::Error::source(error) {
            Some(source) => result.because(format_args!("{error}: {source}")),
            None => result.because(error),
        }
    }

    /// The key lets the host ask the system behind the tool what happened.
    pub fn unknown(key: &str) -> Self {
        let error = format_args!("no end is recorded for the call with the idempotency key {key}");
        Self::of(Reason::OutcomeUnknown).because(error)
    }

    /// How a call ends with this answer, unless it is a yes.
    pub fn of_answer(answer: &Answer) -> Option<Self> {
        let reason = match answer.verdict {
            Verdict::Approve | Verdict::Edit(_) => return None,
            Verdict::Decline => Reason::UserDeclined,
            Verdict::Unavailable | Verdict::Defer => Reason::ApprovalUnavailable,
        };
        let result = Self::saying(reason, answer.message.as_deref());
        Some(Self { error: answer.error.as_deref().map(Into::into), ..result })
    }

    pub fn is_unknown(&self) -> bool {
        self.reason == Some(Reason::OutcomeUnknown)
    }

    /// Why the call was refused, in words for a person.
    pub fn for_host(&self) -> String {
        let json: Value = self.text.parse().unwrap_or_default();
        let problems = json["problems"].as_array().into_iter().flatten().map(|problem| {
            let [path, allowed] =
                ["path", "allowed"].map(|key| problem[key].as_str().unwrap_or_default());
            format!("; `{path}` takes {allowed}")
        });
        let error = self.error.iter().map(|error| format!("; {error}"));
        let reason = self.reason.map(|reason| reason.to_string());
        reason.into_iter().chain(problems).chain(error).collect()
    }

    /// Tells the model which `arguments` ran, since a human put them in place of its own.
    pub fn mention_edit(&mut self, arguments: &Value) {
        const EDITED: &str = "A person edited this call. It ran with these arguments instead:";
        self.text = format!("{EDITED} {arguments}\n{}", self.text);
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
        Self { reason: Some(reason), ..Self::done(text, Box::default()) }
    }
}

#[inline]
fn status(reason: Reason) -> Status {
    match reason {
        Reason::ApprovalRequired => Status::Pending,
        Reason::UserDeclined | Reason::Interrupted | Reason::EarlierCallFailed => Status::Cancelled,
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
        Reason::Interrupted => {
            "Nothing ran. The user stopped this turn. Do not repeat the call unasked."
        }
        Reason::PlanRequired => {
            "Nothing ran. Call `declare_plan` first, and then make this call again."
        }
        Reason::OutsidePlan => "Nothing ran. The plan does not allow this call.",
        Reason::EarlierCallFailed => {
            "Nothing ran. An earlier call of this turn did not succeed, and this one may depend on \
             it. Read that result, and make this call again only if it is still right."
        }
        Reason::EarlierCallRunning => {
            "Nothing ran. An earlier call is still running, and nothing else can act until it ends. \
             Tell the user."
        }
    })
}
