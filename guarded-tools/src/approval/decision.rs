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
/// If a decision is invalid, [`resolve`](crate::Session::resolve) fails and the request keeps
/// waiting. From an approver, an invalid decision counts as [`unavailable`](Self::unavailable).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Decision {
    pub(crate) answer: Answer,
    pub(crate) permits: Vec<Permit>,
    pub(crate) also: Vec<(String, Decision)>,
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

    /// Runs the call once. It is first authorized and previewed again. If the preview differs from
    /// the one that was shown, the human is asked again.
    pub fn approve() -> Self {
        Self::new(Verdict::Approve)
    }

    /// Runs the call once, with this JSON text in place of the model's arguments.
    ///
    /// The arguments must pass validation and `authorize`, but need not fit the plan. The model's
    /// result starts with a line that says what ran.
    pub fn edit(arguments: impl Into<String>) -> Self {
        Self::new(Verdict::Edit(arguments.into()))
    }

    /// Cancels the call, and the later [sinks](crate#sink) of its turn that this decision does not
    /// approve. Until the next user message, the same call and preview are cancelled unasked.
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

    /// Also decides one of the request's [`following`](crate::ApprovalRequest::following) calls. A
    /// following call that you leave out asks later. If `decision` has no [`by`](Self::by), it
    /// takes this one's.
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
