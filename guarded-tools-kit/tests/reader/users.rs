//! A SQLite file that is read as another user, which only root can arrange.

use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use guarded_tools::block_on;
use guarded_tools_kit::sql::Reader;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::SHOP;

const OWNER: u32 = 41001;
const OTHER: u32 = 41002;
const PATH: &str = "TEST_SQLITE_PATH";

/// Runs the test below again, as this user.
#[track_caller]
fn assert_read(user: u32, path: &Path, expected: &str) {
    // This link works even if the user may not enter the build's folder.
    let mut command = Command::new("/proc/self/exe");
    command.args(["a_reader_leaves_no_files_that_stop_the_owner", "--nocapture"]);
    let output = command.env(PATH, path).uid(user).gid(user).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains(expected), "{output:?}");
}

#[test]
fn a_reader_leaves_no_files_that_stop_the_owner() {
    if let Some(path) = env::var_os(PATH) {
        return println!("{:?}", block_on(Reader::sqlite(path)));
    }
    let folder = TempDir::new().unwrap();
    if folder.path().metadata().unwrap().uid() != 0 {
        return eprintln!("skipped, since it needs root");
    }
    let set_mode = |mode| fs::set_permissions(&folder, Permissions::from_mode(mode)).unwrap();
    let (path, link) = (folder.path().join("a shop?.db"), folder.path().join("link"));
    Connection::open(&path).unwrap().execute_batch(SHOP).unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o644)).unwrap();
    chown(&path, Some(OWNER), Some(OWNER)).unwrap();
    symlink(&path, &link).unwrap();
    set_mode(0o777);
    assert_read(OTHER, &path, "Ok(Reader");

    let writer = Connection::open(&path).unwrap();
    writer.execute_batch("PRAGMA journal_mode = WAL; DELETE FROM orders").unwrap();
    assert_read(OTHER, &link, "Ok(Reader");
    drop(writer);
    assert_read(OTHER, &link, "owner could no longer write");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

    set_mode(0o755);
    assert_read(OTHER, &path, "has to make -wal and -shm files");
    assert_read(OWNER, &path, "cannot write to its folder");
    set_mode(0o777);
    assert_read(0, &path, "Ok(Reader");
    assert_eq!(path.with_extension("db-shm").metadata().unwrap().uid(), OWNER);
    assert_read(OWNER, &path, "Ok(Reader");
}
