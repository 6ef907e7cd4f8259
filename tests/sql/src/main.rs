//! One replica of a service, for the tests to run and to kill.
//!
//! `replica URL EFFECTS_FILE current|next PATIENCE_MS` answers each line of JSON with another. Like a
//! web server, it opens the session anew for each request.

mod agent;
mod chat;
mod pause;

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use guarded_tools::{Agent, ApprovalRequest, Decision, Error, EventKind, Session, SessionBuilder};
use guarded_tools::{MessageStore, Outcome, Permit, SqliteStore, Store, ToolCall, Turn};
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use tokio::sync::Barrier;
use tokio::task::JoinSet;

use crate::agent::{Billing, Effects, Notes, next};
use crate::pause::LinedUp;

#[derive(Deserialize)]
struct Request {
    session: String,
    pause_at: Option<String>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Action {
    Create,
    Call {
        tools: Vec<String>,
    },
    Pending,
    Approve {
        id: String,
    },
    Race {
        id: String,
        racers: usize,
    },
    Permit {
        times: u32,
    },
    /// Each racer opens the session for itself, and pays again and again.
    Spend {
        racers: usize,
        calls: usize,
    },
    /// All the calls at once, each on a session that it has opened for itself.
    Flood {
        calls: usize,
    },
    /// Asks an approver that never answers.
    Stall,
    Converse,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args().collect();
    let [_, url, effects, release, patience] = &args[..] else {
        return Err("usage: replica URL EFFECTS_FILE current|next PATIENCE_MS".into());
    };
    let patience = Duration::from_millis(patience.parse()?);

    #[cfg(feature = "postgres")]
    if url.starts_with("postgres:") {
        let pool = sqlx::postgres::PgPoolOptions::new().acquire_timeout(patience);
        let pool = pool.connect(url).await?;
        pause::wait("connected");
        return start(guarded_tools::PostgresStore::new(pool).await?, effects, release).await;
    }
    let options = url.parse::<SqliteConnectOptions>()?.busy_timeout(patience);
    let pool = sqlx::SqlitePool::connect_with(options).await?;
    pause::wait("connected");
    start(SqliteStore::new(pool).await?, effects, release).await
}

async fn start(
    store: impl MessageStore + Clone,
    effects: &str,
    release: &str,
) -> Result<(), Box<dyn std::error::Error>> {
    let effects = || Effects(File::options().append(true).open(effects).unwrap());
    println!("{}", json!({ "at": "ready" }));
    while let Some(line) = pause::read_line() {
        let Request { session, pause_at, action } = serde_json::from_str(&line)?;
        pause::arm(pause_at);
        let store = store.clone();
        let answer = if release == "next" {
            act(|| next::Billing(effects(), Notes(effects().0)), store, session, action, effects())
                .await
        } else {
            act(|| Billing(effects(), Notes(effects().0)), store, session, action, effects()).await
        };
        pause::at("answered");
        println!("{}", answer.unwrap_or_else(failure));
    }
    Ok(())
}

async fn act<A: Agent>(
    agent: impl Fn() -> A,
    store: impl MessageStore + Clone,
    session: String,
    action: Action,
    effects: Effects,
) -> Result<Value, Error> {
    match action {
        Action::Create => builder(agent()).create(store, session).await.map(|_| json!("created")),
        Action::Call { tools } => {
            let arguments = |tool| if tool == "pay" { r#"{"amount": 40}"# } else { "{}" };
            let calls = tools.iter().map(|tool| ToolCall::new(tool, tool, arguments(tool)));
            let session = builder(agent()).open(store, session).await?;
            pause::at("open");
            Ok(turn(&session.call_all(calls).await))
        }
        Action::Converse => chat::converse(builder(agent()), store, session, effects.0).await,
        Action::Pending => {
            let pending = builder(agent()).open(store, session).await?.pending().await?;
            Ok(pending.iter().map(request).collect())
        }
        Action::Approve { id } => approve(agent(), store, session, id).await,
        Action::Permit { times } => {
            let permit = Permit::new("pay").at_most("amount", 40).times(times).by("finance");
            Ok(builder(agent()).open(store, session).await?.permit(permit).await?.into())
        }
        Action::Spend { racers, calls } => {
            let line = Arc::new(Barrier::new(racers));
            let racer = |_| {
                // A store of its own keeps the racer out of this process's queue.
                let store = LinedUp::new(store.clone(), Arc::clone(&line));
                let builder =
                    builder(agent()).no_step_limit().approver(async |_| Decision::unavailable());
                let session = session.clone();
                async move {
                    let (session, mut ends) = (builder.open(store, session).await?, Vec::new());
                    for _ in 0..calls {
                        ends.push(end(&session.call("pay", r#"{"amount": 40}"#).await));
                    }
                    Ok(ends)
                }
            };
            let ends = (0..racers).map(racer).collect::<JoinSet<_>>().join_all().await;
            Ok(ends.into_iter().collect::<Result<Vec<_>, Error>>()?.concat().into())
        }
        Action::Flood { calls } => {
            let call = |_| {
                let open = builder(agent()).no_step_limit().open(store.clone(), session.clone());
                async move { Ok(end(&open.await?.call("note", "{}").await)) }
            };
            (0..calls).map(call).collect::<JoinSet<_>>().join_all().await.into_iter().collect()
        }
        Action::Stall => {
            let builder = builder(agent()).approver(|_| std::future::pending());
            Ok(end(&builder.open(store, session).await?.call("pay", r#"{"amount": 40}"#).await)
                .into())
        }
        Action::Race { id, racers } => {
            let line = Arc::new(Barrier::new(racers));
            let racer = |_| {
                let store = LinedUp::new(store.clone(), Arc::clone(&line));
                approve(agent(), store, session.clone(), id.clone())
            };
            let answers = (0..racers).map(racer).collect::<JoinSet<_>>().join_all().await;
            Ok(answers.into_iter().map(|answer| answer.unwrap_or_else(failure)).collect())
        }
    }
}

async fn approve<A: Agent>(
    agent: A,
    store: impl Store,
    session: String,
    id: String,
) -> Result<Value, Error> {
    let session = builder(agent).open(store, session).await?;
    Ok(turn(&session.resolve(&id, Decision::approve()).await?))
}

fn builder<A: Agent>(agent: A) -> SessionBuilder<A> {
    Session::builder(agent).observer(|event| match event.kind() {
        EventKind::Asked => pause::at("pending"),
        EventKind::Approved => pause::at("claimed"),
        EventKind::Ended => pause::at("returned"),
        _ => {}
    })
}

fn turn(turn: &Turn) -> Value {
    let outcomes = turn.outcomes().iter().map(|outcome| {
        json!({
            "end": end(outcome),
            "text": outcome.text(),
            "error": outcome.error(),
            "request": outcome.approval().map(request),
        })
    });
    outcomes.collect()
}

fn end(outcome: &Outcome) -> &'static str {
    outcome.reason().map_or("done", |reason| reason.as_str())
}

fn request(request: &ApprovalRequest) -> Value {
    json!({ "id": request.id(), "key": request.idempotency_key() })
}

fn failure(error: Error) -> Value {
    json!({ "failed": format!("{:?}", error.kind()), "detail": format!("{error:?}") })
}
