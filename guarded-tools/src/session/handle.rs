//! The public methods of a session.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::grants;
use super::guard::{Guard, Origin};
use super::persist::has_driver;
use super::state::{State, UserText};
use super::turn::drive;
use crate::approval::{ApprovalRequest, Decision, Permit, PermitInfo};
use crate::output::{Outcome, Reply, ToolCall, Turn, wrap};
use crate::text::shorten;
use crate::{Agent, Error, ErrorKind, ToolInfo};

/// Guards the tool calls of one conversation with an agent.
///
/// A session remembers whether it is [exposed](crate#exposed), so keep it for the whole
/// conversation, in memory or in a [`Store`](crate::Store). It needs no async runtime.
///
/// ```
/// use guarded_tools::{Decision, Session, Status, agent, tool};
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
/// let session = Session::new(Editor);
/// let outcome = session.call("delete_draft", r#"{"id": 7}"#).await;
/// assert_eq!(outcome.status(), Status::Pending);
///
/// let request = outcome.approval().unwrap();
/// let turn = session.resolve(request.id(), Decision::approve().by("ada")).await?;
/// assert_eq!(turn.outcomes()[0].text(), "deleted draft 7");
/// # Ok::<(), guarded_tools::Error>(()) }).unwrap();
/// ```
pub struct Session<A> {
    pub(crate) guard: Arc<Guard>,
    pub(super) agent: PhantomData<fn() -> A>,
}

/// A [`Session`] without its agent's type, so that the sessions of several roles fit one variable.
/// `session.into()` makes one.
pub type AnySession = Session<AnyAgent>;

/// Stands for the agent of an [`AnySession`].
#[derive(Debug)]
pub enum AnyAgent {}

impl<A: Agent> From<Session<A>> for AnySession {
    fn from(session: Session<A>) -> Self {
        Self { guard: session.guard, agent: PhantomData }
    }
}

impl<A> Session<A> {
    /// The tools to offer the model: the agent's, narrowed by [`only`](crate::SessionBuilder::only),
    /// and `declare_plan` under [`planning`](crate::SessionBuilder::planning).
    pub fn tools(&self) -> Vec<ToolInfo> {
        self.guard.tools()
    }

    /// Runs a turn of one call. `arguments` is the JSON text that the model sent.
    pub fn call(&self, name: &str, arguments: &str) -> impl Future<Output = Outcome> + Send {
        drive::call(&self.guard, name, arguments)
    }

    /// Runs one model turn, given as [`ToolCall`]s or references to them.
    ///
    /// The calls take effect in order, and adjacent calls that are not [sinks](crate#sink) run
    /// concurrently. A pending call holds back the calls after it. If a sink does not succeed, the
    /// later sinks are cancelled.
    pub fn call_all(
        &self,
        calls: impl IntoIterator<Item = impl Into<ToolCall>>,
    ) -> impl Future<Output = Turn> + Send {
        let turn = drive::call_all(&self.guard, None, calls);
        async { turn.await.unwrap_or_else(|(_, refused)| refused) }
    }

    /// Runs a reply's calls as [`call_all`](Self::call_all) does. Call it for every reply, even one
    /// without calls: if the reply [has external data](Reply::has_external_data), this
    /// [exposes](crate#exposed) the session, whatever the agent's grant.
    ///
    /// # Errors
    ///
    /// If the store cannot record the exposure. Nothing has run then. Answer the reply again later,
    /// or leave it out of the history.
    pub fn answer(&self, reply: &Reply) -> impl Future<Output = Result<Turn, Error>> + Send {
        let turn =
            drive::call_all(&self.guard, reply.external.then_some(Reply::SOURCE), reply.calls());
        async { turn.await.map_err(|(error, _)| error) }
    }

    /// Decides a pending call, runs the rest of its turn, and returns the whole turn.
    ///
    /// Only the first decision counts. A later one runs nothing, and returns the turn as recorded,
    /// marked as a [replay](Turn::is_replay). A replay has no request, its results may be cut, and
    /// each call that has not ended is [`OutcomeUnknown`](crate::Reason::OutcomeUnknown).
    ///
    /// # Errors
    ///
    /// If the request is unknown or older than the last 64 decided turns, if the decision is
    /// invalid, or if the store fails. Nothing has run then.
    pub async fn resolve(&self, approval_id: &str, decision: Decision) -> Result<Turn, Error> {
        drive::resolve(&self.guard, approval_id, decision).await
    }

