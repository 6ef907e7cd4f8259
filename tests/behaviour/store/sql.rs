//! `tests/sql` is not a default member, so a plain `cargo test` reaches it from here.

use std::process::Command;

/// Runs cargo at the workspace's root, and returns its standard output.
fn cargo(args: &str) -> String {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let output = Command::new(env!("CARGO")).args(args.split(' ')).current_dir(root).output();
    let output = output.unwrap();
    let out = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{}{out}", String::from_utf8_lossy(&output.stderr));
    out.into_owned()
}

#[test]
fn the_sqlite_proofs_pass() {
    let log = cargo("test --locked --package guarded-tools-sql-tests");
    assert!(log.contains("sqlite::a_thousand_approvals_with_eight_racers_each_run_once"), "{log}");
}

/// Their features unify, dev-dependencies included, in `cargo run --example crm`.
#[test]
fn the_default_members_do_not_build_sqlx() {
    let crates = cargo("tree --locked --edges normal,build,dev --prefix none");
    assert!(crates.contains("rusqlite") && !crates.contains("sqlx"), "{crates}");
}
