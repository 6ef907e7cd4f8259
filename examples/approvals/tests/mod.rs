mod cards;
mod decisions;
mod upgrade;

use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request, StatusCode};
use serde_json::json;
use tempfile::TempDir;
use tower::ServiceExt;

use crate::agent::{Order, RefundInput};
use crate::gate::Gate;
use crate::shop::{NOT_COVERED, Shop};

const HOST: (&str, &str) = ("host", "127.0.0.1:3000");
const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

/// The application, called without a socket.
struct Server {
    app: Router,
    token: String,
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl Answer {
    /// The body without its tags.
    fn text(&self) -> String {
        self.body
            .split('<')
            .map(|part| part.split_once('>').map_or(part, |(_, text)| text))
            .collect()
    }

    #[track_caller]
    fn says(&self, words: &str) -> &Self {
        assert!(self.text().contains(words), "no {words:?} in {}", self.text());
        self
    }

    #[track_caller]
    fn lacks(&self, words: &str) -> &Self {
        assert!(!self.text().contains(words), "{words:?} in {}", self.text());
        self
    }
}

fn database() -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let url = format!("sqlite:{}?mode=rwc", folder.path().join("test.db").display());
    (folder, url)
}

/// A new database on the server of `.ci/steps/postgres.sh`.
async fn postgres(name: &str) -> String {
    let server = std::env::var("TEST_POSTGRES_URL").unwrap();
    let pool = sqlx::PgPool::connect(&format!("{server}/postgres")).await.unwrap();
    let create = sqlx::AssertSqlSafe(format!("CREATE DATABASE approvals_{name}"));
    sqlx::raw_sql(create).execute(&pool).await.unwrap();
    format!("{server}/approvals_{name}")
}

async fn sql(url: &str, sql: &str) {
    let pool = sqlx::SqlitePool::connect(url).await.unwrap();
    sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&pool).await.unwrap();
}

impl Server {
    async fn start(url: &str) -> Self {
        let (gate, ttl) = (Gate::new(3000).unwrap(), Duration::from_secs(3600));
        Self { token: gate.token().to_owned(), app: crate::app(url, ttl, gate).await.unwrap() }
    }

    async fn send(&self, method: &str, uri: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let request = Request::builder().method(method).uri(uri.replace("TOKEN", &self.token));
        let request = headers.iter().fold(request, |request, (k, v)| request.header(*k, *v));
        let request = request.body(Body::from(body.to_owned())).unwrap();
        let (head, body) = self.app.clone().oneshot(request).await.unwrap().into_parts();
        let body = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
        Answer { status: head.status, headers: head.headers, body }
    }

    async fn page(&self) -> Answer {
        self.send("GET", "/?token=TOKEN", &[HOST], "").await
    }

    /// What the form of the page's first request sends.
    async fn form(&self, choice: &str) -> String {
        self.form_of(0, choice).await
    }

