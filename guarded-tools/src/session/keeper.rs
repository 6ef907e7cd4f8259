//! Applies each change to a session's [`State`] atomically, in memory or in a store.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use futures_timer::Delay;

use super::contain::Deadline;
use super::record;
use super::span::CallSpan;
use super::state::State;
use crate::store::{DynStore, MAX_ID_BYTES};
use crate::sys::{lock, random};
use crate::text::shorten;
use crate::tool::Run;
use crate::{Error, ErrorKind, SessionRecord, StoreError};

/// The time for one change, with all its retries.
pub(super) const STORE_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) enum Keeper {
    Local(Mutex<State>),
    Stored(Stored),
}

pub(super) struct Stored {
    store: Arc<dyn DynStore>,
    id: String,
    agent: &'static str,
    /// Tells this session from a later one under the same id, which has not seen what this one has.
    instance: OnceLock<u128>,
    /// Changes that could not wait for the store. They go with the next one that is saved.
    deferred: Mutex<Vec<Arc<Deferred>>>,
    /// If set, the session is whichever has this id, or else a new one, and this comes before every
    /// change to it.
    on_demand: Option<Box<Deferred>>,
}

type Deferred = dyn Fn(&mut State) + Send + Sync;

impl Keeper {
    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Local(_) => None,
            Self::Stored(stored) => Some(&stored.id),
        }
    }

    /// With a store, `change` runs again after each conflict, so it must touch only the state.
    pub async fn update<T: Send>(
        &self,
        mut change: impl FnMut(&mut State) -> T + Send,
    ) -> Result<T, Error> {
        match self {
            Self::Local(state) => Ok(change(&mut lock(state))),
            Self::Stored(stored) => {
                let mut value = None;
                stored.update(&mut |state| value = Some(change(state))).await?;
                Ok(value.expect("a change that was saved has run"))
            }
        }
    }

    /// For a `Drop`, or a store that is down. `change` must be harmless to repeat, and to lose.
    pub fn update_soon(&self, change: impl Fn(&mut State) + Send + Sync + 'static) {
        match self {
            Self::Local(state) => change(&mut lock(state)),
            Self::Stored(stored) => lock(&stored.deferred).push(Arc::new(change)),
        }
    }

    /// Does nothing to a stored session.
    #[inline]
    pub fn update_local<T>(&self, change: impl FnOnce(&mut State) -> T) -> Option<T> {
        match self {
            Self::Local(state) => Some(change(&mut lock(state))),
            Self::Stored(_) => None,
        }
    }
}

impl Stored {
    pub fn new(store: Arc<dyn DynStore>, id: String, agent: &'static str) -> Result<Self, Error> {
        // Left to the store, these would look like an outage, or let strangers share the session "".
        if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains('\0') {
            let message = format!(
                "{:?} cannot be a session's id: use 1 to {MAX_ID_BYTES} bytes without a NUL",
                shorten(&id)
            );
            return Err(Error::new(ErrorKind::InvalidSessionId, message));
        }
        let (instance, deferred) = Default::default();
        Ok(Self { store, id, agent, instance, deferred, on_demand: None })
    }

    #[cfg(feature = "mcp")]
    pub fn on_demand(self, restrict: impl Fn(&mut State) + Send + Sync + 'static) -> Self {
        Self { on_demand: Some(Box::new(restrict)), ..self }
    }

    pub async fn create(&self, state: &State) -> Result<(), Error> {
        let instance = *self.instance.get_or_init(random);
        let record =
            SessionRecord::new(first_version(), record::encode(self.agent, instance, state));
        if in_time(async { self.store.swap(&self.id, &record, None).await.map_err(down) }).await? {
            return Ok(());
        }
        let message = format!("session {:?} exists already; use `open`", shorten(&self.id));
        Err(Error::new(ErrorKind::SessionExists, message))
    }

    /// Boxed, so that a session without a store does not carry this future in its own.
    fn update<'a>(
        &'a self,
        change: &'a mut (dyn FnMut(&mut State) + Send),
    ) -> impl Future<Output = Result<(), Error>> {
        Box::pin(in_time(async move {
            let mut conflicts = 0;
            while !self.attempt(change).await? {
                conflicts += 1;
                let most = 250 << conflicts.min(9);
                Delay::new(Duration::from_micros(random() as u64 % most)).await;
            }
            Ok(())
        }))
    }

    /// Returns false if another writer came first.
    async fn attempt(&self, change: &mut (dyn FnMut(&mut State) + Send)) -> Result<bool, Error> {
        let old = self.store.fetch(&self.id).await.map_err(down)?;
        let (instance, mut state) = match &old {
            Some(old) => record::decode(self.agent, old.text())?,
            None if self.on_demand.is_some() => (random(), State::default()),
            None => {
                let message = format!("the store has no session {:?}", shorten(&self.id));
                return Err(Error::new(ErrorKind::SessionNotFound, message));
            }
        };
        if let Some(restrict) = &self.on_demand {
            restrict(&mut state);
        } else if instance != *self.instance.get_or_init(|| instance) {
            let message =
                format!("session {:?} was deleted; another has its id", shorten(&self.id));
            return Err(Error::new(ErrorKind::SessionNotFound, message));
        }
        let deferred = lock(&self.deferred).clone();
        deferred.iter().for_each(|change| change(&mut state));
        change(&mut state);

        let text = record::encode(self.agent, instance, &state);
        let expected = old.as_ref().map(SessionRecord::version);
        let version = expected.map_or_else(first_version, |version| version.wrapping_add(1));
        let new = SessionRecord::new(version, text);
        let saved = old.is_some_and(|old| new.text() == old.text())
            || self.store.swap(&self.id, &new, expected).await.map_err(down)?;
        if saved {
            lock(&self.deferred).retain(|kept| !deferred.iter().any(|d| Arc::ptr_eq(d, kept)));
        }
        Ok(saved)
    }
}

/// From a random version, a writer that loaded a deleted session cannot overwrite its successor. It
/// stays below 2^53 for databases whose numbers are floats.
fn first_version() -> i64 {
    (random() % (1 << 52)) as i64
}

async fn in_time<T: Send>(work: impl Future<Output = Result<T, Error>> + Send) -> Result<T, Error> {
    let result = Deadline::new(STORE_TIMEOUT).run(&CallSpan::none(), || Run::later(work)).await;
    result.unwrap_or_else(|fault| Err(down(fault.to_string().into())))
}

fn down(error: StoreError) -> Error {
    Error::new(ErrorKind::StoreUnavailable, "the session's store is unavailable").caused_by(error)
}
