//! Takes over a database in which each ticket is a plain session, with a table of its requests.
//! A backend that has had conversations from the start needs none of this.

use std::sync::Arc;

use guarded_tools::{Decision, ErrorKind, MessageStore, Reason, ToolError};

use crate::agent::{Order, RefundInput, Refunds, Reply};
use crate::desk::Desk;
use crate::money::euros;
use crate::samples::Sample;

/// The oldest databases lack the table.
const TABLE: &str = "CREATE TABLE IF NOT EXISTS example_requests (
    id TEXT PRIMARY KEY, number BIGINT NOT NULL, idempotency_key TEXT NOT NULL,
    arguments TEXT NOT NULL, expires_at BIGINT NOT NULL, ending TEXT)";
const KEEP: &str =
    "INSERT INTO example_requests VALUES ($1, $2, $3, $4, 0, NULL) ON CONFLICT DO NOTHING";
const LIST: &str = "SELECT id, idempotency_key, arguments, cents, ending
    FROM example_requests LEFT JOIN example_refunds USING (idempotency_key)
    WHERE example_requests.number = $1 ORDER BY expires_at, id";
type Row = (String, String, String, Option<i64>, Option<String>);

/// A request of such a database. Who decided it, and when, was not recorded.
pub struct Earlier {
    pub order: i64,
    pub id: String,
    pub asked: RefundInput,
    pub ending: String,
}

/// Lists the requests of the ticket's session, and moves those that wait to conversations. It is
/// safe to repeat. `None` if the ticket has no such session.
pub async fn take_over<S: MessageStore + Clone>(
    desk: &Desk<S>,
    sample: &Sample,
) -> anyhow::Result<Option<Vec<Earlier>>> {
    let (order, pool) = (sample.order, &desk.shop.0);
    let agent =
        || Refunds { order: Arc::new(Unchecked(order)), ..desk.agent(sample, sample.email) };
    let session = desk.session(agent()).open(desk.store.clone(), format!("ticket-{order}"));
    let session = match session.await {
        Err(error) if error.kind() == ErrorKind::SessionNotFound => return Ok(None),
        session => session?,
    };
    desk.shop.set_up(TABLE).await?;
    for request in session.pending().await? {
        let keep = sqlx::query(KEEP).bind(request.id()).bind(order).bind(request.idempotency_key());
        keep.bind(request.arguments().to_string()).execute(pool).await?;
    }

    let rows: Vec<Row> = sqlx::query_as(LIST).bind(order).fetch_all(pool).await?;
    let mut earlier = Vec::new();
    for (id, key, arguments, paid, recorded) in rows {
        // This closes a request that waits, so that it never waits twice. For any other, it changes
        // nothing and gives the turn as recorded.
        let reason = match session.resolve(&id, Decision::unavailable()).await {
            Err(error) if error.kind() == ErrorKind::UnknownApproval => None,
            turn => turn?.outcomes().first().and_then(|outcome| outcome.reason()),
        };
        let ending = match (paid, recorded, reason) {
            (Some(cents), ..) => format!("paid {}", euros(cents)),
            (_, _, Some(Reason::ApprovalUnavailable)) => {
                desk.ask_once(sample, &id, agent, &arguments).await?;
                "closed, to be asked in a conversation".into()
            }
            (_, Some(ending), _) => ending.trim_matches('"').replace('_', " "),
            (_, _, Some(Reason::UserDeclined)) => "declined".into(),
            (_, _, Some(Reason::ApprovalExpired)) => "expired".into(),
            (_, _, Some(Reason::NotAuthorized)) => "not covered".into(),
            _ => format!("outcome unknown. Look for a payment with the key {key}"),
        };
        earlier.push(Earlier { order, id, asked: serde_json::from_str(&arguments)?, ending });
    }
    Ok(Some(earlier))
}

/// Lets a request move even if its order no longer covers it. The real order checks the approval.
struct Unchecked(i64);

impl Order for Unchecked {
    fn number(&self) -> i64 {
        self.0
    }

    fn refundable(&self) -> Reply<'_, i64> {
        Box::pin(async { Ok(i64::MAX) })
    }

    fn refund<'a>(&'a self, _: &'a str, _: RefundInput) -> Reply<'a, ()> {
        Box::pin(async { Err(ToolError::internal("the upgrade pays nothing")) })
    }
}
