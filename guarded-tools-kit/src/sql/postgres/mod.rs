//! PostgreSQL: a role that can only read, in a read-only transaction that is rolled back.

mod error;
mod partitions;
mod query;
mod refusal;
mod role;

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor, PgConnection};

use self::error::{host, unconnected};
use super::job::{Failure, Job};
use super::options::Options;
use super::schema::listing;

/// Tells the readers' connections from those of other programs.
const APPLICATION: &str = "guarded-tools-kit";
/// A pooler would keep the server's connection, and an advisory lock outlives a rollback.
const END: &str = "ROLLBACK TO start; SELECT pg_advisory_unlock_all(); ROLLBACK";
/// A cut query may still be running. Hanging up rolls it back too.
const TIME_TO_END: Duration = Duration::from_secs(1);

pub(super) fn parse(url: &str) -> io::Result<PgConnectOptions> {
    let invalid = |why: &dyn std::fmt::Display| {
        let form = "write it as postgres://role:password@host/database";
        io::Error::new(
            ErrorKind::InvalidInput,
            format!("this is no PostgreSQL URL ({why}); {form}"),
        )
    };
    // sqlx reads any scheme, and then connects to its default host.
    if !matches!(url.trim().split_once("://"), Some(("postgres" | "postgresql", _))) {
        return Err(invalid(&"it starts otherwise"));
    }
    let options: PgConnectOptions = url.trim().parse().map_err(|error| invalid(&error))?;
    Ok(options.application_name(APPLICATION).disable_statement_logging())
}

pub(super) async fn run(
    url: &PgConnectOptions,
    options: &Options,
    job: Job,
    time: Duration,
) -> Result<String, Failure> {
    let mut db = url.connect().await.map_err(unconnected)?;
    let (time, zone) = begin(&mut db, time).await.map_err(host)?;
    let result = match (role::tables(&mut db, options).await, job) {
        (Err(error), _) => Err(error.into()),
        (Ok(tables), Job::ListTables) => {
            Ok(listing("PostgreSQL", Some(&zone), &partitions::without(&tables), options.max_bytes))
        }
        (Ok(_), Job::Query(sql)) => {
            let start = Instant::now();
            query::run(&mut db, &sql, options).await.map_err(|failure| match failure {
                // The server gives a time-out the code of any cancelled query, and names no limit.
                Failure::Query(_) if start.elapsed() >= time => Failure::TimedOut(time),
                other => other,
            })
        }
    };
    let end = async {
        db.execute(END).await?;
        db.close().await
    };
    let _ = tokio::time::timeout(TIME_TO_END, end).await;
    result
}

/// Gives the time limit, which an administrator may have set lower, and the time zone.
async fn begin(db: &mut PgConnection, time: Duration) -> sqlx::Result<(Duration, String)> {
    // JIT compilation cannot be interrupted, and would slow the checks of the role down.
    db.execute("BEGIN READ ONLY; SET LOCAL jit = off").await?;
    // The server ends the query itself if the caller has gone. Its timer ignores a query's `set_config`.
    let millis = time.as_millis().clamp(1, i32::MAX as u128) as i32;
    let settings = sqlx::query_as(include_str!("settings.sql")).bind(millis);
    let (millis, zone): (i32, String) = settings.fetch_one(&mut *db).await?;
    db.execute("SAVEPOINT start").await?;
    Ok((Duration::from_millis(millis as u64), zone))
}
