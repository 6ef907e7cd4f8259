//! What the operator is told after a decision, and what stays on the page.

use std::sync::Arc;
use std::time::Duration;

use guarded_tools::{Decision, EventKind, Session, SessionBuilder, SqliteStore};
use serde_json::json;
use sqlx::SqlitePool;
use tokio::sync::Notify;

use super::{FORM, HOST, Server, database};
use crate::agent::{Order, Refund, Refunds, Reply};
use crate::shop::Shop;

const ADA: &str = "40.00 EUR of order 17 to ada@example.com.";

async fn sql(url: &str, sql: &'static str) {
    sqlx::raw_sql(sql).execute(&SqlitePool::connect(url).await.unwrap()).await.unwrap();
}

/// Order 17's session, as another replica would open it.
async fn replica(url: &str, builder: SessionBuilder<Refunds>) -> Session<Refunds> {
    let store = SqliteStore::new(SqlitePool::connect(url).await.unwrap()).await.unwrap();
    builder.open(store, "ticket-17").await.unwrap()
}

#[tokio::test]
async fn every_late_decision_says_so_and_changes_nothing() {
    for (first, verdict, paid) in [("approve", "Refunded", 1), ("decline", "Declined", 0)] {
        let (_folder, url) = database();
        let server = Server::start(&url).await;
        let form = server.form("").await;
        let report = format!("{verdict}: {ADA}");
        server.submit(&format!("{form}{first}")).await.says(&report).lacks("too late");
        for late in ["decline", "approve", "approve&amount=5", "approve&amount=five"] {
            server.submit(&format!("{form}{late}")).await.says("came too late").says(&report);
        }
        assert_eq!(server.counts().await, (1, paid));
    }
}

#[tokio::test]
async fn of_two_decisions_at_once_one_is_late() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let (yes, no) = (server.form("approve").await, server.form("decline").await);
    let (yes, no) = tokio::join!(server.submit(&yes), server.submit(&no));
    let [yes_is_late, no_is_late] = [yes, no].map(|answer| answer.body.contains("too late"));
    assert_ne!(yes_is_late, no_is_late);
    assert_eq!(server.counts().await, (1, usize::from(no_is_late)));
}

#[tokio::test]
async fn an_expired_request_is_named_and_not_paid() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    server.submit(&server.form("decline").await).await;
    let order = Arc::new(Shop::connect(&url).await.unwrap().order(17));
    let ttl = Duration::from_secs(5);
    let session = replica(&url, Session::builder(Refunds { order }).approval_ttl(ttl)).await;
    let _ = session.call("refund", r#"{"cents": 1, "pay_to": "a@b", "reason": "Soon"}"#).await;
    let form = server.form("approve").await;
    server.page().await.says("UTC, in under a minute");

    tokio::time::sleep(ttl).await;
    let report = "Expired: 0.01 EUR of order 17 to a@b.";
    server.submit(&form).await.says("the request had expired").says(report);
    server.page().await.says(report);
    assert_eq!(server.counts().await, (1, 0));
}

#[tokio::test]
async fn an_edited_amount_is_paid_once_it_passes_the_checks() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = server.form("approve").await;
    for (typed, problem) in [
        ("40.01", "only 40.00 EUR left"),
        ("5000", "only 40.00 EUR left"),
        ("0", "To pay nothing, decline."),
        ("-5", "such as 12.50"),
        ("1,000", "such as 12.50"),
        ("", "such as 12.50"),
    ] {
        let answer = server.submit(&format!("{form}&amount={typed}")).await;
        assert_eq!(answer.says(problem).status, 422);
        assert!(answer.body.contains(&format!(r#"value="{typed}""#)), "{}", answer.body);
        assert_eq!(server.counts().await, (2, 0));
    }
    let paid = server.submit(&format!("{form}&amount=12,5")).await;
    paid.says("Refunded: 12.50 EUR of order 17 to ada@example.com.").says("asked for 40.00 EUR");
    assert_eq!(Shop::connect(&url).await.unwrap().order(17).refundable().await.unwrap(), 2750);
    server.submit(&server.form("decline&amount=none").await).await.says("Declined: 250.00 EUR");
}

#[tokio::test]
async fn a_database_error_in_authorize_is_not_a_no() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = server.form("approve").await;
    sql(&url, "ALTER TABLE example_orders RENAME COLUMN refundable TO gone").await;

    let edit = server.submit(&format!("{form}&amount=5")).await;
    assert_eq!(edit.says("The database failed").status, 503);
    assert_eq!(server.counts().await, (2, 0));

    let report = format!("Could not be checked: {ADA} The database failed.");
    server.submit(&form).await.says(&report).lacks("allowed");
    server.page().await.says(&report);
    let told = server.call(17, json!({ "cents": 1, "pay_to": "a@b", "reason": "Again" })).await;
    assert!(told.contains("Try again later") && !told.contains("not allowed"), "{told}");
    assert_eq!(server.counts().await, (1, 0));
}

#[tokio::test]
async fn an_unknown_outcome_stays_until_the_operator_has_checked_it() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let (approve, dismiss) = (server.form("approve").await, server.form("dismiss").await);
    assert_eq!(server.submit(&dismiss).await.status, 404);
    let trigger = "CREATE TRIGGER fail BEFORE INSERT ON example_refunds
        BEGIN SELECT RAISE(ABORT, 'disk full'); END";
    sql(&url, trigger).await;

    let report = format!("Outcome unknown: {ADA}");
    server.submit(&approve).await.says(&report);
    let restarted = Server::start(&url).await;
    for _ in 0..2 {
        restarted.page().await.says(&report);
    }
    restarted.submit(&dismiss).await.lacks("too late");
    restarted.page().await.lacks(&report).says(&format!("Checked by the operator: {ADA}"));
}