    async fn form_of(&self, card: usize, choice: &str) -> String {
        let page = self.page().await.body;
        let card = page.split("<article>").nth(card + 1).unwrap();
        let field = |name: &str| {
            let (_, rest) = card.split_once(&format!(r#"name="{name}" value=""#)).unwrap();
            rest.split_once('"').unwrap().0
        };
        format!("order={}&approval={}&choice={choice}", field("order"), field("approval"))
    }

    async fn submit(&self, form: &str) -> Answer {
        self.submit_as("", form).await
    }

    async fn submit_as(&self, name: &str, form: &str) -> Answer {
        let browser = [("origin", "http://127.0.0.1:3000"), ("sec-fetch-site", "same-origin")];
        let headers = [HOST, FORM, browser[0], browser[1]];
        let answer = self.send("POST", &format!("/?token=TOKEN&name={name}"), &headers, form).await;
        match answer.headers.get("location") {
            Some(result) => self.send("GET", result.to_str().unwrap(), &[HOST], "").await,
            None => answer,
        }
    }

    async fn call(&self, order: i64, arguments: serde_json::Value) -> String {
        let uri = format!("/tickets/{order}/tools/refund?token=TOKEN");
        self.send("POST", &uri, &[HOST], &arguments.to_string()).await.body
    }

    /// How many requests wait, and how many refunds were paid.
    async fn counts(&self) -> (usize, usize) {
        let page = self.page().await.body;
        (page.matches("<article>").count(), page.matches(r#"<li class="paid">"#).count())
    }
}

async fn pays_once_after_a_restart(url: &str) {
    let form = Server::start(url).await.form("approve").await;
    let (one, two) = tokio::join!(Server::start(url), Server::start(url));
    assert_eq!(one.counts().await, (2, 0));

    tokio::join!(one.submit(&form), two.submit(&form));
    let again = one.submit(&form.replace("=approve", "=decline")).await;
    again.says("came too late").says("Refunded: 40.00 EUR of order 17 to ada@example.com.");
    assert_eq!(two.counts().await, (1, 1));

    let declined = two.submit(&two.form("decline").await).await;
    declined.says("Declined: 250.00 EUR of order 18 to eve@example.net.").lacks("too late");
    assert_eq!(one.counts().await, (0, 1));
}

#[tokio::test]
async fn sqlite_pays_once_after_a_restart() {
    let (_folder, url) = database();
    pays_once_after_a_restart(&url).await;
}

#[tokio::test]
#[ignore = "needs the server of .ci/steps/postgres.sh"]
async fn postgres_pays_once_after_a_restart() {
    pays_once_after_a_restart(&postgres("restart").await).await;
}

#[tokio::test]
async fn nothing_is_shown_or_done_without_the_token() {
    let (_folder, url) = database();
    let (earlier, server) = (Server::start(&url).await, Server::start(&url).await);
    let form = server.form("approve").await;
    let (old, short) =
        (format!("?token={}", earlier.token), format!("?token={:.31}", server.token));

    for query in ["", "?token=", "?token=TOKEN0", &old, &short] {
        for (method, path) in [("GET", "/"), ("POST", "/"), ("POST", "/tickets/18/tools/refund")] {
            let answer = server.send(method, &format!("{path}{query}"), &[HOST, FORM], &form).await;
            assert_eq!(answer.status, StatusCode::UNAUTHORIZED, "{method} {path}{query}");
            assert_eq!(answer.body.contains("Nothing was decided"), method == "POST");
            assert!(!answer.body.contains("example.com") && !answer.body.contains(&server.token));
        }
    }
    assert_eq!(server.counts().await, (2, 0));
}

#[tokio::test]
async fn only_a_post_decides() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = server.form("approve").await;
    for (method, status) in [("GET", 200), ("HEAD", 200), ("PUT", 405), ("OPTIONS", 405)] {
        let uri = format!("/?token=TOKEN&{form}");
        assert_eq!(server.send(method, &uri, &[HOST, FORM], &form).await.status, status);
    }
    assert_eq!(server.counts().await, (2, 0));
}

#[tokio::test]
async fn another_site_decides_nothing_even_with_the_token() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = server.form("approve").await;
    let cases: [&[_]; 7] = [
        &[HOST, FORM, ("origin", "https://other.example")],
        &[HOST, FORM, ("origin", "http://127.0.0.1:3001")],
        &[HOST, FORM, ("origin", "null")],
        &[HOST, FORM, ("sec-fetch-site", "cross-site")],
        &[HOST, FORM, ("sec-fetch-site", "same-site")],
        &[("host", "other.example:3000"), FORM, ("origin", "http://other.example:3000")],
        &[FORM],
    ];
    for headers in cases {
        let answer = server.send("POST", "/?token=TOKEN", headers, &form).await;
        assert_eq!(answer.status, StatusCode::FORBIDDEN, "{headers:?}");
    }
    assert_eq!(server.counts().await, (2, 0));

    let page = server.send("GET", "/?token=TOKEN", &[("host", "localhost:3000")], "").await;
    assert_eq!(page.status, StatusCode::OK);
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("frame-ancestors 'none'") && policy.contains("default-src 'none'"));
}

#[tokio::test]
async fn a_request_counts_only_in_its_own_ticket_and_with_a_clear_choice() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let form = server.form("approve").await;
    let edits =
        [("order=17", "order=18", 404), ("order=17", "order=9", 404), ("=approve", "=", 422)];
    for (from, to, status) in edits {
        assert_eq!(server.submit(&form.replace(from, to)).await.status, status, "{to}");
    }
    assert_eq!(server.counts().await, (2, 0));
}

#[tokio::test]
async fn a_call_that_the_guard_refuses_gets_its_answer_and_no_card() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    for (path, body, status, answer) in [
        ("18/tools/refund", "{", 200, "invalid_json"),
        (
            "18/tools/refund",
            r#"{"cents": 25001, "pay_to": "a@b", "reason": "x"}"#,
            200,
            "not_authorized",
        ),
        ("18/tools/nothing", "{}", 200, "unknown_tool"),
        ("9/tools/refund", "{}", 404, "no such ticket"),
    ] {
        let told =
            server.send("POST", &format!("/tickets/{path}?token=TOKEN"), &[HOST], body).await;
        assert_eq!(told.says(answer).status, status);
    }
    assert_eq!(server.counts().await, (2, 0));
}

async fn refuses_what_another_replica_has_just_paid(url: &str) {
    let order = Shop::connect(url).await.unwrap().order(17);
    let refund = || RefundInput { cents: 3000, pay_to: "a@b".into(), reason: "x".into() };
    order.refund("one", refund()).await.unwrap();
    assert_eq!(order.refund("two", refund()).await.unwrap_err().to_string(), NOT_COVERED);
    assert_eq!(order.refundable().await.unwrap(), 1000);
}

#[tokio::test]
async fn sqlite_refuses_what_another_replica_has_just_paid() {
    let (_folder, url) = database();
    refuses_what_another_replica_has_just_paid(&url).await;
}

#[tokio::test]
#[ignore = "needs the server of .ci/steps/postgres.sh"]
async fn postgres_refuses_what_another_replica_has_just_paid() {
    refuses_what_another_replica_has_just_paid(&postgres("covered").await).await;
}

async fn takes_a_nul(url: &str) {
    let server = Server::start(url).await;
    let told = server.call(17, json!({ "cents": 1, "pay_to": "a\0@b", "reason": "x" })).await;
    assert!(told.contains("invalid_value"), "{told}");
    server.call(17, json!({ "cents": 1, "pay_to": "a@b", "reason": "one\0two" })).await;
    server.submit(&server.form("decline").await).await;
    server.submit(&server.form("approve").await).await.says("Refunded: 0.01 EUR");
    server.page().await.says(r"to a@b for one\u{0}two");
    assert_eq!(server.counts().await, (1, 1));
}

#[tokio::test]
async fn sqlite_pays_for_a_reason_with_a_nul() {
    let (_folder, url) = database();
    takes_a_nul(&url).await;
}

#[tokio::test]
#[ignore = "needs the server of .ci/steps/postgres.sh"]
async fn postgres_pays_for_a_reason_with_a_nul() {
    takes_a_nul(&postgres("nul").await).await;
}
