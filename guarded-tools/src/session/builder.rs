use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::keeper::{Keeper, Stored};
use super::state::State;
use super::{ApprovalRequest, Decision, Event, Session};
use crate::store::DynStore;
use crate::sys::random;
use crate::tool::Run;
use crate::{Agent, Error, Store};

type Approver = dyn Fn(ApprovalRequest) -> Run<'static, Decision> + Send + Sync;
type Observer = dyn Fn(&Event) + Send + Sync;

/// All that a builder sets. It knows no agent, so a server can use it for many sessions.
#[derive(Clone)]
pub(crate) struct Settings {
    pub approver: Option<Arc<Approver>>,
    pub observer: Option<Arc<Observer>>,
    pub observe_values: bool,
    pub only: Option<BTreeSet<String>>,
    pub assume_external_data: bool,
    pub max_steps: Option<usize>,
    pub hand_off: bool,
    /// Off where no `user_message` ever comes, since a decline would then stand for good.
    pub remember_declines: bool,
    pub max_input_bytes: usize,
    pub max_output_bytes: usize,
    pub timeout: Duration,
    pub approval_ttl: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            approver: None,
            observer: None,
            observe_values: false,
            only: None,
            assume_external_data: false,
            max_steps: Some(100),
            hand_off: true,
            remember_declines: true,
            max_input_bytes: 1 << 20,
            max_output_bytes: 1 << 20,
            timeout: Duration::from_secs(60),
            approval_ttl: Duration::from_secs(60 * 60),
        }
    }
}

impl Settings {
    pub fn set_approver<F, Fut>(&mut self, approver: F)
    where
        F: FnOnce(ApprovalRequest) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Decision> + Send + 'static,
    {
        self.approver = Some(Arc::new(move |request| Run::later(approver.clone()(request))));
    }

    pub fn narrow(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        self.only = Some(names.filter(|name| self.offers(name)).collect());
    }

    #[inline]
    pub fn offers(&self, tool: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(tool))
    }

    /// Puts into `state` the settings that outlive this handle. Both only ever restrict.
    fn restrict(&self, state: &mut State) {
        if let Some(only) = &self.only {
            state.narrow(only);
        }
        if self.assume_external_data {
            state.expose("an unknown history");
        }
    }

    fn new_state(&self) -> State {
        let mut state = State::default();
        self.restrict(&mut state);
        state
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
#[must_use]
pub struct SessionBuilder<A> {
    agent: A,
    settings: Settings,
}

impl<A: Agent> SessionBuilder<A> {
    pub(crate) fn new(agent: A, settings: Settings) -> Self {
        Self { agent, settings }
    }

    /// Asks a human while the call waits. Without an approver the call is
    /// [`Pending`](crate::Status::Pending) until [`resolve`](Session::resolve).
    ///
    /// The closure is cloned for each request, so keep what it shares in an `Arc`. If it panics,
    /// nobody could be asked.
    // `Fn` would turn away every `async` closure that captures something, and `AsyncFn` cannot
    // promise a `Send` future.
    pub fn approver<F, Fut>(mut self, approver: F) -> Self
    where
        F: FnOnce(ApprovalRequest) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Decision> + Send + 'static,
    {
        self.settings.set_approver(approver);
        self
    }

    /// Gets an [`Event`] for every decision, start and end. If it panics on a start, the tool does
    /// not run.
    pub fn observer(mut self, observer: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.settings.observer = Some(Arc::new(observer));
        self
    }

    /// Puts arguments, previews and outputs in the observer's events too.
    pub fn observe_values(mut self) -> Self {
        self.settings.observe_values = true;
        self
    }

    /// Narrows the session to these tools. It never widens: a name that the agent, an earlier
    /// `only` or the stored session lacks is ignored.
    pub fn only(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.settings.narrow(names);
        self
    }

    /// Counts the session as having seen external data, for a history that it has not watched.
    pub fn assume_external_data(mut self) -> Self {
        self.settings.assume_external_data = true;
        self
    }

    /// How many calls, refused ones included, the model may make between two
    /// [`user_message`](Session::user_message)s. The default is 100.
    pub fn max_steps(mut self, calls: usize) -> Self {
        self.settings.max_steps = Some(calls);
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

    /// The time for `authorize` and the body or `preview` together, for tools that declare no
    /// `timeout`. It never covers a wait for approval, and cannot stop code that blocks. The default
    /// is 60 seconds.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.settings.timeout = limit;
        self
    }

    /// How long a request can be approved, by the wall clock. The default is one hour.
    pub fn approval_ttl(mut self, limit: Duration) -> Self {
        self.settings.approval_ttl = limit;
        self
    }

    /// A session that lives in this value alone.
    pub fn build(self) -> Session<A> {
        let state = self.settings.new_state();
        self.kept_by(Keeper::Local(Mutex::new(state)))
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
        self.create_in(Arc::new(store), id.into()).await
    }

    /// Goes on with a session in `store`. The host checks that `id` belongs to the logged-in user.
    ///
    /// Limits, approver and observer are this builder's. [`only`](Self::only) and
    /// [`assume_external_data`](Self::assume_external_data) restrict the stored session for good.
    ///
    /// # Errors
    ///
    /// If there is no such session, if its record is damaged, newer than this library or another
    /// agent's, or if the store fails. The record is then left as it is.
    pub async fn open(self, store: impl Store, id: impl Into<String>) -> Result<Session<A>, Error> {
        self.open_in(Arc::new(store), id.into()).await
    }

    pub(crate) async fn create_in(
        self,
        store: Arc<dyn DynStore>,
        id: String,
    ) -> Result<Session<A>, Error> {
        let stored = Stored::new(store, id, A::GRANT.name)?;
        stored.create(&self.settings.new_state()).await?;
        Ok(self.kept_by(Keeper::Stored(stored)))
    }

    pub(crate) async fn open_in(
        mut self,
        store: Arc<dyn DynStore>,
        id: String,
    ) -> Result<Session<A>, Error> {
        let keeper = Keeper::Stored(Stored::new(store, id, A::GRANT.name)?);
        let restrict = |state: &mut State| {
            self.settings.restrict(state);
            state.only().cloned()
        };
        self.settings.only = keeper.update(restrict).await?;
        Ok(self.kept_by(keeper))
    }

    /// Opens a session or starts it, at its first use. For a server, which is never told that a
    /// conversation begins.
    #[cfg(feature = "mcp")]
    pub(crate) fn join(self, store: Arc<dyn DynStore>, id: String) -> Result<Session<A>, Error> {
        let settings = self.settings.clone();
        let stored = Stored::new(store, id, A::GRANT.name)?;
        let stored = stored.on_demand(move |state| {
            settings.restrict(state);
            state.ledger.shorten_history();
        });
        Ok(self.kept_by(Keeper::Stored(stored)))
    }

    fn kept_by(self, keeper: Keeper) -> Session<A> {
        Session { agent: self.agent, settings: self.settings, keeper, nonce: random() }
    }
}

impl<A: Agent> fmt::Debug for SessionBuilder<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionBuilder").field("agent", &A::GRANT.name).finish_non_exhaustive()
    }
}
