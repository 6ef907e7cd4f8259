//! A support backend whose refunds wait for an operator, across restarts and replicas.
//!
//! ```sh
//! cargo run --example approvals --features approvals -- [DATABASE_URL [PORT]]
//! ```
//!
//! The defaults are the SQLite file `approvals.db` and port 3000. Open the link that it prints.

mod agent;
mod desk;
mod failure;
mod gate;
mod history;
mod money;
mod page;
mod routes;
mod shop;
#[cfg(test)]
mod tests;

use std::net::Ipv4Addr;

use anyhow::{Context, bail};
use axum::Router;
use guarded_tools::{PostgresStore, SqliteStore, Store};
use sqlx::{PgPool, SqlitePool};
use tokio::net::TcpListener;

use crate::desk::Desk;
use crate::gate::Gate;
use crate::shop::Shop;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut args = std::env::args().skip(1);
    let url = args.next().unwrap_or_else(|| "sqlite:approvals.db?mode=rwc".to_owned());
    let port = args.next().map_or(Ok(3000), |port| port.parse()).context("PORT is not a port")?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
    let address = listener.local_addr()?;
    let gate = Gate::new(address.port())?;
    let token = gate.token().to_owned();
    let app = app(&url, gate).await.context("cannot set up the database")?;

    println!("\nOpen http://{address}/?token={token}\n\nTo make a call as the model:");
    println!("curl 'http://{address}/tickets/18/tools/refund?token={token}' \\");
    println!(r#"  -d '{{"cents": 500, "pay_to": "bob@example.com", "reason": "Late"}}'"#);
    Ok(axum::serve(listener, app).await?)
}

async fn app(url: &str, gate: Gate) -> anyhow::Result<Router> {
    match url.split_once(':') {
        Some(("sqlite", _)) => {
            start(SqliteStore::new(SqlitePool::connect(url).await?).await?, url, gate).await
        }
        Some(("postgres" | "postgresql", _)) => {
            start(PostgresStore::new(PgPool::connect(url).await?).await?, url, gate).await
        }
        _ => bail!("DATABASE_URL must look like sqlite:FILE?mode=rwc or postgres://HOST/DATABASE"),
    }
}

async fn start(store: impl Store + Clone, url: &str, gate: Gate) -> anyhow::Result<Router> {
    let shop = Shop::connect(url).await?;
    let desk = Desk { history: shop.history(), shop, store };
    desk.seed().await?;
    Ok(routes::router(desk, gate))
}
