//! Streamed responses, in each API's framing.

use serde_json::{Value, json};

use super::{PROVIDERS, Run, chat_with, serve};

/// A turn that says `Hel`, then `lo.`, and ends.
fn events(provider: &str) -> Vec<Value> {
    let each = |event: fn(&str) -> Value| ["Hel", "lo."].map(event).to_vec();
    match provider {
        "openai-responses" => {
            let item =
                json!({"type": "message", "content": [{"type": "output_text", "text": "Hello."}]});
            let end = json!({"type": "response.completed", "response": {"output": [item]}});
            [each(|text| json!({"type": "response.output_text.delta", "delta": text})), vec![end]]
                .concat()
        }
        "openai-chat" => {
            let end = json!({"choices": [{"finish_reason": "stop"}]});
            [each(|text| json!({"choices": [{"delta": {"content": text}}]})), vec![end]].concat()
        }
        "anthropic" => vec![
            json!({"type": "content_block_start", "index": 0,
                   "content_block": {"type": "text", "text": "Hel"}}),
            json!({"type": "content_block_delta", "index": 0,
                   "delta": {"type": "text_delta", "text": "lo."}}),
            json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}),
            json!({"type": "message_stop"}),
        ],
        "gemini" => {
            let texts =
                each(|text| json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}));
            [texts, vec![json!({"candidates": [{"finishReason": "STOP"}]})]].concat()
        }
        "gemini-interactions" => vec![
            json!({"event_type": "step.start", "index": 0,
                   "step": {"type": "model_output", "content": [{"type": "text", "text": "Hel"}]}}),
            json!({"event_type": "step.delta", "index": 0, "delta": {"type": "text", "text": "lo."}}),
            json!({"event_type": "interaction.completed", "interaction": {"status": "completed"}}),
        ],
        _ => {
            let texts = each(|text| json!({"contentBlockIndex": 0, "delta": {"text": text}}));
            [texts, vec![json!({"stopReason": "end_turn"})]].concat()
        }
    }
}

fn aws_frame(event: &Value) -> Vec<u8> {
    let (headers, json) = (b"\x0d:message-type\x07\x00\x05event", event.to_string());
    let lengths = [16 + headers.len() + json.len(), headers.len(), 0];
    let prelude = lengths.map(|length| (length as u32).to_be_bytes());
    [prelude.as_flattened(), headers, json.as_bytes(), &[0; 4]].concat()
}

/// The server gives `events` in answer to each of two messages.
fn chat(provider: &str, events: &[Value]) -> Run {
    let (mime_type, frame): (_, fn(&Value) -> Vec<u8>) = match provider {
        "bedrock" => ("application/vnd.amazon.eventstream", aws_frame),
        _ => ("text/event-stream; charset=utf-8", |event| {
            format!(": alive\n\nevent: x\r\ndata: {event}\r\n\r\n").into_bytes()
        }),
    };
    let response = (200, events.iter().flat_map(frame).collect());
    chat_with(serve(mime_type, vec![response; 2]), provider, "", "Hi.\nAgain.\n")
}

#[test]
fn every_format_streams_by_default() {
    for provider in PROVIDERS {
        let run = chat(provider, &events(provider));
        assert_eq!((run.error, run.screen.matches("model> Hello.\n").count()), (None, 2));
        let (head, body) = (&run.requests[1].head, &run.requests[1].body);
        let paths = [":streamGenerateContent?alt=sse ", "/converse-stream "];
        assert!(body["stream"] == true || paths.iter().any(|path| head.contains(path)), "{head}");
        assert!(body.to_string().contains(r#""Hello.""#), "{body}");
    }
}

#[test]
fn a_stream_that_breaks_off_is_shown_and_then_an_error() {
    for provider in PROVIDERS {
        let run = chat(provider, &events(provider)[..1]);
        assert!(run.screen.ends_with("model> Hel\n"), "{}", run.screen);
        assert_eq!(run.error.unwrap(), "the model's turn was cut off: the stream ended early");
    }
}
