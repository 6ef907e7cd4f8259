//! The public methods of a session.

use std::fmt;
use std::marker::PhantomData;

use super::approval::{ApprovalRequest, Decision, Permit, PermitInfo};
use super::guard::Guard;
use super::output::{Outcome, ToolCall, Turn};
use crate::{Agent, Error, ToolInfo};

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
    pub(crate) guard: Guard,
    pub(super) agent: PhantomData<A>,
}

impl<A: Agent> Session<A> {
    /// The tools to offer the model: the agent's, narrowed by [`only`](crate::SessionBuilder::only),
    /// and `declare_plan` under [`planning`](crate::SessionBuilder::planning).
    pub fn tools(&self) -> Vec<ToolInfo> {
        self.guard.tools()
    }

    /// Runs a turn of one call. `arguments` is the JSON text that the model sent.
    pub async fn call(&self, name: &str, arguments: &str) -> Outcome {
        self.guard.call(name, arguments).await
    }

    /// Runs one model turn, given as [`ToolCall`]s or references to them.
    ///
    /// The calls take effect in order, and neighbours that only read run concurrently. A call that
    /// is pending holds back those after it.
    pub fn call_all(
        &self,
        calls: impl IntoIterator<Item = impl Into<ToolCall>>,
    ) -> impl Future<Output = Turn> + Send {
        self.call_all_after(None, calls)
    }

    /// [`call_all`](Self::call_all) for a reply that `source` has put external data in.
    pub(crate) fn call_all_after(
        &self,
        source: Option<&'static str>,
        calls: impl IntoIterator<Item = impl Into<ToolCall>>,
    ) -> impl Future<Output = Turn> + Send {
        self.guard.call_all(source, calls)
    }

    /// Settles a pending call, goes on with its turn, and returns the whole turn.
    ///
    /// Only the first decision counts. A later one runs nothing and gets a
    /// [replay](Turn::is_replay) of the turn as recorded, with
    /// [`OutcomeUnknown`](crate::Reason::OutcomeUnknown) for a call that has not finished.
    ///
    /// # Errors
    ///
    /// If this session has no such request, if the decision cannot be carried out, or if the store
    /// fails. Nothing has run then.
    pub async fn resolve(&self, approval_id: &str, decision: Decision) -> Result<Turn, Error> {
        self.guard.resolve(approval_id, decision).await
    }

    /// The requests that wait for a human, one for each turn, oldest first.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn pending(&self) -> Result<Vec<ApprovalRequest>, Error> {
        self.guard.pending().await
    }

    /// Ends the turns that wait for a human, and returns them with a result for each call, so that
    /// the history stays valid. A chat loop calls this before each new message of the user's.
    ///
    /// It is no decline: the model may make the same calls again. A turn that this value is running
    /// starts nothing more, lets the calls that have started finish, and is returned by its own
    /// [`call_all`](Self::call_all) or [`resolve`](Self::resolve), not here.
    ///
    /// # Errors
    ///
    /// If the session's store fails. The stored requests then still wait.
    pub async fn interrupt(&self) -> Result<Vec<Turn>, Error> {
        self.guard.interrupt().await
    }

    /// Records that the trusted user spoke, which resets steps, corrected tries and declines, and
    /// ends the model's plan. Requests that wait go on waiting.
    ///
    /// Approval requests say whether such a message named their destinations. Text from anyone else
    /// belongs in [`external`](Self::external).
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn user_message(&self, text: &str) -> Result<(), Error> {
        self.guard.user_message(text).await
    }

    /// Marks text that the host adds to the conversation, such as a customer's message or a page,
    /// and returns what to give the model. From now on, every sink needs approval, unless the
    /// agent accepts its risk.
    ///
    /// # Errors
    ///
    /// If the agent is not granted `external_data`, or the session's store fails.
    pub async fn external(&self, source: &str, text: &str) -> Result<String, Error> {
        self.guard.external(source, text).await
    }

    /// The first 32 tools and host sources that have brought in external data, in order.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn sources(&self) -> Result<Vec<String>, Error> {
        self.guard.sources().await
    }

    /// Opens a tool again that a hand-off has shut.
    ///
    /// # Errors
    ///
    /// If the session has no such tool, or its store fails.
    pub async fn reopen(&self, tool: &str) -> Result<(), Error> {
        self.guard.reopen(tool).await
    }

    /// Gives a permit, and returns its id. It is stored with the session, and ends with its time,
    /// its last use or a change of its tool's declaration.
    ///
    /// # Errors
    ///
    /// If the permit breaks one of [its rules](Permit), if 256 stand, or if the store fails.
    pub async fn permit(&self, permit: Permit) -> Result<String, Error> {
        self.guard.permit(permit).await
    }

    /// The permits that stand, oldest first, with what is left of each.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn permits(&self) -> Result<Vec<PermitInfo>, Error> {
        self.guard.permits().await
    }

    /// Ends a permit.
    ///
    /// # Errors
    ///
    /// If no permit with this id stands, or the session's store fails.
    pub async fn revoke(&self, permit_id: &str) -> Result<(), Error> {
        self.guard.revoke(permit_id).await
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
        self.guard.plan(steps.into_iter().collect())
    }
}

impl<A: Agent> fmt::Debug for Session<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.guard.debug("Session", f)
    }
}