    /// The requests that wait for a human, one for each turn, oldest first.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn pending(&self) -> Result<Vec<ApprovalRequest>, Error> {
        Ok(self.guard.with_ledger(|state| state.ledger.waiting().cloned().collect()).await?)
    }

    /// Stops the session, as for a Stop button. It works from any `Session` value on any replica.
    ///
    /// Waiting requests are withdrawn, which does not count as a decline. Calls that have started
    /// finish. No [sink](crate#sink) starts until [`user_message`](Self::user_message) or
    /// [`reset_limits`](Self::reset_limits).
    ///
    /// It returns, once, each turn that was pending, with a result for every call. Append those
    /// results to the history. A turn that this process is running is returned by its own
    /// [`call_all`](Self::call_all) or [`resolve`](Self::resolve) instead.
    ///
    /// # Errors
    ///
    /// If the session's store fails. The stored requests then still wait.
    pub async fn interrupt(&self) -> Result<Vec<Turn>, Error> {
        self.end_turns(true, |state| state.stop = Some((0, 0))).await
    }

    /// Records a message from the trusted user. Use [`external`](Self::external) for anyone else's.
    ///
    /// It [resets the limits](Self::reset_limits). It also ends and returns turns as
    /// [`interrupt`](Self::interrupt) does, unless the builder has
    /// [`keep_requests`](crate::SessionBuilder::keep_requests). Append the results of the returned
    /// turns to the history, before the user's text.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn user_message(&self, text: &str) -> Result<Vec<Turn>, Error> {
        let Guard { toolbox, settings, origin, .. } = &*self.guard;
        // In a session that a tool has started, the text is a model's.
        let can_name = matches!(origin, Origin::Host) && toolbox.has_destination();
        let text = can_name.then(|| text.to_owned());
        let hear = move |state: &mut State| {
            state.reset_limits();
            match &text {
                Some(text) => state.user_text.push(text),
                None => state.user_text = UserText::default(),
            }
        };
        self.end_turns(!settings.keep_requests, hear).await
    }

    /// Resets the count of steps, forgets declines and forbidden fields, and ends the model's plan.
    /// Sinks can start again after a stop or an unfinished sink. Requests keep waiting.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn reset_limits(&self) -> Result<(), Error> {
        Ok(self.guard.state.update(State::reset_limits).await?)
    }

    /// Makes `change`, and gives the turns that are owed to the host.
    async fn end_turns(
        &self,
        interrupts: bool,
        change: impl Fn(&mut State) + Send + 'static,
    ) -> Result<Vec<Turn>, Error> {
        if interrupts {
            self.guard.state.interrupts().raise();
        }
        let ended = self.guard.with_ledger(move |state| {
            change(state);
            let mut closed = Vec::new();
            if interrupts {
                state.interrupted_through = state.turns;
                closed = state.ledger.interrupt(has_driver);
            }
            (closed, state.ledger.take_owed())
        });
        let (closed, turns) = ended.await?;
        self.guard.report_closed(&closed);
        Ok(turns)
    }

    /// Marks text that the host adds to the conversation, such as a customer's message, and returns
    /// what to give the model. The session becomes [exposed](crate#exposed).
    ///
    /// # Errors
    ///
    /// If the agent is not granted `external_data`, or the session's store fails.
    pub async fn external(&self, source: &str, text: &str) -> Result<String, Error> {
        self.may_hear_outsiders()?;
        self.guard.expose(shorten(source)).await?;
        Ok(wrap(source, text))
    }

    pub(crate) fn may_hear_outsiders(&self) -> Result<(), Error> {
        let grant = self.guard.toolbox.grant;
        if !grant.authority.external_data {
            let message = format!(
                "agent `{}` is not granted external data; add `external_data = true` to `#[agent(…)]`",
                grant.name
            );
            return Err(Error::new(ErrorKind::NotGranted, message));
        }
        Ok(())
    }

    /// The names of the session's first 32 [sources](crate#source), in order.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn sources(&self) -> Result<Vec<String>, Error> {
        Ok(self.guard.state.read(|state| state.sources.clone()).await?)
    }

    /// Allows calls of a tool again after [`HandedOff`](crate::Reason::HandedOff).
    ///
    /// # Errors
    ///
    /// If the session has no such tool, or its store fails.
    pub async fn reopen(&self, tool: &str) -> Result<(), Error> {
        let Some(tool) = self.tools().into_iter().find(|offered| offered.name() == tool) else {
            let message = format!("this session has no tool named {:?}", shorten(tool));
            return Err(Error::new(ErrorKind::UnknownTool, message));
        };
        Ok(self.guard.state.update(move |state| state.reopen(tool.name())).await?)
    }

    /// Adds a permit to the session, and returns its id.
    ///
    /// # Errors
    ///
    /// If the permit breaks [a rule](Permit#rules), if the session has 256, or if the store fails.
    pub async fn permit(&self, permit: Permit) -> Result<String, Error> {
        grants::give_permit(&self.guard, permit).await
    }

    /// The active permits, oldest first, with what is left of each.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn permits(&self) -> Result<Vec<PermitInfo>, Error> {
        grants::list_permits(&self.guard).await
    }

    /// Ends a permit.
    ///
    /// # Errors
    ///
    /// If no active permit has this id, or the session's store fails.
    pub async fn revoke(&self, permit_id: &str) -> Result<(), Error> {
        grants::revoke_permit(&self.guard, permit_id).await
    }

    /// Sets the host's plan, in place of any earlier one. From now on, a call of a
    /// [sink](crate#sink) is refused unless it [fits a
    /// step](crate::PLANNING_NOTICE#which-calls-fit-a-step) with uses left. A call that fits still
    /// asks if it would without a plan.
    ///
    /// A step is a [`Permit`] that needs no `by`, and need not have a condition for any argument.
    ///
    /// # Errors
    ///
    /// If a step names an unknown tool or argument, is for a tool that is no sink, or has `lasts`
    /// or a condition that cannot hold; if there are more than 256; or if the store fails.
    pub fn plan(
        &self,
        steps: impl IntoIterator<Item = Permit>,
    ) -> impl Future<Output = Result<(), Error>> + Send {
        grants::set_plan(&self.guard, steps.into_iter().collect())
    }
}

impl<A> fmt::Debug for Session<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("agent", &self.guard.toolbox.grant.name)
            .field("id", &self.guard.state.id())
            .finish_non_exhaustive()
    }
}
