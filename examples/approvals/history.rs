//! Every request that the page has shown, and how it ended.
//!
//! A session drops a request once it is decided, so the page keeps its own copy to report on.

use std::time::UNIX_EPOCH;

use guarded_tools::{ApprovalRequest, Outcome, Reason};
use serde::{Deserialize, Serialize};
use sqlx::AnyPool;

use crate::agent::Refund;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Paid,
    Declined,
    Expired,
    /// `authorize` said no.
    NotCovered,
    /// `authorize` failed.
    NotChecked,
    /// The session refused the call for another reason.
    Refused,
    /// The outcome is unknown, and the operator has looked into it.
    Dismissed,
}

impl Ending {
    /// `None` if the refund may or may not have been paid.
    pub fn of(outcome: &Outcome) -> Option<Self> {
        Some(match outcome.reason() {
            None => Self::Paid,
            Some(Reason::OutcomeUnknown | Reason::TimedOut | Reason::ToolFailed) => return None,
            Some(Reason::UserDeclined) => Self::Declined,
            Some(Reason::ApprovalExpired) => Self::Expired,
            Some(Reason::NotAuthorized) if outcome.error().is_some() => Self::NotChecked,
            Some(Reason::NotAuthorized) => Self::NotCovered,
            Some(_) => Self::Refused,
        })
    }
}

pub struct Entry {
    pub order: i64,
    pub id: String,
    pub key: String,
    /// What the model asked for.
    pub asked: Refund,
    /// The cents that the shop has paid under `key`.
    pub paid: Option<i64>,
    /// `None` while the request waits, or its outcome is unknown.
    pub ending: Option<Ending>,
}

#[derive(Clone)]
pub struct History(pub AnyPool);

impl History {
    pub async fn add(&self, order: i64, request: &ApprovalRequest) -> anyhow::Result<()> {
        let expiry = i64::try_from(request.expires_at().duration_since(UNIX_EPOCH)?.as_millis())?;
        let sql =
            "INSERT INTO example_requests VALUES ($1, $2, $3, $4, $5, NULL) ON CONFLICT DO NOTHING";
        let query = sqlx::query(sql).bind(request.id()).bind(order).bind(request.idempotency_key());
        query.bind(request.arguments().to_string()).bind(expiry).execute(&self.0).await?;
        Ok(())
    }

    pub async fn end(&self, id: &str, ending: Ending) -> anyhow::Result<()> {
        let sql = "UPDATE example_requests SET ending = $1 WHERE id = $2 AND ending IS NULL";
        sqlx::query(sql).bind(serde_json::to_string(&ending)?).bind(id).execute(&self.0).await?;
        Ok(())
    }

    /// Newest first. A payment under a request's idempotency key settles an unknown outcome.
    pub async fn of(&self, order: i64) -> anyhow::Result<Vec<Entry>> {
        let sql = "
            SELECT id, idempotency_key, arguments, cents, ending
            FROM example_requests LEFT JOIN example_refunds USING (idempotency_key)
            WHERE example_requests.number = $1 ORDER BY expires_at DESC, id";
        type Row = (String, String, String, Option<i64>, Option<String>);
        let entry = |(id, key, arguments, paid, ending): Row| {
            let ending = ending.as_deref().map(serde_json::from_str).transpose()?;
            let ending = paid.map(|_| Ending::Paid).or(ending);
            Ok(Entry { order, id, key, asked: serde_json::from_str(&arguments)?, paid, ending })
        };
        sqlx::query_as(sql).bind(order).fetch_all(&self.0).await?.into_iter().map(entry).collect()
    }
}
