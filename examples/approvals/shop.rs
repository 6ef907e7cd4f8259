//! The shop's own tables. The same SQL runs on SQLite and on PostgreSQL.

use guarded_tools::ToolError;
use sqlx::AnyPool;

use crate::agent::{Order, RefundInput, Reply};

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
    INSERT INTO example_orders VALUES (17, 4000), (18, 25000) ON CONFLICT DO NOTHING";

/// The error of a refund that is known not to have been paid.
pub const NOT_COVERED: &str = "The order no longer covers this refund.";

pub struct Shop(pub AnyPool);

impl Shop {
    pub async fn connect(url: &str) -> sqlx::Result<Self> {
        sqlx::any::install_default_drivers();
        let shop = Self(AnyPool::connect(url).await?);
        shop.set_up(SCHEMA).await?;
        Ok(shop)
    }

    /// Two replicas may start at once, so this takes a lock first.
    pub async fn set_up(&self, schema: &'static str) -> sqlx::Result<()> {
        let begin = match self.0.connect_options().database_url.scheme() {
            "sqlite" => "BEGIN IMMEDIATE",
            _ => "BEGIN; SELECT pg_advisory_xact_lock(17)",
        };
        let mut setup = self.0.begin_with(begin).await?;
        sqlx::raw_sql(schema).execute(&mut *setup).await?;
        setup.commit().await
    }

    pub async fn refunds(&self) -> sqlx::Result<Vec<(i64, RefundInput)>> {
        let sql = "SELECT number, cents, pay_to, reason FROM example_refunds ORDER BY number";
        let rows = sqlx::query_as(sql).fetch_all(&self.0).await?;
        let refund =
            |(order, cents, pay_to, reason)| (order, RefundInput { cents, pay_to, reason });
        Ok(rows.into_iter().map(refund).collect())
    }

    pub async fn has_paid(&self, key: &str) -> sqlx::Result<bool> {
        let query = sqlx::query("SELECT 1 FROM example_refunds WHERE idempotency_key = $1");
        Ok(query.bind(key).fetch_optional(&self.0).await?.is_some())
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
    async fn pay(&self, key: &str, refund: RefundInput) -> sqlx::Result<()> {
        let RefundInput { cents, pay_to, reason } = refund;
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
            // PostgreSQL's text cannot hold a NUL, so it is spelled out as on the card.
            .bind(reason.replace('\0', r"\u{0}"))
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

    fn refund<'a>(&'a self, key: &'a str, refund: RefundInput) -> Reply<'a, ()> {
        Box::pin(async move {
            self.pay(key, refund).await.map_err(|error| match error.as_database_error() {
                Some(refusal) if refusal.is_check_violation() => ToolError::visible(NOT_COVERED),
                _ => ToolError::internal(error),
            })
        })
    }
}
