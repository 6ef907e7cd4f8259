//! `test_store` passes a sound store, and names the fault of each unsound one.

use std::future::poll_fn;
use std::task::Poll;
use std::thread;
use std::time::Duration;

use guarded_tools::{MemoryStore, SessionRecord, Store, StoreError, block_on};
use guarded_tools::{test_store, wipe_and_test_purge};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    IgnoresVersions,
    Upserts,
    ReadsThenWrites,
    NarrowsVersions,
    RewritesJson,
    CutsText,
    FoldsCase,
    CutsIds,
    NeverDeletes,
    PurgesAll,
    PurgesNothing,
}

struct Faulty(MemoryStore, Fault);

impl Faulty {
    fn key(&self, id: &str) -> String {
        match self.1 {
            Fault::FoldsCase => id.to_lowercase(),
            Fault::CutsIds => id.chars().take(191).collect(),
            _ => id.to_owned(),
        }
    }

    async fn version(&self, id: &str) -> Result<Option<i64>, StoreError> {
        Ok(self.load(id).await?.map(|record| record.version()))
    }
}

async fn round_trip() {
    let mut waited = false;
    poll_fn(|cx| {
        cx.waker().wake_by_ref();
        if std::mem::replace(&mut waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

impl Store for Faulty {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        self.0.load(&self.key(id)).await
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        mut expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        let (mut version, mut text) = (record.version(), record.text().to_owned());
        let stored = self.version(id).await?;
        match self.1 {
            Fault::IgnoresVersions if expected.is_some() && stored.is_some() => expected = stored,
            Fault::Upserts if stored.is_none() => expected = None,
            Fault::ReadsThenWrites if stored == expected => {
                round_trip().await;
                expected = self.version(id).await?;
            }
            Fault::NarrowsVersions => version = i64::from(version as i32),
            Fault::RewritesJson => text = text.parse::<serde_json::Value>()?.to_string(),
            Fault::CutsText => text.truncate(65_535),
            _ => {}
        }
        self.0.save(&self.key(id), &SessionRecord::new(version, text), expected).await
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        Ok(self.1 == Fault::NeverDeletes || self.0.delete(&self.key(id)).await?)
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        match self.1 {
            Fault::PurgesAll => self.0.purge(Duration::ZERO).await,
            Fault::PurgesNothing => Ok(0),
            _ => self.0.purge(idle).await,
        }
    }
}

#[test]
fn the_memory_store_passes_and_is_left_empty() {
    let store = MemoryStore::new();
    fn sendable<F: Future + Send>(future: F) -> F {
        future
    }
    block_on(sendable(test_store(&store))).unwrap();
    assert_eq!(block_on(store.purge(Duration::ZERO)).unwrap(), 0);
    block_on(sendable(wipe_and_test_purge(&store))).unwrap();
    assert_eq!(block_on(store.purge(Duration::ZERO)).unwrap(), 0);
}

#[test]
fn the_sessions_of_a_store_outlive_its_test() {
    let store = Faulty(MemoryStore::new(), Fault::PurgesAll);
    let (ids, record) = (["chat-7", "7", "text", "race", "ab"], SessionRecord::new(1, "{}"));
    block_on(async {
        for id in ids {
            assert!(store.save(id, &record, None).await.unwrap());
        }
        test_store(&store).await.unwrap();
        for id in ids {
            assert_eq!(store.load(id).await.unwrap().as_ref(), Some(&record), "{id}");
        }
    });
}

#[test]
fn each_fault_is_named() {
    let cases = [
        (Fault::IgnoresVersions, "expects another version"),
        (Fault::Upserts, "does not create a record"),
        (Fault::ReadsThenWrites, "exactly one of several racing saves"),
        (Fault::NarrowsVersions, "exactly as it was saved"),
        (Fault::RewritesJson, "exactly as it was saved"),
        (Fault::CutsText, "exactly as it was saved"),
        (Fault::FoldsCase, "byte by byte"),
        (Fault::CutsIds, "byte by byte"),
        (Fault::NeverDeletes, "a delete removes"),
        (Fault::PurgesAll, "not idle"),
        (Fault::PurgesNothing, "a purge deletes"),
    ];
    // The suite sleeps before it tries a purge, so the cases run side by side.
    thread::scope(|scope| {
        for (fault, rule) in cases {
            scope.spawn(move || {
                let store = Faulty(MemoryStore::new(), fault);
                let tested = block_on(test_store(&store));
                let tested = tested.and_then(|()| block_on(wipe_and_test_purge(&store)));
                let error = tested.expect_err(rule);
                assert!(error.to_string().contains(rule), "{error}, not {rule}");
            });
        }
    });
}
