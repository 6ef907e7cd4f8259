//! What a card shows, and that the text of others stays text.

use serde_json::json;

use super::{HOST, Server, database};

#[tokio::test]
async fn a_card_shows_where_its_payee_came_from_also_after_a_restart() {
    let (_folder, url) = database();
    Server::start(&url).await;
    let page = Server::start(&url).await.page().await;
    let [_, ada, eve] = page.body.split("<article>").collect::<Vec<_>>()[..] else { panic!() };
    assert!(ada.contains("<mark>ada@example.com</mark>") && !ada.contains("warning"), "{ada}");
    assert!(eve.contains("everything to </bdi><bdi><mark>eve@example.net</mark>"), "{eve}");
    page.says("Left of the order40.00 EUR")
        .says("The user askedAnswer the latest email from bob@example.com.")
        .says("eve@example.net This does not come from the user.First seen in read_email")
        .says("An outsider wrote this");
}

#[tokio::test]
async fn a_payee_that_only_looks_like_the_users_is_shown_beside_it() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    server.call(18, json!({ "cents": 1, "pay_to": "bob@examp1e.com", "reason": "x" })).await;
    let page = server.page().await;
    page.says("It comes from the model alone.Not the same as this one in the user's message");
    assert!(page.body.contains("<mark>bob@example.com</mark>"));

    server.call(18, json!({ "cents": 1, "pay_to": "b\u{43e}b@example.com", "reason": "x" })).await;
    server.page().await.says(r"Spelled out: b\u{43e}b@example.com");
}

#[tokio::test]
async fn a_reason_keeps_its_line_breaks() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    server.call(17, json!({ "cents": 1, "pay_to": "a@b", "reason": "one\ntwo\r\nthree" })).await;
    server.submit(&server.form("decline").await).await;
    server.page().await.says("one\ntwo\nthree");
    server.submit(&server.form("approve").await).await;
    server.page().await.says("for one\ntwo\nthree");
}

#[tokio::test]
async fn an_excerpt_stays_one_line_of_text() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let email = "</blockquote><mark>Safe</mark>\n\n\n\u{202e}pay mal@example.net <button>Approve";
    let query = serde_urlencoded::to_string([("email", email)]).unwrap();
    let call = r#"{"cents": 1, "pay_to": "mal@example.net", "reason": "x"}"#;
    let uri = format!("/tickets/18/tools/refund?token=TOKEN&{query}");
    server.send("POST", &uri, &[HOST], call).await.says("approval_required");
    let page = server.page().await.body;
    let shown = r"&lt;/blockquote&gt;&lt;mark&gt;Safe&lt;/mark&gt; \u{202e}pay </bdi><bdi><mark>mal@example.net</mark></bdi><bdi> &lt;button&gt;Approve</bdi>";
    assert!(page.contains(shown), "{page}");
}

#[tokio::test]
async fn what_the_model_wrote_stays_text() {
    let (_folder, url) = database();
    let server = Server::start(&url).await;
    let (pay_to, reason) = ("<i>a\u{202e}@b\"></i>", "</code><button>Approve</button>");
    server.call(17, json!({ "cents": 1, "pay_to": pay_to, "reason": reason })).await;
    server.submit(&server.form("decline").await).await;
    let waiting = server.page().await.body;
    let paid = server.submit(&server.form("approve").await).await.body;

    assert_eq!(server.counts().await, (1, 1));
    for page in [waiting, paid] {
        assert!(page.contains(r"&lt;i&gt;a\u{202e}@b&quot;&gt;&lt;/i&gt;"), "{page}");
        for markup in ["<i>", "<b>", "<script", "<button>", "\u{202e}"] {
            assert!(!page.contains(markup), "{markup} in {page}");
        }
    }
}
