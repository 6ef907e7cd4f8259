use std::sync::Arc;
use std::time::Duration;

use sqlx::SqlitePool;

use super::contract::{SessionRecord, Store, StoreError};
use super::messages::MessageStore;

const CREATE: [&str; 2] =
    [include_str!("../../sql/sqlite-1.sql"), include_str!("../../sql/sqlite-2.sql")];
/// Empty for a database in memory, and for a temporary one.
const FILE: &str = "SELECT file FROM pragma_database_list WHERE name = 'main'";
const LOAD: &str = "SELECT version, record FROM guarded_tools_sessions WHERE id = $1";
const INSERT: &str = "INSERT INTO guarded_tools_sessions (id, version, record, saved_at)
    VALUES ($1, $2, $3, unixepoch('subsec')) ON CONFLICT (id) DO NOTHING";
const UPDATE: &str = "UPDATE guarded_tools_sessions
    SET version = $2, record = $3, saved_at = unixepoch('subsec') WHERE id = $1 AND version = $4";
const DELETE: &str = "DELETE FROM guarded_tools_sessions WHERE id = $1";
const PURGE: &str = "DELETE FROM guarded_tools_sessions WHERE unixepoch('subsec') - saved_at >= $1";
const APPEND: &str =
    "INSERT INTO guarded_tools_messages (session_id, position, message) VALUES ($1, $2, $3)";
const MESSAGES: &str = "SELECT message FROM guarded_tools_messages
    WHERE session_id = $1 AND position >= $2 ORDER BY position";

/// A [`Store`] in a SQLite database, which the processes of one machine can share. It needs the
/// `sqlite` feature.
///
/// It touches only the tables `guarded_tools_sessions` and `guarded_tools_messages`. Clones
/// share the pool.
///
/// ```no_run
/// use guarded_tools::{Session, SqliteStore};
/// # #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
/// # fn ping() {}
/// # #[guarded_tools::agent(permissions = "none", tools(ping))]
/// # struct Support;
///
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let pool = sqlx::SqlitePool::connect("sqlite:app.db?mode=rwc").await?;
/// let store = SqliteStore::new(pool).await?;
/// let session = Session::builder(Support).create(store.clone(), "chat-7").await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct SqliteStore {
    pool: Arc<SqlitePool>,
}

impl SqliteStore {
    /// Creates the tables if they are missing. Several processes may do so at once.
    ///
    /// # Errors
    ///
    /// If the database cannot be reached, or a table cannot be created. Also if the database is
    /// in memory or temporary, since it would vanish when the pool closes its connections.
    pub async fn new(pool: SqlitePool) -> Result<Self, sqlx::Error> {
        let file: Vec<u8> = sqlx::query_scalar(FILE).fetch_one(&pool).await?;
        if file.is_empty() {
            let why = "this SQLite database is in memory or temporary, and would lose its sessions \
                       when the pool closes its connections; use a file, or `MemoryStore`";
            return Err(sqlx::Error::Configuration(why.into()));
        }
        for statements in CREATE {
            sqlx::query(statements).execute(&pool).await?;
        }
        Ok(Self { pool: Arc::new(pool) })
    }
}

// Each method is one statement, so a future that is dropped leaves no transaction open.
impl Store for SqliteStore {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        let row: Option<(i64, String)> =
            sqlx::query_as(LOAD).bind(id).fetch_optional(&*self.pool).await?;
        Ok(row.map(|(version, text)| SessionRecord::new(version, text)))
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        let write = |sql| sqlx::query(sql).bind(id).bind(record.version()).bind(record.text());
        let query = expected.map_or_else(|| write(INSERT), |version| write(UPDATE).bind(version));
        Ok(query.execute(&*self.pool).await?.rows_affected() == 1)
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        Ok(sqlx::query(DELETE).bind(id).execute(&*self.pool).await?.rows_affected() == 1)
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        Ok(sqlx::query(PURGE).bind(idle.as_secs_f64()).execute(&*self.pool).await?.rows_affected())
    }

    fn __identity(&self) -> Option<usize> {
        Some(Arc::as_ptr(&self.pool).addr())
    }
}

impl MessageStore for SqliteStore {
    async fn append(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: i64,
        first: u64,
        messages: &[String],
    ) -> Result<bool, StoreError> {
        // A transaction that is dropped rolls back.
        let mut transaction = self.pool.begin_with("BEGIN IMMEDIATE").await?;
        let update = sqlx::query(UPDATE).bind(id).bind(record.version()).bind(record.text());
        if update.bind(expected).execute(&mut *transaction).await?.rows_affected() != 1 {
            transaction.rollback().await?;
            return Ok(false);
        }
        for (position, message) in (i64::try_from(first)?..).zip(messages) {
            let append = sqlx::query(APPEND).bind(id).bind(position).bind(message);
            append.execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    async fn messages(&self, id: &str, first: u64) -> Result<Vec<String>, StoreError> {
        let query = sqlx::query_scalar(MESSAGES).bind(id).bind(i64::try_from(first)?);
        Ok(query.fetch_all(&*self.pool).await?)
    }
}