/// An order whose refund never returns.
struct Stuck;

impl Order for Stuck {
    fn number(&self) -> i64 {
        17
    }

    fn refundable(&self) -> Reply<'_, i64> {
        Box::pin(async { Ok(4000) })
    }

    fn refund<'a>(&'a self, _: &'a str, _: Refund) -> Reply<'a, ()> {
        Box::pin(std::future::pending())
    }
}

#[tokio::test]
async fn a_refund_that_was_cut_off_is_unknown_until_its_key_is_in_the_books() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = server.form("decline").await;
    let started = Arc::new(Notify::new());
    let notify = Arc::clone(&started);
    let builder = Session::builder(Refunds { order: Arc::new(Stuck) }).observer(move |event| {
        if event.kind() == EventKind::Started {
            notify.notify_one();
        }
    });
    let session = replica(&url, builder).await;
    let request = session.pending().await.unwrap().remove(0);
    tokio::select! {
        _ = session.resolve(request.id(), Decision::approve()) => panic!("the refund has ended"),
        () = started.notified() => {}
    }

    let key = request.idempotency_key();
    server.page().await.says(&format!("Outcome unknown: {ADA}")).says(key);
    server.submit(&form).await.says("came too late").says("Outcome unknown");

    let refund = serde_json::from_value(request.arguments().clone()).unwrap();
    Shop::connect(&url).await.unwrap().order(17).refund(key, refund).await.unwrap();
    server.page().await.lacks("Outcome unknown");
    server.submit(&form).await.says(&format!("Refunded: {ADA}"));
}

#[tokio::test]
async fn the_same_call_asks_again_after_each_decline() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    for _ in 0..2 {
        server.submit(&server.form("decline").await).await;
    }
    // That is more than a session's steps, and more than the turns that it remembers.
    let mut first = None;
    for _ in 0..70 {
        let call = json!({ "cents": 500, "pay_to": "bob@example.com", "reason": "Late" });
        assert!(server.call(18, call).await.contains("approval_required"));
        let form = server.form("decline").await;
        server.submit(&form).await.says("Declined: 5.00 EUR");
        first.get_or_insert(form);
    }
    server.submit(&first.unwrap()).await.says("came too late").says("Declined: 5.00 EUR");
}

#[tokio::test]
async fn a_database_without_a_history_still_works() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    server.submit(&server.form("approve").await).await;
    sql(&url, "DROP TABLE example_requests").await;

    let server = Server::start(&url).await;
    assert_eq!(server.counts().await, (1, 1));
    server.submit(&server.form("approve").await).await.says("Refunded: 250.00 EUR of order 18");
}

#[tokio::test]
async fn every_error_is_a_page_for_a_browser_and_text_for_a_program() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let (form, huge) = (server.form("approve").await, "a".repeat(3 << 20));
    sql(&url, "DROP TABLE example_orders").await;
    for (method, uri, body, status) in [
        ("GET", "/", "", 401),
        ("GET", "/nowhere?token=TOKEN", "", 404),
        ("GET", "/tickets/9/results/x?token=TOKEN", "", 404),
        ("GET", "/tickets/17/results/x?token=TOKEN", "", 404),
        ("GET", "/tickets/%3Cb%3E/results/x?token=TOKEN", "", 400),
        ("GET", "/tickets/17/tools/refund?token=TOKEN", "", 405),
        ("POST", "/?token=TOKEN", "order=17", 422),
        ("POST", "/?token=TOKEN", &form.replace("=approve", "=<b>"), 422),
        ("POST", "/?token=TOKEN", &huge, 413),
        ("GET", "/?token=TOKEN", "", 503),
    ] {
        let text = server.send(method, uri, &[HOST, FORM], body).await;
        assert!(text.status == status && !text.body.contains("<html"), "{uri}: {}", text.body);

        let page = server.send(method, uri, &[HOST, FORM, ("accept", "text/html")], body).await;
        assert_eq!(page.status, status);
        assert_eq!(page.headers["content-type"], "text/html; charset=utf-8");
        assert!(page.headers.contains_key("content-security-policy"));
        assert!(page.body.contains("<h1>") && !page.body.contains("<b>"), "{}", page.body);
        assert_eq!(page.body.contains(&server.token), status != 401, "{uri}");
    }
}
