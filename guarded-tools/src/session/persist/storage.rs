//! Where one `Session` value finds its state.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use super::format::Record;
use super::queue::Queue;
use super::round::{SaveStatus, Unsaved, create, messages};
use crate::session::state::State;
use crate::store::{DynLog, DynStore, MAX_ID_BYTES};
use crate::sys::{Signal, Timer, clock, lock, random};
use crate::text::shorten;
use crate::{Error, ErrorKind};

/// The pauses between tries at a store that is down.
const MIN_PAUSE: Duration = Duration::from_millis(20);
const MAX_PAUSE: Duration = Duration::from_secs(1);

type Change = dyn Fn(&mut State) + Send + Sync;

pub(crate) enum Storage {
    Memory { state: Box<Mutex<State>>, interrupts: Signal },
    Stored(Stored),
}

pub(crate) struct Stored {
    queue: Arc<Queue>,
    handle: Arc<Handle>,
}

/// What one `Session` value expects of its record, and what it still owes it.
struct Handle {
    id: String,
    agent: &'static str,
    /// Tells this session from a later one under the same id, which has not seen what this one has.
    instance: OnceLock<u128>,
    /// Changes that could not wait for the store. They go with this value's next one.
    deferred: Mutex<Vec<Arc<Change>>>,
    /// If set, the session is whichever has the id, or else a new one, and this comes before every
    /// change to it.
    on_demand: Option<Box<Change>>,
    /// Set if this value is a conversation's.
    log: OnceLock<Arc<dyn DynLog>>,
}

impl Storage {
    pub fn memory(state: State) -> Self {
        Self::Memory { state: Box::new(Mutex::new(state)), interrupts: Signal::default() }
    }

    /// The session's id in its store.
    #[inline]
    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Memory { .. } => None,
            Self::Stored(stored) => Some(&stored.handle.id),
        }
    }

    /// Tells this process's running turns of an interrupt, without a look at the store.
    #[inline]
    pub fn interrupts(&self) -> &Signal {
        match self {
            Self::Memory { interrupts, .. } => interrupts,
            Self::Stored(stored) => &stored.queue.interrupts,
        }
    }

    /// With a store, `change` runs again after each conflict, so it must touch only the state.
    pub async fn update<T: Send + 'static>(
        &self,
        change: impl Fn(&mut State) -> T + Send + 'static,
    ) -> Result<T, Unsaved> {
        self.update_if(true, change).await
    }

    pub async fn read<T: Send + 'static>(
        &self,
        look: impl Fn(&State) -> T + Send + 'static,
    ) -> Result<T, Unsaved> {
        self.update_if(false, move |state| look(state)).await
    }

    /// Without `writes`, `change` must leave the state as it is. A store then only loads.
    pub async fn update_if<T: Send + 'static>(
        &self,
        writes: bool,
        change: impl Fn(&mut State) -> T + Send + 'static,
    ) -> Result<T, Unsaved> {
        match self {
            Self::Memory { state, .. } => Ok(change(&mut lock(state))),
            Self::Stored(stored) => stored.update(writes, change).await,
        }
    }

    /// Like [`update_if`](Self::update_if), but tries again for `patience` while the store is down.
    /// A write that may have been saved is never repeated.
    pub async fn update_patiently<T: Send + 'static>(
        &self,
        patience: Duration,
        writes: bool,
        change: impl Fn(&mut State) -> T + Send + Sync + 'static,
    ) -> Result<T, Unsaved> {
        if patience.is_zero() {
            return self.update_if(writes, change).await;
        }
        let (change, gives_up_at, mut pause) =
            (Arc::new(change), clock::after(patience), MIN_PAUSE);
        loop {
            let change = Arc::clone(&change);
            match self.update_if(writes, move |state| change(state)).await {
                Err(Unsaved { error, status })
                    if error.kind() == ErrorKind::StoreUnavailable
                        && (!writes || status == SaveStatus::NotSent)
                        && clock::after(pause) < gives_up_at => {}
                result => return result,
            }
            Timer::new(pause).await;
            pause = MAX_PAUSE.min(2 * pause);
        }
    }

    /// For a `Drop`, or a store that is down. `change` must be harmless to repeat, and to lose.
    pub fn update_later(&self, change: impl Fn(&mut State) + Send + Sync + 'static) {
        match self {
            Self::Memory { state, .. } => change(&mut lock(state)),
            Self::Stored(stored) => lock(&stored.handle.deferred).push(Arc::new(change)),
        }
    }

    /// Like [`update`](Self::update), but a change that fails goes with this value's next one.
    pub async fn insist(
        &self,
        change: impl Fn(&mut State) + Send + Sync + 'static,
    ) -> Result<(), Unsaved> {
        self.update_later(change);
        self.update(|_| ()).await
    }

    /// The state, unless it is in a store.
    #[inline]
    pub fn in_memory(&self) -> Option<MutexGuard<'_, State>> {
        match self {
            Self::Memory { state, .. } => Some(lock(state)),
            Self::Stored(_) => None,
        }
    }
}

