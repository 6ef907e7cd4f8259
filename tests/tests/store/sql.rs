use std::process::Command;

/// `tests/sql` cannot be a default member: its features would unify with those of the examples, and
/// `cargo run --example crm` would build sqlx and tokio. So a plain `cargo test` reaches it here.
#[test]
fn the_sqlite_proofs_pass() {
    let output = Command::new(env!("CARGO"))
        .args(["test", "--locked", "--package", "guarded-tools-sql-tests"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let (out, err) = (output.stdout, output.stderr);
    let log = String::from_utf8_lossy(&err) + String::from_utf8_lossy(&out);
    assert!(output.status.success(), "{log}");
    assert!(log.contains("sqlite::a_thousand_approvals_with_eight_racers_each_run_once"), "{log}");
}
