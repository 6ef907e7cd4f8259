//! What the operator is told after a decision, and what stays on the page.

use std::sync::Arc;
use std::time::Duration;

use guarded_tools::{
    Conversation, Decision, EventKind, Session, SessionBuilder, SqliteStore, Step,
};
use serde_json::json;
use sqlx::SqlitePool;
use tokio::sync::Notify;

use super::{FORM, HOST, Server, database, sql};
use crate::agent::{Inbox, Order, RefundInput, Refunds, Reply};
use crate::model::StandIn;
use crate::shop::Shop;

const ADA: &str = "40.00 EUR of order 17 to ada@example.com.";

async fn store(url: &str) -> SqliteStore {
    SqliteStore::new(SqlitePool::connect(url).await.unwrap()).await.unwrap()
}

fn session(order: impl Order + 'static) -> SessionBuilder<Refunds> {
    Session::builder(Refunds { order: Arc::new(order), inbox: Inbox(String::new()) })
}

/// Order 17's first conversation, as another replica would open it.
async fn replica(url: &str, session: SessionBuilder<Refunds>) -> Conversation {
    session.conversation(StandIn::DONE).open(store(url).await, "ticket-17-1").await.unwrap()
}

/// Gives order 17 a request that expires at once, and returns its form without the choice.
async fn expired(url: &str) -> String {
    let call = r#"{"cents": 1, "pay_to": "a@b", "reason": "Soon"}"#;
    let hasty = session(Shop::connect(url).await.unwrap().order(17)).approval_ttl(Duration::ZERO);
    let builder = hasty.conversation(StandIn::calling("refund", call));
    let chat = builder.create(store(url).await, "ticket-17-2").await.unwrap();
    let Step::Question(question) = chat.send("Go.").await.unwrap() else { panic!("none asks") };
    format!("order=17&approval={}&choice=", question.id())
}

#[tokio::test]
async fn a_second_answer_changes_nothing_and_is_late_only_if_it_differs() {
    let cases = [("approve", "Refunded", "Approved", 1), ("decline", "Declined", "Declined", 0)];
    for (first, verdict, deed, paid) in cases {
        let (_folder, url) = database();
        let server = Server::start(&url).await;
        let form = server.form("").await;
        let report = format!("{verdict}: {ADA}");
        server.submit(&format!("{form}{first}")).await.says(&report).lacks("too late");
        for (second, is_the_same) in [
            ("decline", first == "decline"),
            ("approve", first == "approve"),
            ("approve&amount=40,00", first == "approve"),
            ("approve&amount=5", false),
            ("approve&amount=five", false),
        ] {
            let answer = server.submit(&format!("{form}{second}")).await;
            assert_eq!(answer.says(&report).body.contains("too late"), !is_the_same, "{second}");
        }
        server.page().await.says(&report).says(&format!("{deed} by operator on ")).says(" UTC");
        assert_eq!(server.counts().await, (1, paid));
    }
}

#[tokio::test]
async fn a_double_click_pays_once_however_early_the_first_request_is_dropped() {
    for millis in [0, 1, 2, 4, 8, 16, 32, 64] {
        let (_folder, url) = database();
        let server = Server::start(&url).await;
        let form = server.form("approve&amount=30").await;
        let _ = tokio::time::timeout(Duration::from_millis(millis), server.submit(&form)).await;
        server.submit(&form).await.says("Refunded: 30.00 EUR").lacks("too late");
        assert_eq!(server.counts().await, (1, 1));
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
async fn the_same_decision_by_another_operator_is_late_and_names_the_first() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = server.form("approve").await;
    let long = server.submit_as(&"n".repeat(41), &form).await;
    long.says("Nothing was decided or paid. The name is too long.");
    assert_eq!(server.counts().await, (2, 0));
    for _ in 0..2 {
        let first = server.submit_as("+Zo%C3%AB%E2%80%AE%3Ci%3E", &form).await;
        first.says(r"Approved by Zoë\u{202e}&lt;i&gt; on").lacks("too late");
    }
    server.submit_as("Max", &form).await.says("came too late").says("Approved by Zoë");
    assert_eq!(server.counts().await, (1, 1));
}

#[tokio::test]
async fn of_two_approvals_at_once_that_the_order_cannot_both_cover_one_still_waits() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    server.call(17, json!({ "cents": 3000, "pay_to": "a@b", "reason": "Again" })).await;
    let (one, two) = (server.form("approve").await, server.form_of(1, "approve").await);
    tokio::join!(server.submit(&one), server.submit(&two));
    assert_eq!(server.counts().await, (2, 1));
}

