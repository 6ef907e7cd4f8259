//! `HttpModel` against servers on loopback.

mod failures;
mod requests;
mod server;

use guarded_tools::Provider::{self, *};
use guarded_tools::{Error, HttpModel, Model, Reply};
use serde_json::{Value, json};

use crate::server::{Response, Server};

const KEY: &str = "sk-s3cret/0123456789";

fn model(provider: Provider, server: &Server) -> HttpModel {
    HttpModel::new(provider, "m").base_url(&server.url).key(KEY)
}

async fn send(model: &HttpModel) -> Result<Reply, Error> {
    model.reply(r#"{"store":false,"tools":[1]}"#, &mut |_| {}).await
}

fn events(events: Value) -> String {
    events.as_array().unwrap().iter().map(|event| format!("data: {event}\r\n\r\n")).collect()
}

/// A response that says "Hello." in two pieces, or whole for Bedrock.
fn hello(provider: Provider) -> Response {
    let text = |text| json!({"type": "text", "text": text});
    let all = match provider {
        OpenAiResponses => json!([
            {"type": "response.output_text.delta", "delta": "Hel"},
            {"type": "response.output_text.delta", "delta": "lo."},
            {"type": "response.completed", "response": {"output": [
                {"type": "message", "content": [{"type": "output_text", "text": "Hello."}]}]}},
        ]),
        OpenAiChat => json!([
            {"choices": [{"delta": {"content": "Hel"}}]},
            {"choices": [{"delta": {"content": "lo."}, "finish_reason": "stop"}]},
        ]),
        Anthropic => json!([
            {"type": "content_block_start", "index": 0, "content_block": text("Hel")},
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "lo."}},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
            {"type": "message_stop"},
        ]),
        Gemini => json!([
            {"candidates": [{"content": {"parts": [{"text": "Hel"}]}}]},
            {"candidates": [{"content": {"parts": [{"text": "lo."}]}, "finishReason": "STOP"}]},
        ]),
        GeminiInteractions => json!([
            {"event_type": "step.start", "index": 0, "step": {"type": "model_output", "content": [text("Hel")]}},
            {"event_type": "step.delta", "index": 0, "delta": text("lo.")},
            {"event_type": "interaction.completed", "interaction": {"status": "completed"}},
        ]),
        _ => {
            let message = json!({"content": [{"text": "Hello."}]});
            return Response::json(
                json!({"stopReason": "end_turn", "output": {"message": message}}),
            );
        }
    };
    let done = if provider == OpenAiChat { "data: [DONE]\n\n" } else { "" };
    Response::stream(format!(": a comment\n\nevent: ping\ndata: ping\n\n{}{done}", events(all)))
}
