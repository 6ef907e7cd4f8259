//! The public methods of a conversation.

use std::fmt;
use std::sync::Arc;

use super::drive::{Command, run};
use super::history::Message;
use super::rules::{Rest, live_driver, rest};
use super::shared::Shared;
use super::step::Step;
use crate::sys::lock;
use crate::{Decision, Error, ErrorKind, Permit, PermitInfo, Usage};

/// A [`Session`](crate::Session) with its model, its history, and the loop between them.
///
/// The history stays valid whatever happens: a failed request, a dropped future, a crash, or two
/// callers at once. One caller at a time makes progress, and the others wait for it. Clones are the
/// same conversation.
///
/// ```
/// use guarded_tools::{Conversation, Provider, ScriptedModel, Step, agent, tool};
///
/// /// Delete a draft.
/// #[tool(permissions = "delete:drafts", irreversible = true, external_data = false)]
/// fn delete_draft(id: u32) -> String {
///     format!("deleted draft {id}")
/// }
///
/// #[agent(permissions = "delete:drafts", irreversible = true, tools(delete_draft))]
/// struct Editor;
///
/// # guarded_tools::block_on(async {
/// let model = ScriptedModel::new(Provider::Anthropic)
///     .call("delete_draft", serde_json::json!({"id": 7}))
///     .say("It is gone.");
/// let chat = Conversation::new(Editor, model);
///
/// let mut step = chat.send("Delete draft 7.").await?;
/// while let Step::Question(question) = &step {
///     step = chat.decide(question.id(), question.approve().by("ada")).await?;
/// }
/// assert_eq!(step.to_string(), "It is gone.");
/// # Ok::<(), guarded_tools::Error>(()) }).unwrap();
/// ```
#[derive(Clone)]
pub struct Conversation(pub(super) Arc<Shared>);

impl Conversation {
    /// The trusted user speaks, and the conversation goes on until its next step.
    ///
    /// What runs or waits is stopped first, and the limits are [reset](Self::reset_limits). Under
    /// [`keep_requests`](crate::SessionBuilder::keep_requests) the text is queued behind it instead.
    /// The same text again, before the model has replied to it, is stored once.
    ///
    /// # Errors
    ///
    /// If the text is blank or the history is full, nothing is stored. If the model or the store
    /// fails, [`resume`](Self::resume) goes on from what was stored.
    pub async fn send(&self, text: &str) -> Result<Step, Error> {
        if text.trim().is_empty() {
            return Err(Error::new(ErrorKind::EmptyMessage, "the message has no text"));
        }
        run(&self.0, Command::Say { source: None, text }).await
    }

    /// An outsider speaks, such as a customer or an alert. The text is marked as external data, and
    /// is queued behind the round that runs or the question that waits.
    ///
    /// It resets the counts of steps and requests, but no decline, stop, hand-off or plan, and it
    /// names no destination.
    ///
    /// # Errors
    ///
    /// If the agent is not granted `external_data`, and as for [`send`](Self::send).
    pub async fn send_external(&self, source: &str, text: &str) -> Result<Step, Error> {
        self.0.session.may_hear_outsiders()?;
        run(&self.0, Command::Say { source: Some(source), text }).await
    }

    /// Settles the [question](crate::Question) with this id, and goes on until the next step. If the
    /// question has expired, nothing runs and it is asked anew.
    ///
    /// # Errors
    ///
    /// [`AlreadyDecided`](ErrorKind::AlreadyDecided) if it was decided or withdrawn before, and other
    /// kinds if there is no such question or the decision cannot be carried out. Nothing has changed
    /// then. If the model or the store fails, [`resume`](Self::resume) goes on from what was stored.
    pub async fn decide(&self, question_id: &str, decision: Decision) -> Result<Step, Error> {
        run(&self.0, Command::Decide { id: question_id, decision }).await
    }

    /// Goes on from what is stored, after a failed request, a dropped future or a crash. At a step,
    /// it gives that step.
    ///
    /// # Errors
    ///
    /// If the model or the store fails, or the history is full.
    pub async fn resume(&self) -> Result<Step, Error> {
        run(&self.0, Command::Resume).await
    }

    /// The step that the conversation is at. It runs nothing.
    ///
    /// `None` before anyone has spoken, while it runs, and when it needs [`resume`](Self::resume).
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn step(&self) -> Result<Option<Step>, Error> {
        let limits = self.0.limits;
        let at_rest = self.0.guard().state.read(move |state| {
            let thread = state.thread.as_deref().filter(|thread| live_driver(thread).is_none())?;
            Some((rest(state, thread, limits)?, thread.entries))
        });
        match at_rest.await? {
            None | Some((Rest::Full, _)) => Ok(None),
            Some((rest, entries)) => self.0.step(rest, entries).await.map(Some),
        }
    }

    /// The Stop button. It works from any value of the conversation, on any replica.
    ///
    /// Sinks that have started finish, a question is withdrawn, and a request to the model is given
    /// up. Nothing more starts until [`send`](Self::send) or [`reset_limits`](Self::reset_limits).
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn stop(&self) -> Result<(), Error> {
        self.0.change(|change| change.stop()).await.map(|_| ())
    }

    /// The whole history, also the part that the model now gets as a summary.
    ///
    /// # Errors
    ///
    /// If the store fails, or its messages are damaged.
    pub async fn messages(&self) -> Result<Vec<Message>, Error> {
        self.0.read_log().await?;
        Ok(lock(&self.0.history).messages())
    }

    /// The tokens of all replies so far, with those of summaries.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn usage(&self) -> Result<Usage, Error> {
        let tokens = self.0.guard().state.read(|state| state.thread.as_ref().map(|it| it.tokens));
        let [input, output, cached] = tokens.await?.unwrap_or_default();
        Ok(Usage { input, output, cached })
    }

    /// As [`Session::reset_limits`](crate::Session::reset_limits), and it resets the count of
    /// requests. After a [`Step::Stopped`], [`resume`](Self::resume) then goes on.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn reset_limits(&self) -> Result<(), Error> {
        self.0.change(|change| change.reset_limits()).await.map(|_| ())
    }

    /// As [`Session::reopen`](crate::Session::reopen). After a hand-off, [`resume`](Self::resume)
    /// then goes on.
    ///
    /// # Errors
    ///
    /// If there is no such tool, or the store fails.
    pub async fn reopen(&self, tool: &str) -> Result<(), Error> {
        self.0.session.reopen(tool).await?;
        self.0.change(|change| change.end_hand_off()).await.map(|_| ())
    }

    /// As [`Session::permit`](crate::Session::permit), with its errors.
    pub async fn permit(&self, permit: Permit) -> Result<String, Error> {
        self.0.session.permit(permit).await
    }

    /// As [`Session::permits`](crate::Session::permits), with its errors.
    pub async fn permits(&self) -> Result<Vec<PermitInfo>, Error> {
        self.0.session.permits().await
    }

    /// As [`Session::revoke`](crate::Session::revoke), with its errors.
    pub async fn revoke(&self, permit_id: &str) -> Result<(), Error> {
        self.0.session.revoke(permit_id).await
    }

    /// As [`Session::plan`](crate::Session::plan), with its errors.
    pub fn plan(
        &self,
        steps: impl IntoIterator<Item = Permit>,
    ) -> impl Future<Output = Result<(), Error>> + Send {
        self.0.session.plan(steps)
    }
}

impl fmt::Debug for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation")
            .field("agent", &self.0.guard().toolbox.grant.name)
            .field("id", &self.0.guard().state.id())
            .field("model", &self.0.model.maker())
            .finish_non_exhaustive()
    }
}
