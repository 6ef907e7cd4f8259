//! SQLite: a read-only connection whose authorizer allows only queries.

mod catalog;
mod connect;
mod maths;
mod narrow;
mod query;
#[cfg(unix)]
mod wal;

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;

use super::job::{Failure, Job};
use super::options::Options;
use super::schema::listing;

/// These bound a row's memory, and the time of one function, which nothing can interrupt.
const MAX_VALUE_BYTES: usize = 1 << 20;
const MAX_PATTERN_BYTES: i32 = 1000;
const MAX_COLUMNS: i32 = 500;
const STEPS_BETWEEN_CHECKS: i32 = 100;

/// Dropping the future interrupts the query.
pub(super) async fn run(
    path: &Path,
    options: &Options,
    job: Job,
    time: Duration,
) -> Result<String, Failure> {
    let wanted = Arc::new(());
    let (path, options, is_wanted) = (path.to_owned(), options.clone(), Arc::downgrade(&wanted));
    let work = tokio::task::spawn_blocking(move || work(&path, &options, job, time, &is_wanted));
    work.await.map_err(io::Error::other)?
}

fn work(
    path: &Path,
    options: &Options,
    job: Job,
    time: Duration,
    wanted: &Weak<()>,
) -> Result<String, Failure> {
    let host = |error| connect::unreadable(path, error);
    let mut db = connect::open(path, time)?;
    maths::register(&db).map_err(host)?;
    let all = catalog::tables(&db).map_err(host)?;
    let tables = options.scope.narrow(&all)?;
    let Job::Query(sql) = job else {
        return Ok(listing("SQLite", None, &tables, options.max_bytes));
    };

    let mut closed = Vec::new();
    if options.scope.is_narrowed() {
        let mut outline = narrow::outline(&db, &tables).map_err(host)?;
        let searches = Arc::new(AtomicBool::new(false));
        let seen = searches.clone();
        let watch = move |action: AuthAction<'_>| {
            seen.fetch_or(narrow::is_search(action), Ordering::Relaxed);
            true
        };
        confine(&mut outline, options, wanted, watch).map_err(host)?;
        query::prepare(&outline, &sql)?;
        if searches.load(Ordering::Relaxed) {
            closed = narrow::unsearchable(&all, &tables);
        }
        narrow::shadow(&db, &tables).map_err(host)?;
    }
    let is_open = move |action: AuthAction<'_>| match action {
        AuthAction::Read { table_name, .. } => {
            !closed.iter().any(|it| it.eq_ignore_ascii_case(table_name))
        }
        _ => true,
    };
    confine(&mut db, options, wanted, is_open).map_err(host)?;
    query::run(&db, &sql, options)
}

/// An action must pass both `check` and [`allows`].
fn confine(
    db: &mut Connection,
    options: &Options,
    wanted: &Weak<()>,
    check: impl Fn(AuthAction<'_>) -> bool + Send + 'static,
) -> rusqlite::Result<()> {
    // Otherwise a misspelt or hidden "column" is a string, and the query gives a wrong result.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    let value_bytes = MAX_VALUE_BYTES.max(options.max_bytes).try_into().unwrap_or(i32::MAX);
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, value_bytes)?;
    db.set_limit(Limit::SQLITE_LIMIT_COLUMN, MAX_COLUMNS)?;
    db.set_limit(Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MAX_PATTERN_BYTES)?;
    db.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    let (wanted, is_narrowed) = (wanted.clone(), options.scope.is_narrowed());
    db.progress_handler(STEPS_BETWEEN_CHECKS, Some(move || wanted.strong_count() == 0))?;
    db.authorizer(Some(move |context: AuthContext<'_>| {
        match check(context.action) && allows(context.action, is_narrowed) {
            true => Authorization::Allow,
            false => Authorization::Deny,
        }
    }))
}

fn allows(action: AuthAction<'_>, is_narrowed: bool) -> bool {
    match action {
        AuthAction::Select | AuthAction::Recursive => true,
        AuthAction::Read { table_name, .. } => {
            let name = table_name.to_ascii_lowercase();
            !(is_narrowed && (name.starts_with("sqlite_") || name == "dbstat"))
        }
        AuthAction::Function { function_name } => {
            !matches!(function_name, "load_extension" | "fts3_tokenizer")
        }
        // Full-text search reads these itself.
        AuthAction::Pragma { pragma_name: "data_version" | "page_size", pragma_value: None } => {
            true
        }
        _ => false,
    }
}
