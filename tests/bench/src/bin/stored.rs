//! Calls to a stored session, beside a bare load and save of a record.

use std::{env, process};

use guarded_tools::{Decision, PostgresStore, SessionRecord, SqliteStore, Status, Store, ToolCall};
use guarded_tools::{StoreError, agent, tool};
use guarded_tools_bench::guarded::session;
use guarded_tools_bench::table;
use guarded_tools_bench::timing::{interleave, job};
use sqlx::{PgPool, SqlitePool};
use tokio::runtime::{Builder, Runtime};

const ARGUMENTS: &str = r#"{"id":"C-4217"}"#;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn read(id: String) -> String {
    id
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn write(id: String) -> String {
    id
}

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn pay(id: String) -> String {
    id
}

#[agent(permissions = "read, write, pay", irreversible = true, tools(read, write, pay))]
struct Desk;

fn main() -> Result<(), StoreError> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let folder = tempfile::tempdir()?;
    let file = format!("sqlite:{}?mode=rwc", folder.path().join("sessions.db").display());
    let pool = runtime.block_on(SqlitePool::connect(&file))?;
    measure("SQLite", &runtime, runtime.block_on(SqliteStore::new(pool))?)?;

    if let Ok(url) = env::var("POSTGRES_URL") {
        let pool = runtime.block_on(PgPool::connect(&url))?;
        measure("PostgreSQL", &runtime, runtime.block_on(PostgresStore::new(pool))?)?;
    }
    Ok(())
}

fn measure(name: &str, runtime: &Runtime, store: impl Store + Clone) -> Result<(), StoreError> {
    // A session for each job, so that no job pays for another's settled turns.
    let ids = [0, 1, 2, 3, 4].map(|job| format!("bench-{}-{job}", process::id()));
    let create = |id: &str| runtime.block_on(session(Desk).create(store.clone(), id));
    create(&ids[0])?;
    let (reader, writer) = (create(&ids[1])?, create(&ids[2])?);
    let (batcher, payer) = (create(&ids[3])?, create(&ids[4])?);

    let round_trip = async || {
        let old = store.load(&ids[0]).await.unwrap().unwrap();
        let new = SessionRecord::new(old.version() + 1, old.text());
        assert!(store.save(&ids[0], &new, Some(old.version())).await.unwrap());
    };
    let one_read = async || assert_eq!(reader.call("read", ARGUMENTS).await.status(), Status::Done);
    let one_write =
        async || assert_eq!(writer.call("write", ARGUMENTS).await.status(), Status::Done);
    let turn_of_reads = async || {
        let calls = (0..32).map(|n| ToolCall::new(n.to_string(), "read", ARGUMENTS));
        let turn = batcher.call_all(calls).await;
        assert!(turn.outcomes().iter().all(|outcome| outcome.status() == Status::Done));
    };
    let approval = async || {
        let turn = payer.call_all([ToolCall::new("1", "pay", ARGUMENTS)]).await;
        let turn = payer.resolve(turn.approval().unwrap().id(), Decision::approve()).await;
        assert_eq!(turn.unwrap().outcomes()[0].status(), Status::Done);
    };

    let (names, jobs): (Vec<_>, Vec<_>) = [
        ("a bare load and save", job(|| runtime.block_on(round_trip()))),
        ("a read", job(|| runtime.block_on(one_read()))),
        ("a write", job(|| runtime.block_on(one_write()))),
        ("a turn of 32 reads", job(|| runtime.block_on(turn_of_reads()))),
        ("a request and its approval", job(|| runtime.block_on(approval()))),
    ]
    .into_iter()
    .unzip();
    table::header(name, ["time", "ratio"]);
    for (name, time) in names.iter().zip(interleave(jobs)) {
        table::row(name, [table::time(time.nanos), format!("{:.2}", time.ratio)]);
    }
    for id in &ids {
        runtime.block_on(store.delete(id))?;
    }
    Ok(())
}
