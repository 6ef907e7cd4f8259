use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use guarded_tools::{ToolError, capability};

use super::job::{Failure, Job};
use super::options::Options;
use crate::background;
use crate::error::{Result, refuse};

pub(super) const MAX_SQL_CHARS: usize = 20_000;
/// A database's error can quote a whole value.
const MAX_ERROR_BYTES: usize = 2000;
const TIME_TO_OPEN: Duration = Duration::from_secs(30);

/// Runs queries that the database keeps read-only. [`Options`] sets its tables, columns and limits.
///
/// Each call has a connection of its own, so nothing that a query sets or locks reaches the next. It
/// needs no particular runtime.
///
/// A result has a JSON array on each line: the columns' names, and then each row. Numbers keep
/// every digit, `NaN` and `Infinity` are strings, and a blob is `\x` and hex. PostgreSQL's values
/// are those of its `to_json`, in the time zone that is set for the role or the database, and
/// otherwise in UTC. A last line says if the result was cut.
#[capability(permissions = "read:sql", external_data = true)]
#[derive(Clone)]
pub struct Reader(Arc<(Database, Options)>);

enum Database {
    #[cfg(feature = "sqlite")]
    Sqlite(std::path::PathBuf),
    #[cfg(feature = "postgres")]
    Postgres(Box<sqlx::postgres::PgConnectOptions>),
}

impl Reader {
    /// Reads this SQLite file, over a read-only connection whose authorizer allows only queries.
    ///
    /// A query may read or make values of 1 MiB, or of `max_bytes` if that is more, and 500 columns.
    /// Text in double quotes is always a name, also in a view.
    ///
    /// SQLite cannot interrupt a function such as `trim` on huge arguments. The call still ends on
    /// time, but a thread and a read lock stay until the function returns. In WAL mode that lock
    /// holds up no writer.
    ///
    /// # Errors
    ///
    /// If the file is missing or is no database. Also if it is in WAL mode, belongs to another user
    /// and is open in no program, since reading it would leave files that keep its owner from writing.
    /// Each call checks this again.
    #[cfg(feature = "sqlite")]
    pub async fn sqlite(path: impl AsRef<std::path::Path>) -> io::Result<Self> {
        Options::new().sqlite(path).await
    }

    /// Reads what the role of `postgres://role:password@host/database` is granted. Each query is one
    /// statement in a read-only transaction that is rolled back.
    ///
    /// Give the role to nothing else: a query can see and end the role's other connections, such as
    /// one that opens while it runs. Readers connect as the application `guarded-tools-kit`, and
    /// their queries start with spaces, so that `pg_stat_activity` shows none of their text.
    /// The server's own settings limit its memory and temporary files.
    ///
    /// # Errors
    ///
    /// [`PermissionDenied`](io::ErrorKind::PermissionDenied), with the statements that make a proper
    /// role, if this role or one that it can become:
    ///
    /// - can write to a table or a sequence, can create anything but temporary tables, or owns anything;
    /// - has an attribute such as `SUPERUSER` or `BYPASSRLS`, or is in a predefined role, even
    ///   `pg_read_all_data`, which reads password hashes;
    /// - can read a restricted catalog, or call a restricted function such as `pg_read_file`;
    /// - can call `dblink`, `pg_stat_statements`, a `SECURITY DEFINER` function or one in an untrusted
    ///   language, unless [`Options::trust_function`] names it, or can send messages to logical
    ///   replication;
    /// - has a connection of another program, whose queries it could read and end; or
    /// - can read more or less than the [`Options`] list.
    ///
    /// Each call checks this again, and fails if the role no longer passes.
    ///
    /// As with libpq, the server's certificate is not checked by default: add `sslmode=verify-full` to
    /// the URL. `sslrootcert=FILE` adds a root to the system's.
    #[cfg(feature = "postgres")]
    pub async fn postgres(url: &str) -> io::Result<Self> {
        Options::new().postgres(url).await
    }

    /// What [`list_tables`](fn@crate::sql::list_tables) gives.
    pub async fn list_tables(&self) -> Result<String> {
        self.call(Job::ListTables).await
    }

    /// What [`query`](fn@crate::sql::query) gives. A mistake in the SQL is an error for the model.
    pub async fn query(&self, sql: &str) -> Result<String> {
        if sql.chars().nth(MAX_SQL_CHARS).is_some() {
            return refuse(format_args!("a query has at most {MAX_SQL_CHARS} characters"));
        }
        // Both databases would take it for the end of the text.
        if sql.contains('\0') {
            return refuse("a query cannot contain a NUL character");
        }
        self.call(Job::Query(sql.to_owned())).await
    }

    async fn open(database: Database, options: Options) -> io::Result<Self> {
        let reader = Self(Arc::new((database, options)));
        match reader.run(Job::ListTables, TIME_TO_OPEN).await {
            Ok(_) => Ok(reader),
            Err(Failure::Host(error) | Failure::Busy(error)) => Err(error),
            Err(Failure::Query(text)) => Err(io::Error::other(text)),
            Err(Failure::TimedOut(_)) => {
                Err(io::Error::new(io::ErrorKind::TimedOut, "the database did not answer"))
            }
        }
    }

    async fn call(&self, job: Job) -> Result<String> {
        self.run(job, self.0.1.timeout).await.or_else(|failure| match failure {
            Failure::Query(text) if text.len() > MAX_ERROR_BYTES => {
                refuse(format_args!("{}…", &text[..text.floor_char_boundary(MAX_ERROR_BYTES)]))
            }
            Failure::Query(text) => refuse(text),
            Failure::TimedOut(time) => {
                refuse(format_args!("the query did not finish within {time:?}"))
            }
            Failure::Busy(_) => refuse("the database is busy; try again in a moment"),
            Failure::Host(error) => Err(ToolError::internal(error)),
        })
    }

    async fn run(&self, job: Job, time: Duration) -> Result<String, Failure> {
        let shared = self.0.clone();
        let work = background::run("sql", async move |caller| {
            let (database, options) = &*shared;
            let work = async {
                match database {
                    #[cfg(feature = "sqlite")]
                    Database::Sqlite(path) => super::sqlite::run(path, options, job, time).await,
                    #[cfg(feature = "postgres")]
                    Database::Postgres(url) => super::postgres::run(url, options, job, time).await,
                }
            };
            tokio::select! {
                result = tokio::time::timeout(time, work) => result.unwrap_or(Err(Failure::TimedOut(time))),
                () = caller.gone() => Err(Failure::TimedOut(time)),
            }
        });
        work.await?
    }
}

impl Options {
    /// [`Reader::sqlite`], with these options.
    #[cfg(feature = "sqlite")]
    pub async fn sqlite(&self, path: impl AsRef<std::path::Path>) -> io::Result<Reader> {
        // SQLite reads a relative `:memory:` or `file:…` as something other than a path.
        Reader::open(Database::Sqlite(std::path::absolute(path)?), self.clone()).await
    }

    /// [`Reader::postgres`], with these options.
    #[cfg(feature = "postgres")]
    pub async fn postgres(&self, url: &str) -> io::Result<Reader> {
        Reader::open(Database::Postgres(super::postgres::parse(url)?.into()), self.clone()).await
    }
}

/// It leaves out the URL, which has a password.
impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("options", &self.0.1).finish_non_exhaustive()
    }
}
