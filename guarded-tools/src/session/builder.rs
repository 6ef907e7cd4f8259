//! Sets up a session.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use super::guard::{Guard, Origin};
use super::handle::Session;
use super::persist::{Storage, Stored};
use super::settings::Settings;
use super::state::{Planning, State};
use super::tools::Toolbox;
use crate::approval::{ApprovalRequest, Decision};
use crate::audit::Event;
use crate::contain::is_in_tool;
use crate::{Agent, Error, Store};

impl<A: Agent> Session<A> {
    /// A session in memory, with the default limits and no approver.
    pub fn new(agent: A) -> Self {
        Self::builder(agent).build()
    }

    /// Sets up a session with an approver, an observer, other limits or a store.
    pub fn builder(agent: A) -> SessionBuilder<A> {
        let origin = if is_in_tool() { Origin::Tool } else { Origin::Host };
        SessionBuilder { subject: agent, settings: Settings::default(), origin }
    }
}

/// Sets up a [`Session`]. It ends with [`build`](Self::build), or with [`create`](Self::create) or
/// [`open`](Self::open) for a session in a store.
///
/// ```
/// use guarded_tools::{ApprovalRequest, Decision, Session};
/// # #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
/// # fn ping() {}
/// # #[guarded_tools::agent(permissions = "none", tools(ping))]
/// # struct Support;
///
/// let session = Session::builder(Support)
///     .approver(async |request: ApprovalRequest| {
///         println!("{request}");
///         Decision::decline().by("the night shift")
///     })
///     .observer(|event| println!("{} {:?}", event.tool(), event.kind()))
///     .max_steps(20)
///     .build();
/// ```
#[derive(Clone)]
#[must_use]
pub struct SessionBuilder<A> {
    /// The agent, or what an MCP server has in its place.
    pub(crate) subject: A,
    pub(crate) settings: Settings,
    pub(crate) origin: Origin,
}

/// The settings that an MCP server has too.
impl<A> SessionBuilder<A> {
    /// Calls this function for each request, while the tool call waits. Without an approver, the
    /// call is [`Pending`](crate::Status::Pending) until [`resolve`](Session::resolve).
    ///
    /// The closure is cloned for each request, so keep shared state in an `Arc`. A panic counts as
    /// [`Decision::unavailable`]. The request ends if the call is dropped. It must be renewed in
    /// the store within 30 seconds, so do not block the thread.
    // `Fn` would turn away every `async` closure that captures something, and `AsyncFn` cannot
    // promise a `Send` future.
    pub fn approver<F, Fut>(mut self, approver: F) -> Self
    where
        F: FnOnce(ApprovalRequest) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Decision> + Send + 'static,
    {
        self.settings.approver = Some(Arc::new(move |request| Box::pin(approver.clone()(request))));
        self
    }

    /// Calls this function with each [`Event`], on the task that makes the call. If it panics on a
    /// call's start, the tool does not run.
    pub fn observer(mut self, observer: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.settings.observer = Some(Arc::new(observer));
        self
    }

    /// Puts arguments, previews, outputs and visible errors in the observer's events too.
    pub fn observe_values(mut self) -> Self {
        self.settings.observe_values = true;
        self
    }

    /// Accepts the mistakes of small models where the declared type leaves only one meaning: `"5"`
    /// for a number, JSON inside a string, one value for a list, `"null"` for an optional argument,
    /// or `functions.` before a tool's name. Every rule still applies.
    pub fn lenient(mut self) -> Self {
        self.settings.lenient = true;
        self
    }

    /// How many calls, refused ones included, the model may make between two
    /// [`user_message`](Session::user_message)s. The default is 100, and none for an MCP server.
    pub fn max_steps(mut self, calls: usize) -> Self {
        self.settings.max_steps = Some(calls);
        self
    }

    /// Longer arguments are refused without being parsed. The default is 1 MiB.
    pub fn max_input_bytes(mut self, bytes: usize) -> Self {
        self.settings.max_input_bytes = bytes;
        self
    }

    /// A longer output is cut, and a mark says so. The default is 1 MiB.
    pub fn max_output_bytes(mut self, bytes: usize) -> Self {
        self.settings.max_output_bytes = bytes;
        self
    }

    /// A call that returns more bytes of [`Media`](crate::Media) fails. The default is 8 MiB.
    pub fn max_media_bytes(mut self, bytes: usize) -> Self {
        self.settings.max_media_bytes = bytes;
        self
    }

    /// The time for `authorize` and the body or `preview` together, for tools that declare no
    /// `timeout`. A wait for a human does not count. The default is 60 seconds.
    ///
    /// A body that does more than read is not cut off. It runs to its end, and its caller gets
    /// [`OutcomeUnknown`](crate::Reason::OutcomeUnknown).
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.settings.timeout = limit;
        self
    }

    /// How long a request can be approved, by the wall clock. The default is one hour, and ten
    /// minutes for an MCP server.
    pub fn approval_ttl(mut self, limit: Duration) -> Self {
        self.settings.approval_ttl = limit;
        self
    }
}

