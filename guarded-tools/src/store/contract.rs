//! What a session needs of a store.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

/// Short enough for a key in any database.
pub(crate) const MAX_ID_BYTES: usize = 255;

/// Any error of a [`Store`]. The host sees it, and the model does not.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Keeps sessions across requests, restarts and replicas.
///
/// A store maps an id of 1 to 255 bytes without a NUL to a [`SessionRecord`]. It must keep the
/// record's text exactly, so use a text column and not a JSON one. An approved call runs at most
/// once only if [`save`](Self::save) is an atomic compare-and-swap. If you cannot tell whether a
/// save went through, return an error. Implement the methods with `async fn`, and check them with
/// [`test_store`](crate::test_store). Conversations also need
/// [`MessageStore`](crate::MessageStore).
///
/// ```
/// use guarded_tools::{MemoryStore, SessionRecord, Store, StoreError};
///
/// # guarded_tools::block_on(async {
/// let store = MemoryStore::new();
/// assert!(store.save("chat-7", &SessionRecord::new(1, "first"), None).await?);
/// assert!(store.save("chat-7", &SessionRecord::new(2, "second"), Some(1)).await?);
/// assert!(!store.save("chat-7", &SessionRecord::new(2, "too late"), Some(1)).await?);
/// # Ok::<(), StoreError>(()) }).unwrap();
/// ```
///
/// # Load
///
/// Each change to a session loads its record and saves it whole. Between processes, the loser of a
/// compare-and-swap tries again. Within a process, concurrent changes to one session are saved
/// together, if its values were opened on clones of one store. To get that with a store of your
/// own, put it in an [`Arc`] and clone the `Arc`.
///
/// The reading calls of a turn share one load and one save, and each later [sink](crate#sink) loads
/// the record to look for a stop. After a question, the rest of the turn is saved at most about ten
/// times. A crash in a longer turn can therefore report a few calls as `outcome_unknown` that had
/// not started.
pub trait Store: Send + Sync + 'static {
    /// The record that was last saved under `id`, exactly as it was saved. Never a stale copy.
    fn load(
        &self,
        id: &str,
    ) -> impl Future<Output = Result<Option<SessionRecord>, StoreError>> + Send;

    /// Saves `record` if the stored version is `expected`, where `None` means that there is no
    /// record. Returns whether it did. The comparison and the write are one atomic, durable step.
    fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> impl Future<Output = Result<bool, StoreError>> + Send;

    /// Deletes a session, and returns whether there was one.
    fn delete(&self, id: &str) -> impl Future<Output = Result<bool, StoreError>> + Send;

    /// Deletes the sessions that were last saved `idle` or longer ago, and returns how many.
    fn purge(&self, idle: Duration) -> impl Future<Output = Result<u64, StoreError>> + Send;

    /// The address of something that this value keeps alive and shares with its clones. Sessions
    /// whose stores have the same one merge their changes.
    #[doc(hidden)]
    fn __identity(&self) -> Option<usize> {
        None
    }
}

/// One session as a [`Store`] holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionRecord {
    version: i64,
    text: String,
}

impl SessionRecord {
    /// Puts a record together again from its stored parts.
    pub fn new(version: i64, text: impl Into<String>) -> Self {
        Self { version, text: text.into() }
    }

    /// A number that the session changes with every save.
    pub fn version(&self) -> i64 {
        self.version
    }

    /// The session's state, as JSON. It can hold the user's messages, arguments and outputs.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl<S: Store> Store for Arc<S> {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        S::load(self, id).await
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        S::save(self, id, record, expected).await
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        S::delete(self, id).await
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        S::purge(self, idle).await
    }

    fn __identity(&self) -> Option<usize> {
        S::__identity(self).or(Some(Arc::as_ptr(self).addr()))
    }
}

pub(super) type StoreFuture<'a, T> =
    Pin<Box<dyn Future<Output = Result<T, StoreError>> + Send + 'a>>;

/// What a session needs of a [`Store`], in a form that keeps the store's type out of `Session<A>`.
pub(crate) trait DynStore: Send + Sync {
    fn identity(&self) -> Option<usize>;

    fn fetch<'a>(&'a self, id: &'a str) -> StoreFuture<'a, Option<SessionRecord>>;

    fn swap<'a>(
        &'a self,
        id: &'a str,
        record: &'a SessionRecord,
        expected: Option<i64>,
    ) -> StoreFuture<'a, bool>;
}

impl<S: Store> DynStore for S {
    fn identity(&self) -> Option<usize> {
        self.__identity()
    }

    fn fetch<'a>(&'a self, id: &'a str) -> StoreFuture<'a, Option<SessionRecord>> {
        Box::pin(self.load(id))
    }

    fn swap<'a>(
        &'a self,
        id: &'a str,
        record: &'a SessionRecord,
        expected: Option<i64>,
    ) -> StoreFuture<'a, bool> {
        Box::pin(self.save(id, record, expected))
    }
}
