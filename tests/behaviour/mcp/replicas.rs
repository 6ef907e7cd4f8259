//! Servers that share nothing but a store.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use guarded_tools::{MemoryStore, SessionRecord, Store, StoreError};
use serde_json::json;
use tokio::task::JoinSet;

use crate::client::{Client, MODES, STATELESS, done, refusal};
use crate::fixture::World;

#[tokio::test]
async fn an_approval_outlives_the_server_that_asked() {
    let (world, store) = (World::default(), MemoryStore::new());
    let start = || world.service(world.server().store(store.clone()));
    let asked =
        Client::http(&start(), "ada", STATELESS).await.ask("refund", json!({ "cents": 40 })).await;

    let mut storeless = Client::http(&world.service(world.server()), "ada", STATELESS).await;
    assert_eq!(storeless.answer(&asked, "accept").await["error"]["code"], -32602);
    let mut ada = Client::http(&start(), "ada", STATELESS).await;
    assert_eq!(done(&ada.answer(&asked, "accept").await), "ada refunded 40 EUR");
    assert_eq!(world.log().len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_answer_sent_to_every_replica_at_once_runs_once() {
    race(vec![MemoryStore::new(); 4]).await;
}

#[cfg(feature = "mcp-sqlite")]
#[tokio::test(flavor = "multi_thread")]
async fn an_answer_runs_once_among_replicas_that_share_only_a_database() {
    let dir = tempfile::tempdir().unwrap();
    let options = sqlx::sqlite::SqliteConnectOptions::new()
        .filename(dir.path().join("sessions.db"))
        .busy_timeout(Duration::from_secs(25))
        .create_if_missing(true);
    let mut stores = Vec::new();
    for _ in 0..2 {
        let pool = sqlx::SqlitePool::connect_with(options.clone()).await.unwrap();
        stores.push(guarded_tools::SqliteStore::new(pool).await.unwrap());
    }
    race(stores).await;
}

async fn race(stores: Vec<impl Store>) {
    let world = World::default();
    let replicas: Vec<_> =
        stores.into_iter().map(|store| world.service(world.server().store(store))).collect();
    let mut asker = Client::http(&replicas[0], "ada", STATELESS).await;
    for cents in 0..25 {
        let asked = asker.ask("refund", json!({ "cents": cents })).await;
        let mut racers = JoinSet::new();
        for replica in replicas.iter().chain(&replicas) {
            let (mut client, asked) =
                (Client::http(replica, "ada", STATELESS).await, asked.clone());
            racers.spawn(async move { client.answer(&asked, "accept").await });
        }
        let replies = racers.join_all().await;
        assert!(replies.iter().any(|reply| reply["result"]["isError"] == false));
    }
    let expected: Vec<_> = (0..25).map(|cents| format!("ada refunded {cents} EUR")).collect();
    assert_eq!(world.log(), expected);
}

#[tokio::test]
async fn a_request_answered_elsewhere_frees_its_place() {
    let (world, store) = (World::default(), MemoryStore::new());
    let start = || world.service(world.server().store(store.clone()).max_waiting(2));
    let mut here = Client::http(&start(), "ada", STATELESS).await;
    let mut there = Client::http(&start(), "ada", STATELESS).await;
    here.ask("refund", json!({ "cents": 0 })).await;
    for cents in 1..5 {
        let asked = here.ask("refund", json!({ "cents": cents })).await;
        let full = here.call("refund", json!({ "cents": 999 })).await;
        assert_eq!(refusal(&full)["reason"], "approval_unavailable");
        done(&there.answer(&asked, "accept").await);
    }
    assert_eq!(world.log().len(), 4);
}

#[tokio::test]
async fn a_purged_caller_still_counts_as_exposed() {
    for mode in MODES.into_iter().filter(|mode| mode.http) {
        let (world, store) = (World::default(), MemoryStore::new());
        let mut client = mode.connect(&world, world.server().store(store.clone())).await;
        done(&client.call("whoami", json!({})).await);
        assert_eq!(store.purge(Duration::ZERO).await.unwrap(), 1);
        client.ask("note", json!({ "text": "a" })).await;
        assert_eq!(world.log(), ["ada looked"]);
    }
}

#[tokio::test]
async fn a_callers_record_stops_growing_and_a_forgotten_state_runs_nothing() {
    let (world, store) = (World::default(), MemoryStore::new());
    let service = world.service(world.server().store(store.clone()));
    let mut ada = Client::http(&service, "ada", STATELESS).await;
    let (mut sizes, mut states) = (Vec::new(), Vec::new());
    for _ in 0..40 {
        let asked = ada.ask("refund", json!({ "cents": 40 })).await;
        done(&ada.answer(&asked, "accept").await);
        sizes.push(store.load("mcp:Shop:ada").await.unwrap().unwrap().text().len());
        states.push(asked);
    }
    assert_eq!(sizes[29], sizes[39]);
    assert_eq!(ada.answer(&states[0], "accept").await["error"]["code"], -32602);
    assert_eq!(world.log().len(), 40);
}

#[derive(Default)]
struct Flaky {
    store: MemoryStore,
    down: AtomicBool,
}

impl Flaky {
    fn up(&self) -> Result<&MemoryStore, StoreError> {
        if self.down.load(SeqCst) { Err("no route to db-1".into()) } else { Ok(&self.store) }
    }
}

impl Store for Flaky {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        self.up()?.load(id).await
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        self.up()?.save(id, record, expected).await
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        self.up()?.delete(id).await
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        self.up()?.purge(idle).await
    }
}

#[tokio::test]
async fn nothing_runs_while_the_store_is_down() {
    for mode in MODES.into_iter().filter(|mode| mode.http) {
        let (world, store) = (World::default(), Arc::new(Flaky::default()));
        let mut client = mode.connect(&world, world.server().store(Arc::clone(&store))).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;

        store.down.store(true, SeqCst);
        for reply in [client.answer(&asked, "accept").await, client.call("whoami", json!({})).await]
        {
            assert_eq!(refusal(&reply)["reason"], "store_unavailable");
            assert!(!reply.to_string().contains("db-1"));
        }
        assert!(world.log().is_empty());

        store.down.store(false, SeqCst);
        done(&client.call("whoami", json!({})).await);
        if mode.revision == STATELESS {
            assert_eq!(done(&client.answer(&asked, "accept").await), "ada refunded 40 EUR");
        }
    }
}

#[tokio::test]
async fn a_request_keeps_its_place_through_an_outage() {
    let (world, store) = (World::default(), Arc::new(Flaky::default()));
    let service = world.service(world.server().store(Arc::clone(&store)).max_waiting(1));
    let mut ada = Client::http(&service, "ada", STATELESS).await;
    let asked = ada.ask("refund", json!({ "cents": 40 })).await;
    store.down.store(true, SeqCst);
    ada.answer(&asked, "accept").await;
    store.down.store(false, SeqCst);

    let second = ada.call("refund", json!({ "cents": 41 })).await;
    assert_eq!(refusal(&second)["reason"], "approval_unavailable");
    assert!(world.log().is_empty());
}

#[tokio::test]
async fn a_stdio_connection_leaves_no_record() {
    for mode in MODES.into_iter().filter(|mode| !mode.http) {
        let (world, store) = (World::default(), MemoryStore::new());
        let mut client = mode.connect(&world, world.server().store(store.clone())).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        done(&client.answer(&asked, "accept").await);
        assert_eq!(store.purge(Duration::ZERO).await.unwrap(), 0);
    }
}
