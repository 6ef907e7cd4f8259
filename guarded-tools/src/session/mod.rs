//! The run-time guard.
//!
//! `state` and `ledger` make the decisions, with no I/O, and a `keeper` holds them in memory or in
//! a store. `admit` and `call` take one call through the guard, and `turn` puts a turn's calls in
//! order.

mod admit;
mod approval;
mod builder;
mod call;
mod clock;
mod contain;
mod ending;
mod event;
mod keeper;
mod ledger;
mod marking;
mod naming;
mod outcome;
pub(crate) mod record;
#[cfg(feature = "mcp")]
mod retry;
mod span;
mod state;
mod turn;

use std::fmt;

#[cfg(feature = "mcp")]
pub(crate) use approval::Prompt;
pub use approval::{ApprovalRequest, Decision, Destination, Why};
pub use builder::SessionBuilder;
pub(crate) use builder::Settings;
pub(crate) use contain::join_into;
pub use event::{Event, EventKind};
pub use marking::EXTERNAL_DATA_NOTICE;
pub use outcome::{Outcome, ToolCall, Turn};
#[cfg(feature = "mcp")]
pub(crate) use retry::{Retry, waits_in};

use self::admit::Progress;
use self::call::{Call, Step};
use self::ending::Ending;
use self::keeper::Keeper;
use self::turn::Sent;
use crate::text::shorten;
use crate::tool::Entry;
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
    agent: A,
    settings: Settings,
    keeper: Keeper,
    /// Makes idempotency keys unique, also when a stored session's id is used again.
    nonce: u128,
}

impl<A: Agent> Session<A> {
    /// A session in memory, with the default limits and no approver.
    pub fn new(agent: A) -> Self {
        Self::builder(agent).build()
    }

    /// A session with an approver, an observer, other limits or a store.
    pub fn builder(agent: A) -> SessionBuilder<A> {
        SessionBuilder::new(agent, Settings::default())
    }

    /// The tools to offer the model: the agent's, narrowed by [`only`](SessionBuilder::only).
    pub fn tools(&self) -> Vec<ToolInfo> {
        A::tools().into_iter().filter(|tool| self.settings.offers(tool.name())).collect()
    }

    /// Runs a turn of one call. `arguments` is the JSON text that the model sent.
    pub async fn call(&self, name: &str, arguments: &str) -> Outcome {
        let mut progress = Progress::new(1);
        let mut call = Call::new(self, 0, "", name);
        let step = match call.admit(&mut progress, Some(arguments)).await {
            Ok(admitted) => call.perform(admitted).await,
            Err(ending) => Step::Ended(ending),
        };
        match step {
            Step::Done(text) => call.finish(Ending::done(text)),
            Step::Ended(ending) => call.finish(*ending),
            Step::Ask(question) => Box::pin(turn::ask_alone(progress, call, question)).await,
        }
    }

    /// Runs one model turn, given as [`ToolCall`]s or references to them.
    ///
    /// The calls take effect in order, and neighbours that only read run concurrently. A call that
    /// is pending holds back those after it.
    pub fn call_all(
        &self,
        calls: impl IntoIterator<Item = impl Into<ToolCall>>,
    ) -> impl Future<Output = Turn> + Send {
        let limit = self.settings.max_input_bytes;
        let calls: Vec<_> = calls.into_iter().map(|call| Sent::new(call.into(), limit)).collect();
        async move { turn::run(self, &calls).await }
    }

    /// Settles a pending call, goes on with its turn, and returns the whole turn.
    ///
    /// Only the first decision counts. A later one runs nothing and gets the turn as recorded, with
    /// [`OutcomeUnknown`](crate::Reason::OutcomeUnknown) for a call that has not finished.
    ///
    /// # Errors
    ///
    /// If this session has no such request, or its store fails. Nothing has run then.
    pub async fn resolve(&self, approval_id: &str, decision: Decision) -> Result<Turn, Error> {
        turn::resolve(self, approval_id, decision).await
    }

    /// The requests that wait for a human, oldest turn first.
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn pending(&self) -> Result<Vec<ApprovalRequest>, Error> {
        self.with_ledger(|state| state.ledger.waiting().collect()).await
    }

    /// Records that the trusted user spoke, which resets steps, corrected tries and declines.
    ///
    /// Approval requests say whether such a message named their destinations. Text from anyone else
    /// belongs in [`external`](Self::external).
    ///
    /// # Errors
    ///
    /// If the session's store fails.
    pub async fn user_message(&self, text: &str) -> Result<(), Error> {
        self.keeper.update(|state| state.user_message(text)).await
    }

    /// Marks text that the host adds to the conversation, such as a customer's message or a page,
    /// and returns what to give the model. From now on, every sink needs approval, unless the
    /// agent accepts its risk.
    ///
    /// # Errors
    ///
    /// If the agent is not granted `external_data`, or the session's store fails.
    pub async fn external(&self, source: &str, text: &str) -> Result<String, Error> {
        if !A::GRANT.authority.external_data {
            let message = format!(
                "agent `{}` is not granted external data; add `external_data = true` to `#[agent(…)]`",
                A::GRANT.name
            );
            return Err(Error::new(ErrorKind::NotGranted, message));
        }
        self.keeper.update(|state| state.expose(&shorten(source))).await?;
        Ok(marking::wrap(source, text))
    }

    /// Opens a tool again that a hand-off has shut.
    ///
    /// # Errors
    ///
    /// If the session has no such tool, or its store fails.
    pub async fn reopen(&self, tool: &str) -> Result<(), Error> {
        if self.entry(tool).is_none() {
            let message = format!("this session has no tool named {:?}", shorten(tool));
            return Err(Error::new(ErrorKind::UnknownTool, message));
        }
        self.keeper.update(|state| state.reopen(tool)).await
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&'static Entry<A>> {
        let toolset = A::toolset();
        let entry = &toolset.entries[toolset.position(name)?];
        self.settings.offers(name).then_some(entry)
    }

    /// Every look at the ledger first closes the turns whose time is up.
    async fn with_ledger<T: Send>(
        &self,
        mut change: impl FnMut(&mut state::State) -> T + Send,
    ) -> Result<T, Error> {
        let swept = |state: &mut state::State| (state.ledger.sweep(clock::now()), change(state));
        let (closed, value) = self.keeper.update(swept).await?;
        self.report_closed(closed);
        Ok(value)
    }
}

impl<A: Agent> fmt::Debug for Session<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("agent", &A::GRANT.name)
            .field("id", &self.keeper.id())
            .finish_non_exhaustive()
    }
}
