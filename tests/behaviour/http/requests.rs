//! What is sent, and how a good response is read.

use std::process::Command;

use guarded_tools::Provider::*;
use guarded_tools::{ErrorKind, HttpModel, Model, block_on};
use serde_json::json;

use crate::server::{Response, Server};
use crate::{KEY, hello, model, send};

#[tokio::test]
async fn every_provider_gets_its_path_its_key_and_its_fields() {
    let (bearer, google) = ("authorization: Bearer", "x-goog-api-key:");
    let usage = json!({"include_usage": true});
    for (provider, path, key, fields) in [
        (OpenAiResponses, "responses", bearer, json!({"stream": true, "max_output_tokens": 9})),
        (
            OpenAiChat,
            "chat/completions",
            bearer,
            json!({"stream": true, "stream_options": usage, "max_completion_tokens": 9}),
        ),
        (Anthropic, "v1/messages", bearer, json!({"stream": true, "max_tokens": 9})),
        (
            Gemini,
            "v1beta/models/a%2Fb:1:streamGenerateContent?alt=sse",
            google,
            json!({"generationConfig": {"maxOutputTokens": 9}}),
        ),
        (
            GeminiInteractions,
            "v1beta/interactions",
            google,
            json!({"stream": true, "generation_config": {"max_output_tokens": 9}}),
        ),
        (Bedrock, "model/a%2Fb:1/converse", bearer, json!({"inferenceConfig": {"maxTokens": 9}})),
    ] {
        let server = Server::start([hello(provider)]);
        let model = HttpModel::new(provider, "a/b:1").base_url(format!("{}/base/", server.url));
        let model = model.key(KEY).header("X-Team", "north").max_tokens(9);
        let mut pieces = Vec::new();
        let reply = model.reply("{}", &mut |text| pieces.push(text.to_owned())).await.unwrap();
        pieces.retain(|piece| !piece.is_empty());
        assert_eq!(reply.text(), "Hello.");
        assert_eq!(pieces.join("|"), if provider == Bedrock { "Hello." } else { "Hel|lo." });

        let request = server.requests().remove(0);
        for line in [&format!("POST /base/{path} "), &format!("{key} {KEY}\r"), "x-team: north"] {
            assert!(request.head.contains(line), "{line} is not in {}", request.head);
        }
        assert_eq!(request.head.contains("anthropic-version: 2"), provider == Anthropic);
        assert_eq!(request.body, fields);
    }
}

#[tokio::test]
async fn extra_fields_merge_and_remove() {
    let server = Server::start([hello(Bedrock), hello(Bedrock)]);
    let model = model(Bedrock, &server).max_tokens(9).extra(json!({"store": null, "tools": [2]}));
    let choice = json!({"toolChoice": {"any": {}}});
    let model = model.extra(json!({"inferenceConfig": {"topP": 1}, "toolConfig": choice}));
    for body in [r#"{"store":false,"toolConfig":{"tools":[1]}}"#, "{}"] {
        model.reply(body, &mut |_| {}).await.unwrap();
    }
    let (requests, config) = (server.requests(), json!({"maxTokens": 9, "topP": 1}));
    let tools = json!({"tools": [1], "toolChoice": {"any": {}}});
    assert_eq!(requests[0].body, json!({"inferenceConfig": config, "toolConfig": tools}));
    assert_eq!(requests[1].body, json!({"inferenceConfig": config}));
    assert_eq!(model.definitions(&[]), json!([2]));
}

#[tokio::test]
async fn a_whole_response_is_read_whether_or_not_it_was_asked_for() {
    let whole = || Response::json(json!({"choices": [{"message": {"content": "Hello."}}]}));
    let server = Server::start([whole(), whole()]);
    for model in [model(OpenAiChat, &server), model(OpenAiChat, &server).unstreamed()] {
        assert_eq!(send(&model).await.unwrap().text(), "Hello.");
    }
    assert_eq!(server.requests()[1].body, json!({"store": false, "tools": [1]}));
}

#[tokio::test]
async fn a_setting_that_cannot_work_sends_nothing() {
    let server = Server::start([]);
    let good = || model(OpenAiChat, &server);
    for (model, cause) in [
        (good().base_url(format!("localhost/{KEY}")), "`base_url` is not a URL"),
        (good().header(KEY, "x"), "name is not valid"),
        (good().key(format!("{KEY}\nx")), "`authorization` is not valid"),
        (good().extra(json!([1])), "a JSON object"),
        (good().extra(json!({"messages": []})), "cannot set `messages`"),
        (good().extra(json!({"tools": 1})), "as a list"),
        (model(Mcp, &server), "MCP is not"),
    ] {
        for error in [model.check().unwrap_err(), send(&model).await.unwrap_err()] {
            assert!(
                error.kind() == ErrorKind::InvalidModel && error.to_string().contains(cause),
                "{error}"
            );
            assert!(!format!("{error:?} {model:?}").contains("s3cret"), "{error:?}");
        }
    }
    assert!(server.requests().is_empty());
}

#[test]
fn without_a_runtime_it_says_so() {
    let error = block_on(send(&model(OpenAiChat, &Server::start([])))).unwrap_err();
    assert!(error.to_string().contains("tokio::main"), "{error}");
}

/// The test runs itself again, since only a new process can safely be given variables.
#[tokio::test]
async fn the_environments_key_goes_only_to_the_environments_url() {
    if let Ok(other) = std::env::var("OTHER_TEST_SERVER") {
        let model = HttpModel::new(OpenAiChat, "m");
        send(&model).await.unwrap();
        let error = send(&model.base_url(other)).await.unwrap_err();
        return assert!(error.to_string().contains("no key was sent"), "{error}");
    }
    let (usual, other) =
        (Server::start([hello(OpenAiChat)]), Server::start([Response::new(401, "", "")]));
    let child = Command::new(std::env::current_exe().unwrap())
        .arg("the_environments_key_goes_only")
        .envs([
            ("OPENAI_API_KEY", KEY),
            ("OPENAI_BASE_URL", &usual.url),
            ("OTHER_TEST_SERVER", &other.url),
        ])
        .output()
        .unwrap();
    assert!(child.status.success(), "{}", String::from_utf8_lossy(&child.stdout));
    assert!(usual.requests()[0].head.contains(KEY));
    assert!(!other.requests()[0].head.contains("authorization"));
}
