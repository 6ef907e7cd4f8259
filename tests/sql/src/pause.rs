//! Lets the test hold this process at a chosen point, to kill it or to line it up with others.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use guarded_tools::{SessionRecord, Store, StoreError};
use serde_json::json;
use tokio::sync::Barrier;

static ARMED: Mutex<Option<String>> = Mutex::new(None);

pub fn arm(point: Option<String>) {
    *ARMED.lock().unwrap() = point;
}

pub fn at(point: &str) {
    if ARMED.lock().unwrap().take_if(|armed| armed == point).is_some() {
        wait(point);
    }
}

/// Tells the test where we are, and blocks until it answers.
pub fn wait(point: &str) {
    println!("{}", json!({ "at": point }));
    if read_line().is_none() {
        std::process::exit(1);
    }
}

/// Keeps no lock on the input, which a pause reads too.
pub fn read_line() -> Option<String> {
    std::io::stdin().lines().next()?.ok()
}

/// Holds a racer's first save until every racer has got that far. They have then all read the same
/// waiting request, and only the database stands between them and a second effect.
pub struct LinedUp<S> {
    store: S,
    line: Arc<Barrier>,
    started: AtomicBool,
}

impl<S> LinedUp<S> {
    pub fn new(store: S, line: Arc<Barrier>) -> Self {
        Self { store, line, started: AtomicBool::new(false) }
    }
}

impl<S: Store> Store for LinedUp<S> {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        self.store.load(id).await
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        if !self.started.swap(true, Ordering::Relaxed) {
            if self.line.wait().await.is_leader() {
                at("lined up");
            }
            self.line.wait().await;
        }
        self.store.save(id, record, expected).await
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        self.store.delete(id).await
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        self.store.purge(idle).await
    }
}
