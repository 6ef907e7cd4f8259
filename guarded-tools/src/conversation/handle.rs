//! The public methods of a conversation.

use std::fmt;
use std::sync::Arc;

use super::drive::{Command, run};
use super::history::Message;
use super::rules::{Rest, live_driver, open_turn, rest};
use super::shared::Shared;
use super::step::Step;
use crate::sys::lock;
use crate::{Decision, Error, ErrorKind, Permit, PermitInfo, Usage};

/// Runs the loop between a [`Session`](crate::Session) and a model, and keeps the history.
///
/// The history stays valid after a failed request, a dropped future or a crash. If several callers
/// arrive at once, one runs the conversation and the others wait. Clones share the conversation. A
/// stored history is loaded once, when it is first needed. After that, only new messages are
/// loaded.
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
    /// Adds a message from the trusted user, and runs until the next step.
    ///
    /// It first stops whatever runs or waits, and [resets the limits](Self::reset_limits). Under
    /// [`keep_requests`](crate::SessionBuilder::keep_requests), the message is queued instead. If
    /// you send the same text again before the model has replied, it is stored only once.
    ///
    /// # Errors
    ///
    /// If the text is blank or the history is full, and then nothing is stored. Also if the model
    /// or the store fails, and then [`resume`](Self::resume) continues from what was stored.
    pub async fn send(&self, text: &str) -> Result<Step, Error> {
        if text.trim().is_empty() {
            return Err(Error::new(ErrorKind::EmptyMessage, "the message has no text"));
        }
        run(&self.0, Command::Say { source: None, text }).await
    }

    /// Adds text from an outsider, such as a customer or an alert, and runs until the next step.
    ///
    /// The text is marked as [external data](crate#source), and is queued behind whatever runs or
    /// waits. It resets the counts of steps and requests. Unlike [`send`](Self::send), it does not
    /// end a decline, a stop or a plan, and a destination in it does not count as named by the
    /// user.
    ///
    /// # Errors
    ///
    /// If the agent is not granted `external_data`, and as for [`send`](Self::send).
    pub async fn send_external(&self, source: &str, text: &str) -> Result<Step, Error> {
        self.0.session.may_hear_outsiders()?;
        run(&self.0, Command::Say { source: Some(source), text }).await
    }

    /// Answers the [question](crate::Question) with this id, and runs until the next step. If the
    /// question has expired, nothing runs and you get a new question.
    ///
    /// # Errors
    ///
    /// [`AlreadyDecided`](ErrorKind::AlreadyDecided) if the question was decided or withdrawn
    /// before. Other kinds if there is no such question or the decision is invalid. Nothing has
    /// changed in those cases. If the model or the store fails, [`resume`](Self::resume) continues
    /// from what was stored.
    pub async fn decide(&self, question_id: &str, decision: Decision) -> Result<Step, Error> {
        run(&self.0, Command::Decide { id: question_id, decision }).await
    }

    /// Continues from what is stored, after a failed request, a dropped future or a crash. If the
    /// conversation is already at a step, this returns that step.
    ///
    /// # Errors
    ///
    /// If the model or the store fails, or the history is full.
    pub async fn resume(&self) -> Result<Step, Error> {
        run(&self.0, Command::Resume).await
    }

    /// The step that the conversation is at. This runs nothing.
    ///
    /// It is `None` before the first message, while the conversation runs, and when it needs
    /// [`resume`](Self::resume).
    ///
    /// # Errors
    ///
    /// If the store fails, or its messages are damaged.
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

    /// Stops the conversation, as for a Stop button. It works from any `Conversation` value on any
    /// replica.
    ///
    /// [Sinks](crate#sink) that have started finish, a question is withdrawn, and a request to the
    /// model is abandoned. Nothing more starts until [`send`](Self::send) or
    /// [`reset_limits`](Self::reset_limits).
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn stop(&self) -> Result<(), Error> {
        self.0.change(|change| change.stop()).await.map(|_| ())
    }

    /// The whole history, including any part that the model now gets as a summary.
    ///
    /// A call has its [`decisions`](crate::MessageCall::decisions) as soon as they are made, and a
    /// request shows as expired as soon as its time is up. It runs nothing.
    ///
    /// # Errors
    ///
    /// If the store fails, or its messages are damaged.
    pub async fn messages(&self) -> Result<Vec<Message>, Error> {
        let recorded = self.0.guard().state.read(|state| {
            state.thread.as_deref().map(|thread| (thread.entries, open_turn(state, thread)))
        });
        let (entries, open) = recorded.await?.unwrap_or_default();
        self.0.catch_up(entries).await?;
        Ok(lock(&self.0.history).messages(entries, open))
    }

    /// The tokens of all requests so far, including those that wrote summaries.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn usage(&self) -> Result<Usage, Error> {
        let tokens = self.0.guard().state.read(|state| state.thread.as_ref().map(|it| it.tokens));
        let [input, output, cached] = tokens.await?.unwrap_or_default();
        Ok(Usage { input, output, cached })
    }

    /// Does what [`Session::reset_limits`](crate::Session::reset_limits) does, and also resets the
    /// count of requests. After a [`Step::Stopped`], call [`resume`](Self::resume) next.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn reset_limits(&self) -> Result<(), Error> {
        self.0.change(|change| change.reset_limits()).await.map(|_| ())
    }

    /// Does what [`Session::reopen`](crate::Session::reopen) does. Call [`resume`](Self::resume)
    /// next.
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
