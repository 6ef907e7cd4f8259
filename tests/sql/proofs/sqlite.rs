use std::time::Duration;

use guarded_tools::{
    MessageStore, SessionRecord, SqliteStore, Store, test_message_store, test_store,
    wipe_and_test_purge,
};
use sqlx::{Connection, SqliteConnection, SqlitePool};
use tempfile::TempDir;

use crate::database::{Database, block_on};

struct Sqlite {
    url: String,
    _folder: TempDir,
}

impl Sqlite {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let url = format!("sqlite:{}?mode=rwc", folder.path().join("test.db").display());
        Self { url, _folder: folder }
    }

    fn with_wal() -> Self {
        let database = Self::new();
        let connection = database.execute("PRAGMA journal_mode = WAL");
        block_on(connection.close()).unwrap();
        database
    }

    fn execute(&self, sql: &'static str) -> SqliteConnection {
        block_on(async {
            let options = self.url.parse::<sqlx::sqlite::SqliteConnectOptions>().unwrap();
            let options = options.busy_timeout(Duration::from_secs(60));
            let mut connection = SqliteConnection::connect_with(&options).await.unwrap();
            sqlx::raw_sql(sql).execute(&mut connection).await.unwrap();
            connection
        })
    }

    async fn store(&self) -> SqliteStore {
        SqliteStore::new(SqlitePool::connect(&self.url).await.unwrap()).await.unwrap()
    }
}

impl Database for Sqlite {
    const PATIENCE: Duration = Duration::from_millis(200);

    fn url(&self) -> &str {
        &self.url
    }

    /// SQLite has no server to stop. Its outage is a lock that is held for too long.
    fn record(&self, session: &str) -> SessionRecord {
        block_on(async {
            let pool = sqlx::SqlitePool::connect(self.url()).await.unwrap();
            let record = SqliteStore::new(pool.clone()).await.unwrap().load(session).await;
            pool.close().await;
            record.unwrap().unwrap()
        })
    }

    fn outage<T>(&self, during: impl FnOnce() -> T) -> T {
        let lock = self.execute("BEGIN EXCLUSIVE");
        let result = during();
        block_on(lock.close()).unwrap();
        result
    }
}

crate::prove!(Sqlite::with_wal);

#[test]
fn replicas_that_start_at_once_create_the_file() {
    crate::approvals::replicas_that_start_at_once_create_the_table(Sqlite::new);
}

#[tokio::test]
async fn keeps_the_contract_in_the_default_journal_mode() {
    let database = Sqlite::new();
    let store = database.store().await;
    test_store(&store).await.unwrap();
    test_message_store(&store).await.unwrap();
    wipe_and_test_purge(&store).await.unwrap();
}

#[tokio::test]
async fn a_database_without_a_file_is_refused() {
    for url in ["sqlite::memory:", "sqlite:name?mode=memory", "sqlite:/name?vfs=memdb", "sqlite:"] {
        let pool = sqlx::SqlitePool::connect(url).await.unwrap();
        let error = SqliteStore::new(pool).await.expect_err(url);
        assert!(error.to_string().contains("use a file, or `MemoryStore`"), "{url}: {error}");
    }
}

#[test]
fn uses_the_first_table_layout() {
    let database = Sqlite::new();
    block_on(database.execute(include_str!("sqlite-1.sql")).close()).unwrap();
    block_on(async {
        let store = database.store().await;
        assert_eq!(store.load("chat-7").await.unwrap(), Some(SessionRecord::new(7, "{}")));
        assert!(store.save("chat-8", &SessionRecord::new(1, "{}"), None).await.unwrap());
        assert_eq!(store.purge(Duration::MAX).await.unwrap(), 0);
        assert_eq!(store.purge(Duration::from_secs(86_400)).await.unwrap(), 1);
        assert_eq!(store.load("chat-7").await.unwrap(), None);
    });
}

#[test]
fn uses_the_second_table_layout_with_foreign_keys_off() {
    let database = Sqlite::new();
    block_on(database.execute(include_str!("sqlite-2.sql")).close()).unwrap();
    block_on(async {
        let options: sqlx::sqlite::SqliteConnectOptions = database.url.parse().unwrap();
        let pool = SqlitePool::connect_with(options.foreign_keys(false)).await.unwrap();
        let store = SqliteStore::new(pool).await.unwrap();
        assert!(
            store
                .append("chat-7", &SessionRecord::new(8, "{}"), 7, 2, &["three".into()])
                .await
                .unwrap()
        );
        assert_eq!(store.messages("chat-7", 1).await.unwrap(), ["two", "three"]);
        assert_eq!(store.purge(Duration::ZERO).await.unwrap(), 1);
        assert!(store.messages("chat-7", 0).await.unwrap().is_empty());
    });
}
