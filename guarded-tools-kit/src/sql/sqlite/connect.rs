//! A read-only connection that has its read lock, or why there is none.

use std::io;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, Error, ErrorCode, OpenFlags, ffi};

#[cfg(unix)]
use super::wal;
use crate::sql::job::Failure;

const MAX_WAIT: Duration = Duration::from_millis(i32::MAX as u64);
const UNFINISHED: &str = "a writer left a transaction unfinished, which only a writer can undo; open the database once as its owner";

pub(super) fn open(path: &Path, time: Duration) -> Result<Connection, Failure> {
    #[cfg(unix)]
    wal::check_owner(path).map_err(|error| unreadable(path, error))?;
    // The wait ends before the call does, so that the model hears of the cause.
    lock(path, (time - time / 4).min(MAX_WAIT)).map_err(|error| explain(path, &error))
}

pub(super) fn unreadable(path: &Path, why: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("cannot read {}: {why}", path.display()))
}

/// The transaction keeps the lock, so that no later statement finds the database busy.
fn lock(path: &Path, wait: Duration) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(wait)?;
    db.execute_batch("BEGIN")?;
    db.query_row("PRAGMA schema_version", [], |_| Ok(()))?;
    Ok(db)
}

fn explain(path: &Path, error: &Error) -> Failure {
    match error.sqlite_error().map(|error| (error.code, error.extended_code)) {
        Some((ErrorCode::DatabaseBusy, _)) => Failure::Busy(unreadable(path, error)),
        Some((_, ffi::SQLITE_READONLY_ROLLBACK)) => unreadable(path, UNFINISHED).into(),
        #[cfg(unix)]
        Some((ErrorCode::ReadOnly | ErrorCode::CannotOpen, _)) if wal::is_closed(path) => {
            unreadable(path, wal::advice("this user cannot write to its folder")).into()
        }
        _ => unreadable(path, error).into(),
    }
}
