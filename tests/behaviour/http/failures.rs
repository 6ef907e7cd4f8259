//! Refusals, retries, silence and broken streams.

use std::time::Duration;

use guarded_tools::ErrorKind::*;
use guarded_tools::Provider::*;
use serde_json::json;

use crate::server::{Response, Server};
use crate::{KEY, events, hello, model, send};

const SOON: &str = "retry-after-ms: 1\r\n";

#[tokio::test]
async fn a_refusal_has_its_kind_and_is_retried_only_if_it_may_pass() {
    let says = |message: &str| json!({"error": {"message": message}}).to_string();
    for (status, body, kind, requests) in [
        (401, says("No."), InvalidKey, 1),
        (400, says("API key not valid."), InvalidKey, 1),
        (400, says("prompt is too long"), ContextOverflow, 1),
        (413, "<html>Too large</html>".to_owned(), ContextOverflow, 1),
        (404, "<html>\u{1b}Not here</html>".to_owned(), ProviderError, 1),
        (429, says("The prompt is too long for this minute."), RateLimited, 3),
        (529, String::new(), Overloaded, 3),
        (500, says("No."), ProviderError, 3),
        (502, "Bad gateway".to_owned(), ModelUnavailable, 3),
    ] {
        let server = Server::start((0..4).map(|_| Response::new(status, SOON, &body)));
        let error = send(&model(Anthropic, &server)).await.unwrap_err();
        assert_eq!((error.kind(), server.requests().len()), (kind, requests), "{error}");
        let text = error.to_string();
        assert!(text.contains(&format!("answered {status}")) && !text.contains('\u{1b}'), "{text}");
    }
}

#[tokio::test]
async fn a_retry_sends_the_same_request() {
    let server = Server::start([Response::none(), Response::new(429, SOON, ""), hello(Anthropic)]);
    assert_eq!(send(&model(Anthropic, &server)).await.unwrap().text(), "Hello.");
    let requests = server.requests();
    assert_eq!((&requests[0].head, &requests[0].body), (&requests[2].head, &requests[2].body));
}

#[tokio::test]
async fn a_long_wait_or_no_retries_end_it_at_once() {
    for (headers, retries) in [("retry-after: 3600\r\n", 2), (SOON, 0)] {
        let server = Server::start([Response::new(429, headers, ""), hello(Anthropic)]);
        let error = send(&model(Anthropic, &server).retries(retries)).await.unwrap_err();
        assert_eq!((error.kind(), server.requests().len()), (RateLimited, 1));
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let other = Server::start([hello(Gemini)]);
    let server = Server::start([Response::new(307, &format!("location: {}\r\n", other.url), "")]);
    let error = send(&model(Gemini, &server)).await.unwrap_err();
    assert!(error.kind() == InvalidModel && error.to_string().contains("redirect"), "{error}");
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn no_error_repeats_the_key() {
    let error = json!({"error": {"message": format!("Incorrect API key: {KEY}")}});
    for response in [
        Response::new(401, "", &error),
        Response::new(401, "", error.to_string().replace('/', "\\/")),
        Response::new(403, "", format!("{}{KEY}", " x".repeat(495))),
        Response::json(&error),
        Response::stream(events(json!([error]))),
        Response::stream(format!("data: {KEY}\n\n")),
        Response::none(),
    ] {
        let server = Server::start([response]);
        let model = model(OpenAiChat, &server).base_url(format!("{}?key={KEY}", server.url));
        let error = send(&model.retries(0)).await.unwrap_err();
        assert!(!format!("{error:?}").contains("s3cret"), "{error:?}");
    }
}

#[tokio::test]
async fn silence_times_out() {
    let begun = events(json!([{"choices": [{"delta": {"content": "Hel"}}]}]));
    for response in [Response::none(), Response::stream(begun), Response::json("{")] {
        let server = Server::start([response.then_silence()]);
        let model = model(OpenAiChat, &server).timeout(Duration::from_millis(200)).retries(0);
        assert_eq!(send(&model).await.unwrap_err().kind(), ModelUnavailable);
    }
    let server = Server::start([hello(OpenAiChat).then_silence()]);
    assert_eq!(send(&model(OpenAiChat, &server)).await.unwrap().text(), "Hello.");
}

#[tokio::test]
async fn a_stream_that_fails_is_not_sent_again() {
    let begun = events(json!([{"candidates": [{"content": {"parts": [{"text": "Hel"}]}}]}]));
    let busy = json!({"error": {"code": 503, "status": "UNAVAILABLE", "message": "No."}});
    for (rest, kind) in [
        (String::new(), ReplyCutOff),
        ("data: {\"candi".to_owned(), ReplyCutOff),
        (events(json!([busy])), Overloaded),
        (format!("{busy:#}\n"), Overloaded),
        (format!("{busy}"), Overloaded),
        ("<html>\n".to_owned(), MalformedReply),
        (format!("data: {}", "x".repeat(18 << 20)), ReplyTooLarge),
    ] {
        let server = Server::start([Response::stream(format!("{begun}{rest}")), hello(Gemini)]);
        let error = send(&model(Gemini, &server)).await.unwrap_err();
        assert_eq!((error.kind(), server.requests().len()), (kind, 1), "{error}");
    }
    let server = Server::start([Response::json(" ".repeat(18 << 20))]);
    assert_eq!(send(&model(Gemini, &server)).await.unwrap_err().kind(), ReplyTooLarge);
}
