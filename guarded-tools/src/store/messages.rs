//! What a conversation needs of a store, beyond what a session does.

use std::sync::Arc;

use super::contract::{SessionRecord, Store, StoreError, StoreFuture};

/// A [`Store`] that also keeps a log of messages for each session, as a
/// [`Conversation`](crate::Conversation) needs.
///
/// A log only grows, and a store never looks inside a message. [`delete`](Store::delete) and
/// [`purge`](Store::purge) must remove a session's messages in the same atomic step as its record.
/// Check an implementation with [`test_message_store`](crate::test_message_store).
///
/// ```
/// use guarded_tools::{MemoryStore, MessageStore, SessionRecord, Store, StoreError};
///
/// # guarded_tools::block_on(async {
/// let (store, messages) = (MemoryStore::new(), ["one".to_owned(), "two".to_owned()]);
/// store.save("chat-7", &SessionRecord::new(1, "first"), None).await?;
/// assert!(store.append("chat-7", &SessionRecord::new(2, "second"), 1, 0, &messages).await?);
/// assert_eq!(store.messages("chat-7", 1).await?, ["two"]);
/// # Ok::<(), StoreError>(()) }).unwrap();
/// ```
pub trait MessageStore: Store {
    /// Saves `record` and appends `messages` if the stored version is `expected`, and returns whether
    /// it did. The comparison and both writes are one atomic, durable step.
    ///
    /// `first` is the position of the first new message, which is the length of the log so far.
    fn append(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: i64,
        first: u64,
        messages: &[String],
    ) -> impl Future<Output = Result<bool, StoreError>> + Send;

    /// The session's messages from position `first` on, in order and exactly as they were appended.
    /// Never a stale copy. An unknown id has none.
    fn messages(
        &self,
        id: &str,
        first: u64,
    ) -> impl Future<Output = Result<Vec<String>, StoreError>> + Send;
}

impl<S: MessageStore> MessageStore for Arc<S> {
    async fn append(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: i64,
        first: u64,
        messages: &[String],
    ) -> Result<bool, StoreError> {
        S::append(self, id, record, expected, first, messages).await
    }

    async fn messages(&self, id: &str, first: u64) -> Result<Vec<String>, StoreError> {
        S::messages(self, id, first).await
    }
}

/// A [`MessageStore`] without its type.
pub(crate) trait DynLog: Send + Sync {
    fn swap_and_append<'a>(
        &'a self,
        id: &'a str,
        record: &'a SessionRecord,
        expected: i64,
        first: u64,
        messages: &'a [String],
    ) -> StoreFuture<'a, bool>;

    fn fetch_messages<'a>(&'a self, id: &'a str, first: u64) -> StoreFuture<'a, Vec<String>>;
}

impl<S: MessageStore> DynLog for S {
    fn swap_and_append<'a>(
        &'a self,
        id: &'a str,
        record: &'a SessionRecord,
        expected: i64,
        first: u64,
        messages: &'a [String],
    ) -> StoreFuture<'a, bool> {
        Box::pin(self.append(id, record, expected, first, messages))
    }

    fn fetch_messages<'a>(&'a self, id: &'a str, first: u64) -> StoreFuture<'a, Vec<String>> {
        Box::pin(self.messages(id, first))
    }
}
