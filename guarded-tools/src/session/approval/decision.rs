//! What a human answers.

use super::permit::Permit;

/// The answer to an [`ApprovalRequest`](crate::ApprovalRequest).
///
/// ```
/// use guarded_tools::Decision;
///
/// let no = Decision::decline().by("ada").message("Refund only the shipping.").stop();
/// let less = Decision::edit(r#"{"order": 17, "cents": 6000}"#).by("ada");
/// ```
///
/// A decision that cannot be carried out is an error from [`resolve`](crate::Session::resolve), and
/// the request still waits. From an approver it counts as [`unavailable`](Self::unavailable).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Decision {
    pub(crate) answer: Answer,
    pub(in crate::session) permits: Vec<Permit>,
    pub(in crate::session) also: Vec<(String, Decision)>,
}

/// The part of a decision that is about its own call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    pub verdict: Verdict,
    pub by: Option<String>,
    pub message: Option<String>,
    /// Whether the rest of the turn is cancelled.
    pub stop: bool,
    /// Why there is no human's answer, for the host.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Approve,
    Edit(String),
    Decline,
    Unavailable,
    Defer,
}

impl Decision {
    fn new(verdict: Verdict) -> Self {
        let answer = Answer { verdict, by: None, message: None, stop: false, error: None };
        Self { answer, permits: Vec::new(), also: Vec::new() }
    }

    /// Run the call, once. It is authorized and previewed again first, and asks anew if the preview
    /// differs from the one that was shown.
    pub fn approve() -> Self {
        Self::new(Verdict::Approve)
    }

    /// Run the call once, with these arguments in place of the model's.
    ///
    /// `arguments` is JSON text. It must pass every check and `authorize`, and need not fit the
    /// plan. The model's result starts with a line that says what ran.
    pub fn edit(arguments: impl Into<String>) -> Self {
        Self::new(Verdict::Edit(arguments.into()))
    }

    /// Do not run the call, nor the later sinks of its turn that this decision does not approve. The
    /// same call, with the same preview, is not asked about again until the user speaks.
    pub fn decline() -> Self {
        Self::new(Verdict::Decline)
    }

    /// Nobody could be asked. The call is refused, and the model may make it again.
    pub fn unavailable() -> Self {
        Self::new(Verdict::Unavailable)
    }

    /// From an [`approver`](crate::SessionBuilder::approver): leave the call
    /// [`Pending`](crate::Status::Pending), as if there were no approver.
    pub fn defer() -> Self {
        Self::new(Verdict::Defer)
    }

    /// Who decided. The observer gets this, and the model does not.
    pub fn by(mut self, who: impl Into<String>) -> Self {
        self.answer.by = Some(who.into());
        self
    }

    /// A remark for the observer and, unless the call is approved, for the model.
    pub fn message(mut self, text: impl Into<String>) -> Self {
        self.answer.message = Some(text.into());
        self
    }

    /// Cancels the calls after this one in its turn, with the reason
    /// [`Interrupted`](crate::Reason::Interrupted). No other sink starts until
    /// [`user_message`](crate::Session::user_message) or
    /// [`reset_limits`](crate::Session::reset_limits).
    pub fn stop(mut self) -> Self {
        self.answer.stop = true;
        self
    }

    /// On an approval or an edit: also gives a permit for later calls.
    pub fn permit(mut self, permit: Permit) -> Self {
        self.permits.push(permit);
        self
    }

    /// Settles one of the request's [`following`](crate::ApprovalRequest::following) calls too.
    ///
    /// Without a [`by`](Self::by) of its own, `decision` takes this one's.
    pub fn also(mut self, approval_id: impl Into<String>, decision: Decision) -> Self {
        self.also.push((approval_id.into(), decision));
        self
    }
}

impl Verdict {
    pub fn is_yes(&self) -> bool {
        matches!(self, Self::Approve | Self::Edit(_))
    }
}
