//! Splits a whole response into the API's events, cutting its strings at random.

use fastrand::Rng;
use guarded_tools::Provider::{self, *};
use serde_json::{Value, json};

pub fn split(provider: Provider, whole: &Value, rng: &mut Rng) -> Vec<Value> {
    match provider {
        OpenAiResponses => responses(whole, rng),
        OpenAiChat => chat(whole, rng),
        Anthropic => anthropic(whole, rng),
        Gemini => gemini(whole, rng),
        GeminiInteractions => interactions(whole, rng),
        _ => bedrock(whole, rng),
    }
}

/// A string, or raw JSON, in pieces of which some are empty. None for another value.
fn pieces(value: &Value, rng: &mut Rng) -> Vec<String> {
    let mut rest = value.as_str().or(value["$raw"].as_str()).unwrap_or_default();
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(rng.usize(..12)));
        pieces.push(piece.to_owned());
        rest = after;
    }
    pieces
}

fn list(value: &Value) -> impl Iterator<Item = (usize, &Value)> {
    value.as_array().into_iter().flatten().enumerate()
}

/// `object` with these fields. A `null` takes a field away.
fn with(object: &Value, changes: Value) -> Value {
    let mut object = object.as_object().unwrap().clone();
    for (key, value) in changes.as_object().unwrap() {
        match value {
            Value::Null => object.remove(key),
            _ => object.insert(key.clone(), value.clone()),
        };
    }
    object.into()
}

fn responses(whole: &Value, rng: &mut Rng) -> Vec<Value> {
    let begun = with(whole, json!({"status": "in_progress", "output": []}));
    let mut events = vec![json!({"type": "response.created", "response": begun})];
    for (index, item) in list(&whole["output"]) {
        let mut add = |kind: &str, fields: Value| {
            let head = json!({"type": format!("response.{kind}"), "output_index": index});
            events.push(with(&fields, head));
        };
        let empty = match item["type"].as_str().unwrap() {
            "message" => json!({"content": [], "status": "in_progress"}),
            "function_call" => json!({"arguments": "", "status": "in_progress"}),
            "reasoning" => json!({"summary": [], "encrypted_content": "cGFydA=="}),
            _ => json!({"status": "in_progress"}),
        };
        add("output_item.added", json!({"item": with(item, empty)}));
        for (_, part) in list(&item["content"]) {
            let at = json!({"item_id": item["id"], "content_index": 0});
            add("content_part.added", with(&at, json!({"part": with(part, json!({"text": ""}))})));
            for delta in pieces(&part["text"], rng) {
                add("output_text.delta", with(&at, json!({"delta": delta, "logprobs": []})));
            }
        }
        for delta in pieces(&item["summary"][0]["text"], rng) {
            let fields = json!({"item_id": item["id"], "summary_index": 0, "delta": delta});
            add("reasoning_summary_text.delta", fields);
        }
        for delta in pieces(&item["arguments"], rng) {
            add("function_call_arguments.delta", json!({"item_id": item["id"], "delta": delta}));
        }
        add("output_item.done", json!({"item": item}));
    }
    events.push(json!({"type": "response.completed", "response": whole}));
    (0..).zip(events).map(|(n, event)| with(&event, json!({"sequence_number": n}))).collect()
}

fn chat(whole: &Value, rng: &mut Rng) -> Vec<Value> {
    let (choice, message) = (&whole["choices"][0], &whole["choices"][0]["message"]);
    let mut deltas = vec![json!({"role": "assistant", "content": null, "refusal": null})];
    deltas.extend(pieces(&message["content"], rng).iter().map(|text| json!({"content": text})));
    deltas.extend(message.get("annotations").map(|all| json!({"annotations": all})));
    let mut waiting = Vec::new();
    for (index, call) in list(&message["tool_calls"]) {
        let head = json!({"index": index, "function": {"name": "add", "arguments": ""}});
        deltas.push(json!({"tool_calls": [with(call, head)]}));
        waiting.push((index, pieces(&call["function"]["arguments"], rng).into_iter()));
    }
    // The calls' pieces take turns.
    while !waiting.is_empty() {
        let turn = rng.usize(..waiting.len());
        let (index, pieces) = &mut waiting[turn];
        match pieces.next() {
            Some(piece) => deltas
                .push(json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})),
            None => drop(waiting.remove(turn)),
        }
    }
    let mut choices: Vec<_> =
        deltas.iter().map(|delta| json!({"index": 0, "delta": delta})).collect();
    choices.push(json!({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}));
    let chunk =
        |choice| with(whole, json!({"object": "chat.completion.chunk", "choices": [choice]}));
    choices.into_iter().map(chunk).collect()
}

