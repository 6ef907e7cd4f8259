//! Tokens, the kinds of errors, and Gemini's continuation, whole and streamed.

use guarded_tools::ErrorKind::*;
use guarded_tools::Provider::{self, *};
use guarded_tools::{Error, Reply};
use serde_json::{Value, json};

fn streamed(provider: Provider, events: &Value) -> Result<Reply, Error> {
    let mut stream = provider.stream();
    for event in events.as_array().unwrap() {
        stream.push(&event.to_string())?;
    }
    stream.finish()
}

#[test]
fn every_provider_counts_alike() {
    let chat = json!({"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}});
    let responses = json!({"output": [], "usage":
        {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 60}}});
    let claude = |output| json!({"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "output_tokens": output});
    let gemini = json!({"candidates": [{"finishReason": "STOP"}], "usageMetadata": {
        "promptTokenCount": 90, "toolUsePromptTokenCount": 10, "cachedContentTokenCount": 60,
        "candidatesTokenCount": 5, "thoughtsTokenCount": 15}});
    let interaction = json!({"status": "completed", "usage": {
        "total_input_tokens": 90, "total_tool_use_tokens": 10, "total_cached_tokens": 60,
        "total_output_tokens": 5, "total_thought_tokens": 15}});
    let bedrock = json!({"inputTokens": 10, "cacheReadInputTokens": 60, "cacheWriteInputTokens": 30, "outputTokens": 20});
    for (provider, whole, events) in [
        (
            OpenAiChat,
            json!({"choices": [{"message": {"content": "Hi."}}], "usage": chat}),
            json!([{"choices": [{"finish_reason": "stop"}], "usage": null}, {"choices": [], "usage": chat}]),
        ),
        (
            OpenAiResponses,
            responses.clone(),
            json!([{"type": "response.completed", "response": responses}]),
        ),
        (
            Anthropic,
            json!({"stop_reason": "end_turn", "content": [], "usage": claude(20)}),
            json!([
                {"type": "message_start", "message": {"usage": claude(1)}},
                {"type": "message_delta", "delta": {"stop_reason": "end_turn"},
                    "usage": {"input_tokens": null, "output_tokens": 20}},
                {"type": "message_stop"},
            ]),
        ),
        (Gemini, gemini.clone(), json!([{"usageMetadata": {"promptTokenCount": 90}}, gemini])),
        (
            GeminiInteractions,
            interaction.clone(),
            json!([{"event_type": "interaction.completed", "interaction": interaction}]),
        ),
        (
            Bedrock,
            json!({"stopReason": "end_turn", "output": {"message": {"content": []}}, "usage": bedrock}),
            json!([{"messageStop": {"stopReason": "end_turn"}}, {"metadata": {"usage": bedrock}}]),
        ),
    ] {
        for reply in [provider.parse(&whole.to_string()), streamed(provider, &events)] {
            let usage = reply.unwrap().usage();
            assert_eq!((usage.input, usage.output, usage.cached), (100, 20, 60), "{provider:?}");
        }
    }
}

#[test]
fn a_malformed_count_fails_no_turn() {
    let body = r#"{"output": [], "usage": {"input_tokens": -1, "output_tokens": 2, "input_tokens_details": []}}"#;
    let usage = OpenAiResponses.parse(body).unwrap().usage();
    assert_eq!((usage.input, usage.output, usage.cached), (0, 2, 0));
}

#[test]
fn errors_are_told_apart() {
    let openai = |code, message| json!({"error": {"type": "invalid_request_error", "code": code, "message": message}});
    let claude =
        |kind, message| json!({"type": "error", "error": {"type": kind, "message": message}});
    let google = |code, status, message| json!({"error": {"code": code, "status": status, "message": message}});
    let too_long = "The input token count (9) exceeds the maximum number of tokens allowed (8).";
    for (provider, body, kind) in [
        (OpenAiChat, openai("invalid_api_key", "No."), InvalidKey),
        (OpenAiChat, openai("rate_limit_exceeded", "Request too large."), RateLimited),
        (OpenAiResponses, openai("context_length_exceeded", "No."), ContextOverflow),
        (OpenAiResponses, openai("server_is_overloaded", "No."), Overloaded),
        (OpenAiResponses, openai("model_not_found", "No."), ProviderError),
        (
            OpenAiChat,
            json!({"error": {"code": 400, "type": "exceed_context_size_error", "message": "No."}}),
            ContextOverflow,
        ),
        (Anthropic, claude("authentication_error", "No."), InvalidKey),
        (Anthropic, claude("rate_limit_error", "No."), RateLimited),
        (Anthropic, claude("overloaded_error", "No."), Overloaded),
        (
            Anthropic,
            claude("invalid_request_error", "prompt is too long: 9 tokens > 8"),
            ContextOverflow,
        ),
        (Anthropic, claude("invalid_request_error", "messages: Field required"), ProviderError),
        (Gemini, google(400, "INVALID_ARGUMENT", "API key not valid."), InvalidKey),
        (Gemini, google(429, "RESOURCE_EXHAUSTED", "No."), RateLimited),
        (Gemini, google(503, "UNAVAILABLE", "No."), Overloaded),
        (GeminiInteractions, google(400, "INVALID_ARGUMENT", too_long), ContextOverflow),
        (
            Bedrock,
            json!({"message": "Too many tokens, please wait before trying again."}),
            RateLimited,
        ),
        (Bedrock, json!({"message": "Input is too long for requested model."}), ContextOverflow),
    ] {
        assert_eq!(provider.parse(&body.to_string()).unwrap_err().kind(), kind, "{body}");
        assert_eq!(streamed(provider, &json!([body])).unwrap_err().kind(), kind, "{body}");
    }
    let failed =
        json!([{"type": "response.failed", "response": openai("context_length_exceeded", "No.")}]);
    assert_eq!(streamed(OpenAiResponses, &failed).unwrap_err().kind(), ContextOverflow);
    let throttled = json!([{"throttlingException": {"message": "No."}}]);
    assert_eq!(streamed(Bedrock, &throttled).unwrap_err().kind(), RateLimited);
}

#[test]
fn a_continuation_is_a_pause() {
    let gemini = json!({"candidates": [{
        "finishReason": "CONTINUATION", "continuationToken": "dG9r", "content": {"parts": [{"text": "So"}]}}]});
    let mut interaction = json!({"status": "requires_continuation", "steps": [
        {"type": "model_output", "content": [{"type": "text", "text": "So"}]}]});
    let events = json!([
        {"event_type": "interaction.status_update", "continuation_token": "dG9r"},
        {"event_type": "interaction.completed", "interaction": interaction},
    ]);
    interaction["continuation_token"] = "dG9r".into();
    for reply in [
        Gemini.parse(&gemini.to_string()),
        streamed(Gemini, &json!([gemini])),
        GeminiInteractions.parse(&interaction.to_string()),
        streamed(GeminiInteractions, &events),
    ] {
        let reply = reply.unwrap();
        assert_eq!(
            (reply.is_paused(), reply.continuation_token(), reply.text()),
            (true, Some("dG9r"), "So")
        );
    }
}
