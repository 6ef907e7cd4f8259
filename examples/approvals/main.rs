//! A support backend whose refunds wait for an operator, across restarts and replicas.
//!
//! ```sh
//! cargo run --example approvals --features approvals -- [DATABASE_URL [PORT [SECONDS]]]
//! ```
//!
//! The defaults are the SQLite file `approvals.db`, port 3000, and requests that expire after 3600
//! seconds. Open the link that it prints. Two requests wait, and a customer's email steered one of
//! them. The `curl` command that it prints makes a further call as the model. Add `&email=TEXT` to
//! its address to choose what the customer wrote. Delete the database to start over.
//!
//! | When | The page | Through |
//! |---|---|---|
//! | A request waits | Shows where each value came from, and what is left of the order | `ApprovalRequest::origins` |
//! | You change the amount | Pays that amount. If the order does not cover an amount, the request still waits | `Decision::edit` |
//! | A request is decided or expires | Lists it, with who decided and when | `Conversation::messages` |
//! | Someone else was first | Says that your decision came too late, and what happened | `ErrorKind::AlreadyDecided` |
//! | You ask again after an expiry | Shows a new request for the same call | `Conversation::decide` |
//! | A refund fails or is cut off | Shows its outcome as unknown, until the shop has a payment under its key or you have checked | `MessageCall::idempotency_key` |
//! | You click twice | Decides one request. A result's page has no cards, and buttons ignore the pointer for a page's first 0.8 s | A redirect, and CSS |
//!
//! It listens on loopback, needs the token in the printed link, and takes a decision only from a
//! POST that no other site sent. There is no login, so operators type their own names. The page has
//! no script. It escapes HTML, spells out invisible characters, and keeps each excerpt in a frame of
//! limited height. Each page reads all conversations, which suits only a small desk.

mod agent;
mod card;
mod desk;
mod failure;
mod gate;
mod model;
mod money;
mod page;
mod past;
mod routes;
mod samples;
mod shop;
#[cfg(test)]
mod tests;
mod upgrade;

use std::net::Ipv4Addr;
use std::time::Duration;

use anyhow::{Context, bail};
use axum::Router;
use guarded_tools::{MessageStore, PostgresStore, SqliteStore};
use sqlx::{PgPool, SqlitePool};
use tokio::net::TcpListener;

use crate::desk::Desk;
use crate::gate::Gate;
use crate::samples::SAMPLES;
use crate::shop::Shop;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut args = std::env::args().skip(1);
    let url = args.next().unwrap_or_else(|| "sqlite:approvals.db?mode=rwc".to_owned());
    let port = args.next().map_or(Ok(3000), |port| port.parse()).context("PORT is not a port")?;
    let seconds = args.next().map_or(Ok(3600), |seconds| seconds.parse());
    let ttl = Duration::from_secs(seconds.context("SECONDS is not a whole number")?);

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
    let address = listener.local_addr()?;
    let gate = Gate::new(address.port())?;
    let token = gate.token().to_owned();
    let app = app(&url, ttl, gate).await.context("cannot set up the database")?;

    println!("\nOpen http://{address}/?token={token}\n\nTo make a call as the model:");
    println!("curl 'http://{address}/tickets/18/tools/refund?token={token}' \\");
    println!(r#"  -d '{{"cents": 500, "pay_to": "bob@example.com", "reason": "Late"}}'"#);
    Ok(axum::serve(listener, app).await?)
}

async fn app(url: &str, ttl: Duration, gate: Gate) -> anyhow::Result<Router> {
    match url.split_once(':') {
        Some(("sqlite", _)) => {
            start(SqliteStore::new(SqlitePool::connect(url).await?).await?, url, ttl, gate).await
        }
        Some(("postgres" | "postgresql", _)) => {
            start(PostgresStore::new(PgPool::connect(url).await?).await?, url, ttl, gate).await
        }
        _ => bail!("DATABASE_URL must look like sqlite:FILE?mode=rwc or postgres://HOST/DATABASE"),
    }
}

async fn start(
    store: impl MessageStore + Clone,
    url: &str,
    ttl: Duration,
    gate: Gate,
) -> anyhow::Result<Router> {
    let shop = Shop::connect(url).await?;
    let mut desk = Desk { shop, store, ttl, earlier: Vec::new(), till: Default::default() };
    for sample in &SAMPLES {
        match upgrade::take_over(&desk, sample).await? {
            Some(requests) => desk.earlier.extend(requests),
            None => desk.seed(sample).await?,
        }
    }
    Ok(routes::router(desk, gate))
}
