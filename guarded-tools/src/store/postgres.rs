use std::sync::Arc;
use std::time::Duration;

use sqlx::PgPool;

use super::contract::{SessionRecord, Store, StoreError};

const EXISTS: &str = "SELECT to_regclass('guarded_tools_sessions') IS NOT NULL";
// `IF NOT EXISTS` alone fails when two replicas run it at once. The lock's key spells "guarded".
const CREATE: &str = concat!(
    "DO $$ BEGIN PERFORM pg_advisory_xact_lock(x'67756172646564'::bigint);",
    include_str!("../../sql/postgres-1.sql"),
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

const SERIALIZATION_FAILURE: &str = "40001";

/// A [`Store`] in PostgreSQL, which any number of replicas can share. It needs the `postgres`
/// feature.
///
/// It touches only the table `guarded_tools_sessions`, wherever the pool's `search_path` finds it.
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
    /// Creates the table if it is missing. Several replicas may do so at once. If it exists, the
    /// role needs only `SELECT`, `INSERT`, `UPDATE` and `DELETE` on it.
    ///
    /// # Errors
    ///
    /// If the database cannot be reached, or the table cannot be created.
    pub async fn new(pool: PgPool) -> Result<Self, sqlx::Error> {
        // `CREATE TABLE IF NOT EXISTS` needs the right to create even when there is nothing to do.
        if !sqlx::query_scalar::<_, bool>(EXISTS).fetch_one(&pool).await? {
            sqlx::query(CREATE).execute(&pool).await?;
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

/// Above `READ COMMITTED`, the loser of a race gets an error in place of an answer. Its statement
/// is rolled back and the winner's is not, so running it again is safe and makes progress.
async fn serialized<T, F>(mut statement: impl FnMut() -> F) -> Result<T, sqlx::Error>
where
    F: Future<Output = Result<T, sqlx::Error>>,
{
    loop {
        match statement().await {
            Err(sqlx::Error::Database(error))
                if error.code().is_some_and(|code| code == SERIALIZATION_FAILURE) => {}
            result => return result,
        }
    }
}
