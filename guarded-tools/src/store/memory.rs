use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::contract::{SessionRecord, Store, StoreError};
use crate::sys::{clock, lock};

/// A [`Store`] that lasts as long as the process. Clones share their sessions.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<HashMap<String, Saved>>>);

struct Saved {
    record: SessionRecord,
    at_ms: u64,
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
            sessions.insert(id.to_owned(), Saved { record: record.clone(), at_ms: clock::now() });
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

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").field("sessions", &lock(&self.0).len()).finish()
    }
}