fn anthropic(whole: &Value, rng: &mut Rng) -> Vec<Value> {
    let begun = with(whole, json!({"content": [], "stop_reason": null}));
    let mut events = vec![json!({"type": "message_start", "message": begun})];
    for (index, block) in list(&whole["content"]) {
        let (mut empty, mut deltas) = (json!({"citations": null}), Vec::new());
        for (key, blank, kind, field) in [
            ("text", json!(""), "text_delta", "text"),
            ("thinking", json!(""), "thinking_delta", "thinking"),
            ("input", json!({}), "input_json_delta", "partial_json"),
        ] {
            if let Some(value) = block.get(key) {
                empty[key] = blank;
                let pieces = pieces(value, rng).into_iter();
                deltas.extend(pieces.map(|piece| json!({"type": kind, field: piece})));
            }
        }
        if let Some(signature) = block.get("signature") {
            empty["signature"] = "".into();
            deltas.push(json!({"type": "signature_delta", "signature": signature}));
        }
        let citations = list(&block["citations"]);
        deltas.extend(citations.map(|(_, it)| json!({"type": "citations_delta", "citation": it})));

        let at = |kind, fields| with(&fields, json!({"type": kind, "index": index}));
        events.push(at("content_block_start", json!({"content_block": with(block, empty)})));
        events
            .extend(deltas.iter().map(|delta| at("content_block_delta", json!({"delta": delta}))));
        events.push(at("content_block_stop", json!({})));
    }
    let (delta, usage) =
        (json!({"stop_reason": whole["stop_reason"]}), json!({"output_tokens": 1}));
    events.push(json!({"type": "message_delta", "delta": delta, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn gemini(whole: &Value, rng: &mut Rng) -> Vec<Value> {
    let mut chunks = vec![Vec::new()];
    for (_, part) in list(&whole["candidates"][0]["content"]["parts"]) {
        let pieces = pieces(&part["text"], rng);
        if pieces.is_empty() {
            chunks.last_mut().unwrap().push(part.clone());
        }
        for piece in pieces {
            chunks.last_mut().unwrap().push(with(part, json!({"text": piece})));
            chunks.push(Vec::new());
        }
        chunks.extend(rng.bool().then(Vec::new));
    }
    let chunk = |parts| json!({"candidates": [{"content": {"role": "model", "parts": parts}}]});
    let mut events: Vec<_> = chunks.into_iter().map(chunk).collect();
    events.last_mut().unwrap()["candidates"][0]["finishReason"] = "STOP".into();
    events
}

fn interactions(whole: &Value, rng: &mut Rng) -> Vec<Value> {
    let end = with(whole, json!({"steps": null}));
    let begun = with(&end, json!({"status": "in_progress"}));
    let mut events = vec![json!({"event_type": "interaction.created", "interaction": begun})];
    for (index, step) in list(&whole["steps"]) {
        let text = |piece: String| json!({"type": "text", "text": piece});
        let mut deltas: Vec<_> =
            pieces(&step["content"][0]["text"], rng).into_iter().map(text).collect();
        for piece in pieces(&step["summary"][0]["text"], rng) {
            deltas.push(json!({"type": "thought_summary", "content": text(piece)}));
        }
        for piece in pieces(&step["arguments"], rng) {
            deltas.push(json!({"type": "arguments_delta", "arguments": piece}));
        }
        let mut empty = with(step, json!({"content": null, "summary": null, "signature": null}));
        match step["type"].as_str().unwrap() {
            "function_call" => empty["arguments"] = json!({}),
            "thought" => {
                deltas.push(json!({"type": "thought_signature", "signature": step["signature"]}));
            }
            "google_search_result" => {
                empty["result"] = json!([]);
                deltas.push(with(step, json!({"call_id": null})));
            }
            _ => {}
        }
        let at = |kind, fields| with(&fields, json!({"event_type": kind, "index": index}));
        events.push(at("step.start", json!({"step": empty})));
        events.extend(deltas.iter().map(|delta| at("step.delta", json!({"delta": delta}))));
        events.push(at("step.stop", json!({})));
    }
    events.push(json!({"event_type": "interaction.completed", "interaction": end}));
    events
}

fn bedrock(whole: &Value, rng: &mut Rng) -> Vec<Value> {
    let mut events = vec![json!({"messageStart": {"role": "assistant"}})];
    for (index, block) in list(&whole["output"]["message"]["content"]) {
        let at =
            |kind: &str, fields| json!({kind: with(&fields, json!({"contentBlockIndex": index}))});
        for (kind, later) in [("toolUse", "input"), ("toolResult", "content")] {
            let start = block.get(kind).map(|head| json!({kind: with(head, json!({later: null}))}));
            events.extend(start.map(|start| at("contentBlockStart", json!({"start": start}))));
        }
        let (cited, reasoning) = (&block["citationsContent"], &block["reasoningContent"]);
        let mut deltas = Vec::new();
        for text in [&block["text"], &cited["content"][0]["text"]] {
            deltas.extend(pieces(text, rng).iter().map(|text| json!({"text": text})));
        }
        for (_, citation) in list(&cited["citations"]) {
            deltas.insert(rng.usize(..=deltas.len()), json!({"citation": citation}));
        }
        for key in ["text", "signature"] {
            let pieces = pieces(&reasoning["reasoningText"][key], rng);
            deltas.extend(pieces.iter().map(|piece| json!({"reasoningContent": {key: piece}})));
        }
        // The signature's bytes in three pieces, each encoded by itself.
        for piece in
            reasoning.get("redactedContent").map_or(&[][..], |_| &["c2lnbg==", "YXQ=", "dXJlIQ=="])
        {
            deltas.push(json!({"reasoningContent": {"redactedContent": piece}}));
        }
        let input = pieces(&block["toolUse"]["input"], rng);
        deltas.extend(input.iter().map(|piece| json!({"toolUse": {"input": piece}})));
        deltas.extend(
            list(&block["toolResult"]["content"]).map(|(_, it)| json!({"toolResult": [it]})),
        );
        events.extend(deltas.iter().map(|delta| at("contentBlockDelta", json!({"delta": delta}))));
        events.push(at("contentBlockStop", json!({})));
    }
    // AWS sends this last, but the tests take the last event for the one that ends the turn.
    events.push(json!({"metadata": {"usage": whole["usage"], "metrics": {"latencyMs": 1}}}));
    events.push(json!({"messageStop": {"stopReason": whole["stopReason"]}}));
    events
}
