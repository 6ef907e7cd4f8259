//! The public methods of a session.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::approval::{ApprovalRequest, Decision, Permit, PermitInfo};
use super::grants;
use super::guard::{Guard, Origin};
use super::output::{Outcome, Reply, ToolCall, Turn, wrap};
use super::persist::has_driver;
use super::state::{State, UserText};
use super::turn::drive;
use crate::text::shorten;
use crate::{Agent, Error, ErrorKind, ToolInfo};

/// One conversation with an agent, and the guard that each of its calls goes through.
///
/// A session remembers whether the model has seen external data, so keep it for as long as the
/// conversation lasts, or keep it in a [`Store`](crate::Store). It needs no async runtime.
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
    /// The calls take effect in order, and neighbours that only read run concurrently. A call that
    /// is pending holds back those after it, and a sink that does not succeed cancels the later ones.
    pub fn call_all(
        &self,
        calls: impl IntoIterator<Item = impl Into<ToolCall>>,
    ) -> impl Future<Output = Turn> + Send {
        let turn = drive::call_all(&self.guard, None, calls);
        async { turn.await.unwrap_or_else(|(_, refused)| refused) }
    }

    /// Runs a reply's calls as [`call_all`](Self::call_all) does. Call it for every reply, also
    /// one without calls.
    ///
    /// If the reply [has external data](Reply::has_external_data), the session first records that,
    /// whatever the agent's grant.
    ///
    /// # Errors
    ///
    /// If the store cannot record it. Nothing has run then. Answer the reply again later, or leave
    /// it out of the history.
    pub fn answer(&self, reply: &Reply) -> impl Future<Output = Result<Turn, Error>> + Send {
        let turn =
            drive::call_all(&self.guard, reply.external.then_some(Reply::SOURCE), reply.calls());
        async { turn.await.map_err(|(error, _)| error) }
    }

    /// Settles a pending call, goes on with its turn, and returns the whole turn.
    ///
    /// Only the first decision counts. A later one runs nothing and gets a
    /// [replay](Turn::is_replay) of the turn as recorded, with
    /// [`OutcomeUnknown`](crate::Reason::OutcomeUnknown) for each call that has not ended.
    ///
    /// # Errors
    ///
    /// If this session has no such request, if the decision cannot be carried out, or if the store
    /// fails. Nothing has run then.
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

    /// The Stop button. It works from any value of the session, on any replica.
    ///
    /// Calls that have started finish, running turns start nothing more, and no sink starts until
    /// [`user_message`](Self::user_message) or [`reset_limits`](Self::reset_limits). It is no decline.
    ///
    /// It returns each turn that was pending and whose results you have not got since, with a result
    /// for every call, so that the history stays valid. A turn that this process is running is
    /// returned by its own [`call_all`](Self::call_all) or [`resolve`](Self::resolve) instead.
    ///
    /// # Errors
    ///
    /// If the session's store fails. The stored requests then still wait.
    pub async fn interrupt(&self) -> Result<Vec<Turn>, Error> {
        self.end_turns(true, |state| state.stop = Some((0, 0))).await
    }

    /// Records that the trusted user spoke. That ends the turns as [`interrupt`](Self::interrupt)
    /// does, unless the builder has [`keep_requests`](crate::SessionBuilder::keep_requests), and it
    /// [resets the limits](Self::reset_limits). Add the results of the turns that it returns to the
    /// history, before the user's text.
    ///
    /// Approval requests say whether such a message named their destinations. Text from anyone else
    /// belongs in [`external`](Self::external).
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

    /// Resets the steps, corrected tries and declines, ends the model's plan, and lets sinks start
    /// again after a stop or an unfinished sink. Requests go on waiting.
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

    /// Marks text that the host adds to the conversation, such as a customer's message or a page,
    /// and returns what to give the model. From now on, every sink needs approval, unless the
    /// agent accepts its risk.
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

    /// The first 32 tools and host sources that have brought in external data, in order.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn sources(&self) -> Result<Vec<String>, Error> {
        Ok(self.guard.state.read(|state| state.sources.clone()).await?)
    }

    /// Opens a tool again that a hand-off has shut.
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

    /// Gives a permit, and returns its id. It is stored with the session, and ends with its time,
    /// its last use or a change of its tool's declaration.
    ///
    /// # Errors
    ///
    /// If the permit breaks one of [its rules](Permit), if 256 stand, or if the store fails.
    pub async fn permit(&self, permit: Permit) -> Result<String, Error> {
        grants::give_permit(&self.guard, permit).await
    }

    /// The permits that stand, oldest first, with what is left of each.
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
    /// If no permit with this id stands, or the session's store fails.
    pub async fn revoke(&self, permit_id: &str) -> Result<(), Error> {
        grants::revoke_permit(&self.guard, permit_id).await
    }

    /// Sets the host's plan, in place of any earlier one: from now on, a sink that fits no step
    /// with uses left is refused. A sink that fits is treated as it would be without a plan.
    ///
    /// A step is a [`Permit`] that needs no `by` and may leave any argument open. One that limits a
    /// destination rules out those of which it says nothing. A sub-agent's sink is named as in the
    /// threat model: `Researcher.fetch`.
    ///
    /// # Errors
    ///
    /// If a step names an unknown tool or argument, is for a tool that is no sink, or has `lasts` or
    /// a condition that cannot hold; if there are more than 256; or if the store fails.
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
