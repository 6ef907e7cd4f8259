//! A store that counts its use, fails on request, and can move its record through time.

use std::future::poll_fn;
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use guarded_tools::{MemoryStore, SessionRecord, Store, StoreError, block_on};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Loads and saves fail.
    Down,
    /// Saves fail.
    ReadOnly,
    /// Saves go through, and report an error.
    Lies,
}

#[derive(Default)]
pub struct Lab {
    inner: MemoryStore,
    pub loads: AtomicUsize,
    pub saves: AtomicUsize,
    pub bytes_saved: AtomicUsize,
    /// Whether each round trip has to wait once, as a real one does.
    pub is_remote: AtomicBool,
    /// With the number of saves that succeed before it starts.
    fault: Mutex<Option<(usize, Fault)>>,
    /// The loads that fail, by their count in `loads`.
    pub failing_loads: Mutex<Range<usize>>,
}

impl Lab {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    pub fn fail_after(&self, saves: usize, fault: Fault) {
        *self.fault.lock().unwrap() = Some((saves, fault));
    }

    pub fn mend(&self) {
        *self.fault.lock().unwrap() = None;
    }

    /// The loads and saves since this was last called.
    pub fn round_trips(&self) -> (usize, usize) {
        (self.loads.swap(0, SeqCst), self.saves.swap(0, SeqCst))
    }

    /// The same sessions as another process reaches them, with no queue or signal in common.
    pub fn replica(&self) -> Arc<Self> {
        Arc::new(Self { inner: self.inner.clone(), ..Self::default() })
    }

    pub fn text(&self) -> String {
        block_on(self.inner.load("s")).unwrap().unwrap().text().to_owned()
    }

    pub fn json(&self) -> Value {
        self.text().parse().unwrap()
    }

    pub fn overwrite(&self, text: &str) {
        let version = block_on(self.inner.load("s")).unwrap().map(|record| record.version());
        let record = SessionRecord::new(version.unwrap_or(0) + 1, text);
        assert!(block_on(self.inner.save("s", &record, version)).unwrap());
    }

    /// Lets time pass, by moving every time in the record back.
    pub fn pass(&self, time: Duration) {
        fn shift(json: &mut Value, millis: u64) {
            match json {
                Value::Array(items) => items.iter_mut().for_each(|item| shift(item, millis)),
                Value::Object(entries) => {
                    for (key, value) in entries {
                        match value.as_u64().filter(|_| key.ends_with("_at_ms")) {
                            Some(at) => *value = at.saturating_sub(millis).into(),
                            None => shift(value, millis),
                        }
                    }
                }
                _ => {}
            }
        }
        let mut json = self.json();
        shift(&mut json, time.as_millis() as u64);
        self.overwrite(&json.to_string());
    }

    /// A copy as another process would find it: nothing here knows its turns.
    pub fn elsewhere(&self) -> Arc<Self> {
        let mut json = self.json();
        for turn in json["open"].as_array_mut().unwrap() {
            let nonce = u128::from_str_radix(turn["nonce"].as_str().unwrap(), 16).unwrap();
            turn["nonce"] = format!("{:032x}", !nonce).into();
        }
        let text = json.to_string();
        let copy = Self::new();
        copy.overwrite(&text);
        copy
    }

    fn fault(&self) -> Option<Fault> {
        self.fault.lock().unwrap().and_then(|(saves, fault)| (saves == 0).then_some(fault))
    }

    async fn travel(&self) {
        let mut waits = self.is_remote.load(SeqCst);
        poll_fn(|cx| match std::mem::take(&mut waits) {
            true => {
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            false => Poll::Ready(()),
        })
        .await;
    }
}

impl Store for Lab {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        let load = self.loads.fetch_add(1, SeqCst);
        self.travel().await;
        if self.fault() == Some(Fault::Down) || self.failing_loads.lock().unwrap().contains(&load) {
            return Err("the database is down".into());
        }
        self.inner.load(id).await
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        self.saves.fetch_add(1, SeqCst);
        self.bytes_saved.fetch_add(record.text().len(), SeqCst);
        self.travel().await;
        match self.fault() {
            None => {
                if let Some((saves, _)) = &mut *self.fault.lock().unwrap() {
                    *saves -= 1;
                }
                return self.inner.save(id, record, expected).await;
            }
            Some(Fault::Lies) => _ = self.inner.save(id, record, expected).await?,
            Some(Fault::Down | Fault::ReadOnly) => {}
        }
        Err("the save failed".into())
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        self.inner.delete(id).await
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        self.inner.purge(idle).await
    }
}