impl<A: Agent> SessionBuilder<A> {
    /// Fills each request's [`following`](ApprovalRequest::following), so that a human can decide
    /// several calls of a turn at once. The `authorize` and `preview` of those calls then run
    /// early, and again before each call runs. A conversation with no approver always does this.
    pub fn look_ahead(mut self) -> Self {
        self.settings.look_ahead = true;
        self
    }

    /// Keeps requests and running turns when a [`user_message`](Session::user_message) comes. Use
    /// it if the person who decides is not the one who chats, as with an operator's queue.
    pub fn keep_requests(mut self) -> Self {
        self.settings.keep_requests = true;
        self
    }

    /// Makes the model declare a plan before it reads external data or acts.
    ///
    /// The session offers one more tool, `declare_plan`. After each
    /// [`user_message`](Session::user_message), [sources](crate#source) and [sinks](crate#sink) are
    /// refused until the model has called it. From then on, a sink that fits no step is refused. In
    /// an exposed session, replacing the plan needs approval. Put
    /// [`PLANNING_NOTICE`](crate::PLANNING_NOTICE) in the system prompt.
    pub fn planning(mut self) -> Self {
        self.settings.planning = self.settings.planning.max(Planning::Replaceable);
        self
    }

    /// Like [`planning`](Self::planning), but a second plan is refused until the next user message.
    pub fn fixed_plan(mut self) -> Self {
        self.settings.planning = Planning::Fixed;
        self
    }

    /// Hides and refuses all tools but these. It cannot add a tool: a name is ignored if the agent,
    /// an earlier `only` or the stored session lacks it.
    pub fn only(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        self.settings.only = Some(names.filter(|name| self.settings.offers(name)).collect());
        self
    }

    /// Starts the session [exposed](crate#exposed). Use it if the model has an earlier history.
    pub fn assume_external_data(mut self) -> Self {
        self.settings.assume_external_data = true;
        self
    }

    /// Switches the step limit off.
    pub fn no_step_limit(mut self) -> Self {
        self.settings.max_steps = None;
        self
    }

    /// Keeps a tool open however often the model sends it a forbidden field.
    pub fn no_hand_off(mut self) -> Self {
        self.settings.hand_off = false;
        self
    }

    /// Builds a session in memory.
    pub fn build(self) -> Session<A> {
        let state = self.new_state();
        self.finish(Storage::memory(state))
    }

    /// Starts a session in `store`.
    ///
    /// ```
    /// use guarded_tools::{MemoryStore, Session};
    /// # #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
    /// # fn ping() {}
    /// # #[guarded_tools::agent(permissions = "none", tools(ping))]
    /// # struct Support;
    ///
    /// # guarded_tools::block_on(async {
    /// let store = MemoryStore::new();
    /// Session::builder(Support).create(store.clone(), "chat-7").await?;
    ///
    /// // In a later request:
    /// let session = Session::builder(Support).open(store, "chat-7").await?;
    /// # Ok::<(), guarded_tools::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// If the store has a session with this id, or fails. An id is 1 to 255 bytes without a NUL.
    pub async fn create(
        self,
        store: impl Store,
        id: impl Into<String>,
    ) -> Result<Session<A>, Error> {
        self.create_in(Stored::new(Arc::new(store), id.into(), A::GRANT.name, None)?).await
    }

    pub(crate) async fn create_in(self, stored: Stored) -> Result<Session<A>, Error> {
        stored.create(self.new_state()).await?;
        Ok(self.finish(Storage::Stored(stored)))
    }

    /// Opens a session in `store`. First check that `id` belongs to the logged-in user.
    ///
    /// The limits, approver and observer are this builder's. [`only`](Self::only),
    /// [`assume_external_data`](Self::assume_external_data), [`planning`](Self::planning) and
    /// [`fixed_plan`](Self::fixed_plan) are saved, and restrict the session from then on.
    ///
    /// # Errors
    ///
    /// If there is no such session, if its record is damaged, newer than this library or another
    /// agent's, or if the store fails. The record is then left as it is.
    pub async fn open(self, store: impl Store, id: impl Into<String>) -> Result<Session<A>, Error> {
        self.open_in(Stored::new(Arc::new(store), id.into(), A::GRANT.name, None)?).await
    }

    pub(crate) async fn open_in(mut self, stored: Stored) -> Result<Session<A>, Error> {
        let storage = Storage::Stored(stored);
        let settings = self.settings.clone();
        let restrict = move |state: &mut State| {
            settings.restrict(state);
            (state.only.clone(), state.plans.planning)
        };
        (self.settings.only, self.settings.planning) = storage.update(restrict).await?;
        Ok(self.finish(storage))
    }

    fn new_state(&self) -> State {
        let mut state = State::default();
        self.settings.restrict(&mut state);
        self.origin.source().into_iter().for_each(|source| state.expose(source));
        state
    }

    pub(crate) fn finish(self, state: Storage) -> Session<A> {
        let Self { subject, settings, origin } = self;
        let guard = Guard::new(Toolbox::of(subject), settings, state, origin);
        Session { guard: Arc::new(guard), agent: PhantomData }
    }
}

impl<A: Agent> fmt::Debug for SessionBuilder<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionBuilder").field("agent", &A::GRANT.name).finish_non_exhaustive()
    }
}
