//! A turn as a whole response, with every field that the API's SDK requires.

use guarded_tools::Provider::{self, *};
use serde_json::{Value, json};

use super::{Part, raw};

const SIGNATURE: &str = "c2lnbmF0dXJlIQ==";
const URL: &str = "https://example.com/sums";

pub fn response(provider: Provider, parts: &[Part]) -> Value {
    let each = |blocks: fn(usize, &Part) -> Vec<Value>| -> Value {
        parts.iter().enumerate().flat_map(|(n, part)| blocks(n, part)).collect()
    };
    let calls = parts.iter().any(|part| matches!(part, Part::Call { .. }));
    let reason = |with_calls, without| if calls { with_calls } else { without };
    match provider {
        OpenAiResponses => json!({
            "id": "resp_1", "object": "response", "created_at": 1, "model": "m",
            "status": "completed", "output": each(responses),
            "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        }),
        OpenAiChat => json!({
            "id": "chat_1", "object": "chat.completion", "created": 1, "model": "m",
            "choices": [
                {"index": 0, "finish_reason": reason("tool_calls", "stop"), "message": chat(parts)},
            ],
        }),
        Anthropic => json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": "m",
            "content": each(anthropic), "stop_reason": reason("tool_use", "end_turn"),
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }),
        Gemini => json!({"candidates": [
            {"content": {"role": "model", "parts": each(gemini)}, "finishReason": "STOP"},
        ]}),
        GeminiInteractions => json!({
            "id": "int_1", "status": reason("requires_action", "completed"),
            "steps": each(interactions),
        }),
        _ => json!({
            "output": {"message": {"role": "assistant", "content": each(bedrock)}},
            "stopReason": reason("tool_use", "end_turn"),
            "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
            "metrics": {"latencyMs": 1},
        }),
    }
}

fn responses(n: usize, part: &Part) -> Vec<Value> {
    let id = format!("item_{n}");
    vec![match part {
        Part::Text(text) => json!({
            "type": "message", "id": id, "role": "assistant", "status": "completed",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }),
        Part::Thought(text) => json!({
            "type": "reasoning", "id": id, "encrypted_content": SIGNATURE,
            "summary": [{"type": "summary_text", "text": text}],
        }),
        Part::Redacted => {
            json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": SIGNATURE})
        }
        Part::Search => json!({
            "type": "web_search_call", "id": id, "status": "completed",
            "action": {"type": "search", "query": "sums"},
        }),
        Part::Call { id: call_id, arguments } if n % 2 == 1 => json!({
            "type": "function_call", "id": id, "call_id": call_id, "name": "add", "arguments": arguments,
            "caller": {"type": "program", "caller_id": "program_1"},
        }),
        Part::Call { id: call_id, arguments } => json!({
            "type": "function_call", "id": id, "call_id": call_id, "status": "completed",
            "name": "add", "arguments": arguments,
        }),
    }]
}

/// Only lookalikes have reasoning and signatures in this format, so the SDK would refuse them.
fn chat(parts: &[Part]) -> Value {
    let mut message = json!({"role": "assistant", "content": null, "refusal": null});
    let (mut content, mut calls) = (String::new(), Vec::new());
    for part in parts {
        match part {
            Part::Text(text) => content += text,
            Part::Search => {
                let source = json!({"url": URL, "title": "Sums", "start_index": 0, "end_index": 1});
                message["annotations"] = json!([{"type": "url_citation", "url_citation": source}]);
            }
            Part::Call { id, arguments } => calls.push(json!({
                "id": id, "type": "function", "function": {"name": "add", "arguments": arguments},
            })),
            Part::Thought(_) | Part::Redacted => {}
        }
    }
    if !content.is_empty() {
        message["content"] = content.into();
    }
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    message
}

fn anthropic(n: usize, part: &Part) -> Vec<Value> {
    vec![match part {
        Part::Text(text) if n % 2 == 1 => json!({"type": "text", "text": text, "citations": [{
            "type": "char_location", "cited_text": "Sums", "document_index": 0,
            "document_title": null, "start_char_index": 0, "end_char_index": 4,
        }]}),
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Thought(text) => {
            json!({"type": "thinking", "thinking": text, "signature": SIGNATURE})
        }
        Part::Redacted => json!({"type": "redacted_thinking", "data": SIGNATURE}),
        Part::Search => {
            let (id, input) = (format!("srvtoolu_{n}"), raw(r#"{"query": "sums"}"#));
            let found = json!({
                "type": "web_search_result", "url": URL, "title": "Sums",
                "encrypted_content": SIGNATURE,
            });
            return vec![
                json!({"type": "server_tool_use", "id": id, "name": "web_search", "input": input}),
                json!({"type": "web_search_tool_result", "tool_use_id": id, "content": [found]}),
            ];
        }
        Part::Call { id, arguments } => {
            json!({"type": "tool_use", "id": id, "name": "add", "input": raw(arguments)})
        }
    }]
}

fn gemini(_: usize, part: &Part) -> Vec<Value> {
    vec![match part {
        Part::Text(text) => json!({"text": text}),
        Part::Thought(text) => json!({"text": text, "thought": true}),
        Part::Redacted => json!({"text": "", "thoughtSignature": SIGNATURE}),
        Part::Search => json!({"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": "5"}}),
        Part::Call { id, arguments } => json!({
            "functionCall": {"id": id, "name": "add", "args": raw(arguments)},
            "thoughtSignature": SIGNATURE,
        }),
    }]
}

fn interactions(n: usize, part: &Part) -> Vec<Value> {
    vec![match part {
        Part::Text(text) => {
            json!({"type": "model_output", "content": [{"type": "text", "text": text}]})
        }
        Part::Thought(text) => json!({
            "type": "thought", "signature": SIGNATURE, "summary": [{"type": "text", "text": text}],
        }),
        Part::Redacted => json!({"type": "thought", "signature": SIGNATURE}),
        Part::Search => json!({
            "type": "google_search_result", "call_id": format!("search_{n}"),
            "result": [{"search_suggestions": "sums"}], "signature": SIGNATURE,
        }),
        Part::Call { id, arguments } => {
            json!({"type": "function_call", "id": id, "name": "add", "arguments": raw(arguments)})
        }
    }]
}

fn bedrock(n: usize, part: &Part) -> Vec<Value> {
    vec![match part {
        Part::Text(text) if n % 2 == 1 => json!({"citationsContent": {
            "content": [{"text": text}], "citations": [{"title": "Sums"}],
        }}),
        Part::Text(text) => json!({"text": text}),
        Part::Thought(text) => {
            json!({"reasoningContent": {"reasoningText": {"text": text, "signature": SIGNATURE}}})
        }
        Part::Redacted => json!({"reasoningContent": {"redactedContent": SIGNATURE}}),
        Part::Search => {
            let (id, input) = (format!("search_{n}"), raw(r#"{"query": "sums"}"#));
            let (name, found) = ("nova_grounding", json!([{"text": "One"}, {"text": "Two"}]));
            return vec![
                json!({"toolUse":
                    {"toolUseId": id, "name": name, "input": input, "type": "server_tool_use"}}),
                json!({"toolResult": {"toolUseId": id, "status": "success", "content": found}}),
            ];
        }
        Part::Call { id, arguments } => {
            json!({"toolUse": {"toolUseId": id, "name": "add", "input": raw(arguments)}})
        }
    }]
}
