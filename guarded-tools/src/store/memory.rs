use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::contract::{SessionRecord, Store, StoreError};
use super::messages::MessageStore;
use crate::sys::{clock, lock};

/// A [`Store`] that lasts as long as the process. Clones share their sessions.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<HashMap<String, Saved>>>);

struct Saved {
    record: SessionRecord,
    at_ms: u64,
    messages: Vec<String>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Store for MemoryStore {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        Ok(lock(&self.0).get(id).map(|saved| saved.record.clone()))
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        let mut sessions = lock(&self.0);
        let matches = sessions.get(id).map(|saved| saved.record.version()) == expected;
        if matches {
            let messages = sessions.remove(id).map(|old| old.messages).unwrap_or_default();
            let saved = Saved { record: record.clone(), at_ms: clock::now(), messages };
            sessions.insert(id.to_owned(), saved);
        }
        Ok(matches)
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        Ok(lock(&self.0).remove(id).is_some())
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        let now = clock::now();
        let is_idle =
            |saved: &Saved| Duration::from_millis(now.saturating_sub(saved.at_ms)) >= idle;
        Ok(lock(&self.0).extract_if(|_, saved| is_idle(saved)).count() as u64)
    }

    fn __identity(&self) -> Option<usize> {
        Some(Arc::as_ptr(&self.0).addr())
    }
}

impl MessageStore for MemoryStore {
    async fn append(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: i64,
        _first: u64,
        messages: &[String],
    ) -> Result<bool, StoreError> {
        let mut sessions = lock(&self.0);
        let saved = sessions.get_mut(id).filter(|saved| saved.record.version() == expected);
        let Some(saved) = saved else { return Ok(false) };
        (saved.record, saved.at_ms) = (record.clone(), clock::now());
        saved.messages.extend_from_slice(messages);
        Ok(true)
    }

    async fn messages(&self, id: &str, first: u64) -> Result<Vec<String>, StoreError> {
        let (sessions, first) = (lock(&self.0), usize::try_from(first)?);
        let messages = sessions.get(id).and_then(|saved| saved.messages.get(first..));
        Ok(messages.unwrap_or_default().to_vec())
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").field("sessions", &lock(&self.0).len()).finish()
    }
}