impl Stored {
    pub fn new(
        store: Arc<dyn DynStore>,
        id: String,
        agent: &'static str,
        on_demand: Option<Box<Change>>,
    ) -> Result<Self, Error> {
        // Left to the store, these would look like an outage, or let strangers share the session "".
        if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains('\0') {
            let message = format!(
                "{:?} cannot be a session's id: use 1 to {MAX_ID_BYTES} bytes without a NUL",
                shorten(&id)
            );
            return Err(Error::new(ErrorKind::InvalidSessionId, message));
        }
        let queue = Queue::of(store, &id);
        let (instance, deferred, log) = Default::default();
        Ok(Self {
            queue,
            handle: Arc::new(Handle { id, agent, instance, deferred, on_demand, log }),
        })
    }

    /// Makes this value a conversation's. `log` is the same store.
    pub fn with_log(self, log: Arc<dyn DynLog>) -> Self {
        self.queue.log.get_or_init(|| Arc::clone(&log));
        self.handle.log.get_or_init(|| log);
        self
    }

    /// The conversation's messages from position `first` on.
    pub async fn messages(&self, first: u64) -> Result<Vec<String>, Error> {
        let log = self.handle.log.get().expect("only a conversation has messages");
        let messages = messages(&**log, &self.handle.id, first).await?;
        // This fails if they are those of a later session under the same id.
        self.update(false, |_| ()).await?;
        Ok(messages)
    }

    pub async fn create(&self, state: State) -> Result<(), Error> {
        let Handle { id, agent, instance, .. } = &*self.handle;
        let record =
            Record { agent: (*agent).to_owned(), instance: *instance.get_or_init(random), state };
        if create(self.queue.store(), id, &record).await? {
            return Ok(());
        }
        let message = format!("session {:?} exists already; use `open`", shorten(id));
        Err(Error::new(ErrorKind::SessionExists, message))
    }

    async fn update<T: Send + 'static>(
        &self,
        writes: bool,
        change: impl Fn(&mut State) -> T + Send + 'static,
    ) -> Result<T, Unsaved> {
        let last_try = Arc::new(Mutex::new(None));
        let (handle, this_try) = (Arc::clone(&self.handle), Arc::clone(&last_try));
        let apply = move |record: &mut Option<Record>| {
            let record = handle.own(record)?;
            let deferred = handle.catch_up(&mut record.state);
            let writes = writes || !deferred.is_empty() || handle.on_demand.is_some();
            *lock(&this_try) = Some((change(&mut record.state), record.instance, deferred));
            Ok(writes)
        };
        self.queue.submit(Box::new(apply)).await?;

        let (value, instance, saved) = lock(&last_try).take().expect("a saved change has run");
        self.handle.instance.get_or_init(|| instance);
        lock(&self.handle.deferred).retain(|kept| !saved.iter().any(|s| Arc::ptr_eq(s, kept)));
        Ok(value)
    }
}

impl Handle {
    /// The record, if it is this session's.
    fn own<'r>(&self, record: &'r mut Option<Record>) -> Result<&'r mut Record, Error> {
        if self.on_demand.is_some() && record.is_none() {
            let agent = self.agent.to_owned();
            *record = Some(Record { agent, instance: random(), state: State::default() });
        }
        let (id, agent) = (shorten(&self.id), self.agent);
        let Some(record) = record else {
            let message = format!("the store has no session {id:?}");
            return Err(Error::new(ErrorKind::SessionNotFound, message));
        };
        if record.agent != agent {
            let owner = shorten(&record.agent);
            let message = format!("the session belongs to agent `{owner}`, not to `{agent}`");
            return Err(Error::new(ErrorKind::WrongAgent, message));
        }
        if self.on_demand.is_none()
            && self.instance.get().is_some_and(|own| *own != record.instance)
        {
            let message = format!("session {id:?} was deleted; another has its id");
            return Err(Error::new(ErrorKind::SessionNotFound, message));
        }
        if record.state.thread.is_some() && self.log.get().is_none() {
            let message = format!(
                "session {id:?} is a conversation, whose history must see every call; \
                 open it with `.conversation(model)`"
            );
            return Err(Error::new(ErrorKind::IsConversation, message));
        }
        Ok(record)
    }

    /// Applies what comes before every change, and gives the deferred changes among it.
    fn catch_up(&self, state: &mut State) -> Vec<Arc<Change>> {
        if let Some(restrict) = &self.on_demand {
            restrict(state);
        }
        state.unfinished.retain(|_, lapses_at_ms| *lapses_at_ms > clock::now());
        let deferred = lock(&self.deferred).clone();
        deferred.iter().for_each(|change| change(state));
        deferred
    }
}
