//! These requests go straight into the service: no socket is opened.

use axum::body::Body;
use axum::http::request::Builder;
use axum::http::{Method, Response, StatusCode};
use guarded_tools::mcp::HttpService;
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tower_service::Service;

use crate::client::{Client, HANDSHAKE, STATELESS, bearer, done, post};
use crate::fixture::{Shop, World};

fn whoami() -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({ "name": "whoami", "_meta": meta });
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
}

async fn send(service: &HttpService<Shop>, request: Builder, body: &Value) -> Response<Body> {
    let mut router = axum::Router::new().route_service("/mcp", service.clone());
    router.call(request.body(Body::from(body.to_string())).unwrap()).await.unwrap()
}

async fn status_with(service: &HttpService<Shop>, header: &str, value: &str) -> StatusCode {
    let request = post(STATELESS, &whoami()).header("authorization", bearer("ada"));
    send(service, request.header(header, value), &whoami()).await.status()
}

#[tokio::test]
async fn each_request_acts_as_its_own_login() {
    for revision in [HANDSHAKE, STATELESS] {
        let world = World::default();
        let service = world.service(world.server());
        let mut ada = Client::http(&service, "ada", revision).await;
        let mut bob = Client::http(&service, "bob", revision).await;
        assert_eq!(done(&ada.call("whoami", json!({})).await), "ada looked");
        assert_eq!(done(&bob.call("whoami", json!({})).await), "bob looked");
        assert_eq!(world.events().last().unwrap().session_id(), Some("mcp:Shop:bob"));
    }
}

#[tokio::test]
async fn a_failed_login_runs_nothing() {
    let world = World::default();
    let service = world.service(world.server());
    let response = send(&service, post(STATELESS, &whoami()), &whoami()).await;
    assert_eq!(response.status(), 401);
    assert_eq!(response.headers()["www-authenticate"], "Bearer");

    let banned = post(STATELESS, &whoami()).header("authorization", bearer("banned"));
    assert_eq!(send(&service, banned, &whoami()).await.status(), 403);
    for bad_id in [String::new(), "a".repeat(255)] {
        let request = post(STATELESS, &whoami()).header("authorization", bearer(&bad_id));
        assert_eq!(send(&service, request, &whoami()).await.status(), 500);
    }
    assert!(world.log().is_empty() && world.events().is_empty());
}

#[tokio::test]
async fn a_session_id_is_no_login_and_is_of_no_use_to_another_user() {
    let world = World::default();
    let service = world.service(world.server());
    let mut ada = Client::http(&service, "ada", HANDSHAKE).await;
    let _bob = Client::http(&service, "bob", HANDSHAKE).await;
    let asked = ada.ask("refund", json!({ "cents": 40 })).await;

    let yes = json!({ "jsonrpc": "2.0", "id": asked.handle, "result": { "action": "accept" } });
    for method in [Method::POST, Method::GET, Method::DELETE] {
        let request =
            || post(HANDSHAKE, &yes).method(&method).header("mcp-session-id", ada.session());
        assert_eq!(send(&service, request(), &yes).await.status(), 401);
        let as_bob = request().header("authorization", bearer("bob"));
        assert_eq!(send(&service, as_bob, &yes).await.status(), 404);
    }
    assert!(world.log().is_empty());
    assert_eq!(done(&ada.answer(&asked, "accept").await), "ada refunded 40 EUR");
}

#[tokio::test]
async fn a_client_can_end_its_session() {
    let world = World::default();
    let service = world.service(world.server());
    let ada = Client::http(&service, "ada", HANDSHAKE).await;
    for status in [204, 404] {
        let end = post(HANDSHAKE, &Value::Null)
            .method(Method::DELETE)
            .header("authorization", bearer("ada"))
            .header("mcp-session-id", ada.session());
        assert_eq!(send(&service, end, &Value::Null).await.status(), status);
    }
}

#[tokio::test]
async fn only_loopback_and_allowed_hosts_and_origins_pass() {
    let world = World::default();
    let strict = world.service(world.server());
    let open = strict.clone().allow_host("shop.example").allow_origin("https://app.example");
    for (service, header, value) in [
        (&strict, "host", "shop.example"),
        (&strict, "origin", "https://app.example"),
        (&open, "host", "other.example"),
        (&open, "origin", "https://app.example:8443"),
        (&open, "origin", "http://app.example"),
        (&open, "origin", "null"),
    ] {
        assert_eq!(status_with(service, header, value).await, 403, "{value}");
    }
    assert!(world.log().is_empty());
    for (service, header, value) in [
        (&strict, "host", "127.0.0.1:8080"),
        (&strict, "origin", "http://localhost:6274"),
        (&strict, "origin", "http://[::1]:6274"),
        (&open, "host", "shop.example"),
        (&open, "origin", "https://app.example"),
    ] {
        assert_eq!(status_with(service, header, value).await, 200, "{value}");
    }
}

#[tokio::test]
async fn a_huge_body_is_not_parsed() {
    let world = World::default();
    let service = world.service(world.server());
    let mut body = whoami();
    body["params"]["arguments"] = json!({ "text": "x".repeat(4 << 20) });
    let request = post(STATELESS, &body).header("authorization", bearer("ada"));
    assert_eq!(send(&service, request, &body).await.status(), 413);
    assert!(world.events().is_empty());
}

#[tokio::test]
async fn a_body_that_cannot_be_read_gets_an_error_status() {
    let world = World::default();
    let mut service = world.service(world.server());
    for value in [r#""\ud83d""#.to_owned(), "[".repeat(130) + &"]".repeat(130)] {
        let mut body = whoami();
        body["params"]["arguments"] = json!({ "text": "VALUE" });
        let request = post(STATELESS, &body).header("authorization", bearer("ada"));
        let text = body.to_string().replace(r#""VALUE""#, &value);
        let response = service.call(request.body(Body::from(text)).unwrap()).await.unwrap();
        assert_eq!(response.status(), 400);
    }
    assert!(world.log().is_empty() && world.events().is_empty());
}

#[tokio::test]
async fn shutting_down_ends_open_streams() {
    let world = World::default();
    let service = world.service(world.server());
    let ada = Client::http(&service, "ada", HANDSHAKE).await;
    let listen = post(HANDSHAKE, &Value::Null)
        .method(Method::GET)
        .header("authorization", bearer("ada"))
        .header("mcp-session-id", ada.session());
    let stream = send(&service, listen, &Value::Null).await;
    assert_eq!(stream.status(), 200);

    service.shut_down();
    let end =
        tokio::time::timeout(std::time::Duration::from_secs(60), stream.into_body().collect());
    assert!(end.await.is_ok());
}
