use std::sync::Arc;
use std::time::Duration;

use sqlx::PgPool;

use super::contract::{SessionRecord, Store, StoreError};
use super::messages::MessageStore;

const EXISTS: &str = "SELECT to_regclass($1) IS NOT NULL";
// `IF NOT EXISTS` alone fails when two replicas run it at once. The lock's key spells "guarded".
const CREATE_SESSIONS: &str = concat!(
    "DO $$ BEGIN PERFORM pg_advisory_xact_lock(x'67756172646564'::bigint);",
    include_str!("../../sql/postgres-1.sql"),
    "END $$"
);
const CREATE_MESSAGES: &str = concat!(
    "DO $$ BEGIN PERFORM pg_advisory_xact_lock(x'67756172646564'::bigint);",
    include_str!("../../sql/postgres-2.sql"),
    "END $$"
);
const LOAD: &str = "SELECT version, record FROM guarded_tools_sessions WHERE id = $1";
const INSERT: &str = "INSERT INTO guarded_tools_sessions (id, version, record, saved_at)
    VALUES ($1, $2, $3, now()) ON CONFLICT (id) DO NOTHING";
const UPDATE: &str = "UPDATE guarded_tools_sessions
    SET version = $2, record = $3, saved_at = now() WHERE id = $1 AND version = $4";
const DELETE: &str = "DELETE FROM guarded_tools_sessions WHERE id = $1";
const PURGE: &str =
    "DELETE FROM guarded_tools_sessions WHERE extract(epoch FROM now() - saved_at) >= $1";
const APPEND: &str = "WITH saved AS (
        UPDATE guarded_tools_sessions SET version = $2, record = $3, saved_at = now()
        WHERE id = $1 AND version = $4 RETURNING id
    ), appended AS (
        INSERT INTO guarded_tools_messages (session_id, position, message)
        SELECT id, $5 + number - 1, message
        FROM saved, unnest($6::text[]) WITH ORDINALITY AS added (message, number)
    ) SELECT EXISTS (SELECT FROM saved)";
const MESSAGES: &str = "SELECT message FROM guarded_tools_messages
    WHERE session_id = $1 AND position >= $2 ORDER BY position";

const SERIALIZATION_FAILURE: &str = "40001";
const INSUFFICIENT_PRIVILEGE: &str = "42501";

/// A [`Store`] in PostgreSQL, which any number of replicas can share. It needs the `postgres`
/// feature.
///
/// It touches only the tables `guarded_tools_sessions` and `guarded_tools_messages`, wherever the
/// pool's `search_path` finds them.
/// Point the pool at the primary: a standby's records can be stale. Clones share the pool.
///
/// ```no_run
/// use guarded_tools::{PostgresStore, Session};
/// # #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
/// # fn ping() {}
/// # #[guarded_tools::agent(permissions = "none", tools(ping))]
/// # struct Support;
///
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let pool = sqlx::PgPool::connect("postgres://localhost/app").await?;
/// let store = PostgresStore::new(pool).await?;
/// let session = Session::builder(Support).create(store.clone(), "chat-7").await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct PostgresStore {
    pool: Arc<PgPool>,
}

impl PostgresStore {
    /// Creates the tables if they are missing. Several replicas may do so at once. If the tables
    /// exist, the role needs only `SELECT`, `INSERT`, `UPDATE` and `DELETE` on them. Any isolation
    /// level works. While the database is down, the pool's `acquire_timeout` decides how soon a
    /// call is refused.
    ///
    /// # Errors
    ///
    /// If the database cannot be reached, or the sessions' table cannot be created. A role that may
    /// not create the messages' table still gets a store, in which only conversations fail.
    pub async fn new(pool: PgPool) -> Result<Self, sqlx::Error> {
        // `CREATE TABLE IF NOT EXISTS` needs the right to create even when there is nothing to do.
        let exists = |table| sqlx::query_scalar::<_, bool>(EXISTS).bind(table).fetch_one(&pool);
        if !exists("guarded_tools_sessions").await? {
            sqlx::query(CREATE_SESSIONS).execute(&pool).await?;
        }
        if !exists("guarded_tools_messages").await? {
            match sqlx::query(CREATE_MESSAGES).execute(&pool).await {
                Err(error) if !has_code(&error, INSUFFICIENT_PRIVILEGE) => return Err(error),
                _ => {}
            }
        }
        Ok(Self { pool: Arc::new(pool) })
    }
}

// Each method is one statement, so a future that is dropped leaves no transaction open.
impl Store for PostgresStore {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        let row: Option<(i64, String)> =
            serialized(|| sqlx::query_as(LOAD).bind(id).fetch_optional(&*self.pool)).await?;
        Ok(row.map(|(version, text)| SessionRecord::new(version, text)))
    }

    async fn save(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: Option<i64>,
    ) -> Result<bool, StoreError> {
        let write = |sql| sqlx::query(sql).bind(id).bind(record.version()).bind(record.text());
        let query = || expected.map_or_else(|| write(INSERT), |old| write(UPDATE).bind(old));
        Ok(serialized(|| query().execute(&*self.pool)).await?.rows_affected() == 1)
    }

    async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        let delete = || sqlx::query(DELETE).bind(id).execute(&*self.pool);
        Ok(serialized(delete).await?.rows_affected() == 1)
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        let purge = || sqlx::query(PURGE).bind(idle.as_secs_f64()).execute(&*self.pool);
        Ok(serialized(purge).await?.rows_affected())
    }

    fn __identity(&self) -> Option<usize> {
        Some(Arc::as_ptr(&self.pool).addr())
    }
}

impl MessageStore for PostgresStore {
    async fn append(
        &self,
        id: &str,
        record: &SessionRecord,
        expected: i64,
        first: u64,
        messages: &[String],
    ) -> Result<bool, StoreError> {
        let first = i64::try_from(first)?;
        let append = || {
            let query = sqlx::query_scalar(APPEND).bind(id).bind(record.version());
            query.bind(record.text()).bind(expected).bind(first).bind(messages)
        };
        Ok(serialized(|| append().fetch_one(&*self.pool)).await?)
    }

    async fn messages(&self, id: &str, first: u64) -> Result<Vec<String>, StoreError> {
        let first = i64::try_from(first)?;
        let query = || sqlx::query_scalar(MESSAGES).bind(id).bind(first);
        Ok(serialized(|| query().fetch_all(&*self.pool)).await?)
    }
}

/// Above `READ COMMITTED`, the loser of a race gets an error in place of an answer. Its statement
/// is rolled back and the winner's is not, so running it again is safe and makes progress.
async fn serialized<T, F>(mut statement: impl FnMut() -> F) -> Result<T, sqlx::Error>
where
    F: Future<Output = Result<T, sqlx::Error>>,
{
    loop {
        match statement().await {
            Err(error) if has_code(&error, SERIALIZATION_FAILURE) => {}
            result => return result,
        }
    }
}

fn has_code(error: &sqlx::Error, code: &str) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|own| own == code)
}