#[tokio::test]
async fn a_refund_that_the_books_refuse_is_known_not_to_be_paid() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    // As if another replica had paid between the check and the payment.
    let trigger = "CREATE TRIGGER race AFTER UPDATE ON example_orders
        BEGIN UPDATE example_orders SET refundable = -1; END";
    sql(&url, trigger).await;
    let answer = server.submit(&server.form("approve").await).await;
    answer.says(&format!("Not paid: {ADA} The order no longer covered it."));
    assert_eq!(server.counts().await, (1, 0));
}

#[tokio::test]
async fn a_request_that_expires_unseen_is_listed_and_can_be_asked_again() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    server.submit(&server.form("decline").await).await;
    let form = expired(&url).await;
    let report = "Expired: 0.01 EUR of order 17 to a@b.";
    server.page().await.says(report).says("Closed with no decision on ").says("Ask again");
    server.submit(&format!("{form}approve")).await.says("the request had expired").says(report);
    assert_eq!(server.counts().await, (1, 0));

    for _ in 0..2 {
        server.submit(&format!("{form}renew")).await.says("It was asked again.");
        assert_eq!(server.counts().await, (2, 0));
    }
    server.submit(&server.form("approve").await).await.says("Refunded: 0.01 EUR");
    server.page().await.says(report).lacks("Ask again");
}

#[tokio::test]
async fn an_expired_request_that_the_order_no_longer_covers_is_not_asked_again() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = expired(&url).await;
    server.submit(&server.form("approve").await).await;
    server.submit(&format!("{form}renew")).await.says("it could not be asked again");
    assert_eq!(server.counts().await, (1, 1));
}

#[tokio::test]
async fn the_models_own_amount_still_waits_if_the_order_no_longer_covers_it() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    server.call(17, json!({ "cents": 3000, "pay_to": "ada@example.com", "reason": "Again" })).await;
    server.submit(&server.form("approve&amount=25").await).await;
    server.page().await.says("15.00 EUR That is less than this refund.");
    for choice in ["approve", "approve&amount=30.00"] {
        server.submit(&server.form(choice).await).await.says("only 15.00 EUR left");
        assert_eq!(server.counts().await, (2, 1));
    }
    server.submit(&server.form("approve&amount=15").await).await.says("Refunded: 15.00 EUR");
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
async fn a_database_error_is_not_a_no() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = server.form("approve").await;
    sql(&url, "ALTER TABLE example_orders RENAME COLUMN refundable TO gone").await;

    for amount in ["", "&amount=5"] {
        let answer = server.submit(&format!("{form}{amount}")).await;
        assert_eq!(answer.says("The database failed").status, 503);
    }
    let told = server.call(17, json!({ "cents": 1, "pay_to": "a@b", "reason": "Again" })).await;
    assert!(told.contains("Try again later") && !told.contains("not allowed"), "{told}");

    sql(&url, "ALTER TABLE example_orders RENAME COLUMN gone TO refundable").await;
    assert_eq!(server.counts().await, (2, 0));
    server.submit(&form).await.says(&format!("Refunded: {ADA}"));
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

    fn refund<'a>(&'a self, _: &'a str, _: RefundInput) -> Reply<'a, ()> {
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
    let builder = session(Stuck).observer(move |event| {
        if event.kind() == EventKind::Started {
            notify.notify_one();
        }
    });
    let chat = replica(&url, builder).await;
    let Some(Step::Question(question)) = chat.step().await.unwrap() else { panic!("none waits") };
    let request = &question.requests()[0];
    tokio::select! {
        _ = chat.decide(request.id(), Decision::approve()) => panic!("the refund has ended"),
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
    let mut first = None;
    for _ in 0..5 {
        let call = json!({ "cents": 500, "pay_to": "bob@example.com", "reason": "Late" });
        assert!(server.call(18, call).await.contains("approval_required"));
        let form = server.form("decline").await;
        server.submit(&form).await.says("Declined: 5.00 EUR");
        first.get_or_insert(form);
    }
    server
        .submit(&first.unwrap().replace("=decline", "=approve"))
        .await
        .says("came too late")
        .says("Declined: 5.00 EUR");
}

#[tokio::test]
async fn every_error_is_a_page_for_a_browser_and_text_for_a_program() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let (form, huge) = (server.form("approve").await, "a".repeat(3 << 20));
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
        if status == 503 {
            sql(&url, "DROP TABLE example_orders").await;
        }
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
