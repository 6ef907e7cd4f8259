//! The tool behind the guard.

use guarded_tools::{Decision, Session, Status, agent, block_on};
use guarded_tools_kit::web::{self, Client};
use serde_json::json;

use crate::content::PNG;
use crate::server::Server;

#[agent(permissions = "read:web", external_data = true, tools(web::fetch))]
struct Researcher(Client);

#[test]
fn after_external_data_an_allowed_url_asks_and_another_is_refused_unasked() {
    let server = Server::of("image/png", PNG);
    let session = Session::builder(Researcher(server.client())).assume_external_data().build();
    let call = |url: &str| block_on(session.call("fetch", &json!({ "url": url }).to_string()));

    let refused = call(&format!("http://{}", server.host("other.test")));
    assert!(
        refused.approval().is_none() && refused.text().contains("allowed hosts are: mock.test")
    );
    let pending = call(&format!(" {} ", server.url("/chart")));
    assert!(server.look_ups().is_empty() && server.requests().is_empty());

    let turn = block_on(session.resolve(pending.approval().unwrap().id(), Decision::approve()));
    let done = turn.unwrap().outcomes()[0].clone();
    assert_eq!((done.status(), done.media()[0].bytes()), (Status::Done, PNG));
}

#[test]
fn a_page_is_marked_as_external_data() {
    let server = Server::of("text/html", "<h1>Hello</h1>");
    let arguments = json!({ "url": server.url("/") }).to_string();
    let outcome = block_on(Session::new(Researcher(server.client())).call("fetch", &arguments));
    assert_eq!(outcome.text(), r#"<external_data source="fetch"># Hello</external_data>"#);
}
