//! A database in WAL mode that no program has open, beside which even a reader makes two files.

use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rusqlite::{Connection, ErrorCode, OpenFlags};

const ROOT: u32 = 0;

/// A reader cannot remove those files, and only under root does SQLite give them to the owner.
pub(super) fn check_owner(path: &Path) -> io::Result<()> {
    let owner = fs::metadata(path)?.uid();
    // The standard library has no `geteuid`, but a new pipe belongs to that user.
    let user = File::from(OwnedFd::from(io::pipe()?.0)).metadata()?.uid();
    if user != ROOT && user != owner && is_closed(path) {
        let why =
            "they would belong to this user, so that the database's owner could no longer write";
        return Err(io::Error::other(advice(why)));
    }
    Ok(())
}

pub(super) fn advice(why: &str) -> String {
    format!(
        "it is in WAL mode and no program has it open, so reading it has to make -wal and -shm files \
         beside it, but {why}. Read it as its owner in a writable folder, keep it open in its owner's \
         program, or set `PRAGMA journal_mode = DELETE`"
    )
}

pub(super) fn is_closed(path: &Path) -> bool {
    // SQLite puts the files beside the target of a link.
    let Ok(path) = path.canonicalize() else { return false };
    let has = |suffix| {
        let mut name = path.clone().into_os_string();
        name.push(suffix);
        Path::new(&name).exists()
    };
    // SQLite removes the journal of an empty file, which is unsafe without a lock.
    let has_pages = path.metadata().is_ok_and(|file| file.len() > 0);
    has_pages && !(has("-wal") && has("-shm")) && is_wal(&path)
}

/// Without locks, SQLite refuses a database in WAL mode before it makes any file. Reading the header
/// here would be simpler, but closing a file drops every lock that this process has on it.
fn is_wal(path: &Path) -> bool {
    let bytes = path.as_os_str().as_bytes();
    let name = String::from_iter(bytes.iter().map(|byte| format!("%{byte:02x}")));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{name}?nolock=1"), flags).is_ok_and(|db| {
        let read = db.query_row("PRAGMA schema_version", [], |_| Ok(()));
        read.is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::CannotOpen))
    })
}
