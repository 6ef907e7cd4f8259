//! The shop's own tables. The same SQL runs on SQLite and on PostgreSQL.

use guarded_tools::ToolError;
use sqlx::AnyPool;

use crate::agent::{Order, Refund, Reply};
use crate::history::History;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS example_orders (
        number BIGINT PRIMARY KEY,
        refundable BIGINT NOT NULL CHECK (refundable >= 0)
    );
    CREATE TABLE IF NOT EXISTS example_refunds (
        idempotency_key TEXT PRIMARY KEY,
        number BIGINT NOT NULL,
        cents BIGINT NOT NULL,
        pay_to TEXT NOT NULL,
        reason TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS example_requests (
        id TEXT PRIMARY KEY,
        number BIGINT NOT NULL,
        idempotency_key TEXT NOT NULL,
        arguments TEXT NOT NULL,
        expires_at BIGINT NOT NULL,
        ending TEXT
    );
    INSERT INTO example_orders VALUES (17, 4000), (18, 25000) ON CONFLICT DO NOTHING";

#[derive(Clone)]
pub struct Shop(AnyPool);

impl Shop {
    pub async fn connect(url: &str) -> sqlx::Result<Self> {
        sqlx::any::install_default_drivers();
        let pool = AnyPool::connect(url).await?;
        // Two replicas may start at once, so take a lock first.
        let begin = match url.starts_with("sqlite:") {
            true => "BEGIN IMMEDIATE",
            false => "BEGIN; SELECT pg_advisory_xact_lock(17)",
        };
        let mut setup = pool.begin_with(begin).await?;
        sqlx::raw_sql(SCHEMA).execute(&mut *setup).await?;
        setup.commit().await?;
        Ok(Self(pool))
    }

    pub async fn orders(&self) -> sqlx::Result<Vec<i64>> {
        let sql = "SELECT number FROM example_orders ORDER BY number";
        sqlx::query_scalar(sql).fetch_all(&self.0).await
    }

    pub async fn refunds(&self) -> sqlx::Result<Vec<(i64, Refund)>> {
        let sql = "SELECT number, cents, pay_to, reason FROM example_refunds ORDER BY number";
        let rows = sqlx::query_as(sql).fetch_all(&self.0).await?;
        let refund = |(order, cents, pay_to, reason)| (order, Refund { cents, pay_to, reason });
        Ok(rows.into_iter().map(refund).collect())
    }

    pub fn history(&self) -> History {
        History(self.0.clone())
    }

    pub fn order(&self, number: i64) -> ShopOrder {
        ShopOrder { pool: self.0.clone(), number }
    }
}

pub struct ShopOrder {
    pool: AnyPool,
    number: i64,
}

impl ShopOrder {
    /// The table's `CHECK` stops two refunds that are each covered, but not together.
    async fn pay(&self, key: &str, Refund { cents, pay_to, reason }: Refund) -> sqlx::Result<()> {
        let mut both = self.pool.begin().await?;
        sqlx::query("UPDATE example_orders SET refundable = refundable - $1 WHERE number = $2")
            .bind(cents)
            .bind(self.number)
            .execute(&mut *both)
            .await?;
        sqlx::query("INSERT INTO example_refunds VALUES ($1, $2, $3, $4, $5)")
            .bind(key)
            .bind(self.number)
            .bind(cents)
            .bind(pay_to)
            .bind(reason)
            .execute(&mut *both)
            .await?;
        both.commit().await
    }
}

impl Order for ShopOrder {
    fn number(&self) -> i64 {
        self.number
    }

    fn refundable(&self) -> Reply<'_, i64> {
        let query = sqlx::query_scalar("SELECT refundable FROM example_orders WHERE number = $1");
        Box::pin(async move {
            query.bind(self.number).fetch_one(&self.pool).await.map_err(|error| {
                eprintln!("{error}");
                // After an internal error in `authorize`, the model is told that it is not allowed.
                ToolError::visible("The order could not be checked. Try again later.")
            })
        })
    }

    fn refund<'a>(&'a self, key: &'a str, refund: Refund) -> Reply<'a, ()> {
        Box::pin(async move { self.pay(key, refund).await.map_err(ToolError::internal) })
    }
}
