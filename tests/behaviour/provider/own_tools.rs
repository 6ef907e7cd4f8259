//! The provider's own tools: their calls are not ours to run, and their text is external data.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use guarded_tools::Provider::*;
use guarded_tools::{
    AnySession, MemoryStore, Reply, Session, Status, agent, block_on, capability, tool,
};
use serde_json::{Value, json};

fn anthropic(content: Value) -> Reply {
    Anthropic.parse(&json!({"stop_reason": "tool_use", "content": content}).to_string()).unwrap()
}

fn tool_use(id: &str) -> Value {
    json!({"type": "tool_use", "id": id, "name": "add", "input": {}})
}

#[test]
fn a_toolsets_call_is_echoed_and_not_ours() {
    let mut theirs = tool_use("theirs");
    theirs["toolset_name"] = "browser".into();
    let content = json!([theirs, tool_use("ours")]);
    let reply = anthropic(content.clone());
    assert!(reply.calls().iter().map(|call| call.id()).eq(["ours"]));
    assert_eq!((&reply.messages()[0]["content"], reply.has_external_data()), (&content, true));
}

#[test]
fn calls_and_thinking_before_the_last_fallback_are_withdrawn() {
    let fallback = json!({"type": "fallback", "from": {"model": "a"}, "to": {"model": "b"}});
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"});
    let text = json!({"type": "text", "text": "So. "});
    let search =
        |id| json!({"type": "server_tool_use", "id": id, "name": "web_search", "input": {}});
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "s_1", "content": []});
    let reply = anthropic(json!([
        thinking,
        text,
        tool_use("first"),
        search("s_1"),
        found,
        fallback,
        tool_use("second"),
        search("s_2"),
        fallback,
        thinking,
        tool_use("third"),
    ]));
    assert!(reply.calls().iter().map(|call| call.id()).eq(["third"]));
    let kept = json!([text, search("s_1"), found, fallback, fallback, thinking, tool_use("third")]);
    assert_eq!(reply.messages()[0]["content"], kept);
}

#[test]
fn every_sign_of_a_providers_tool_is_external_data() {
    let said = json!({"content": "Hi."});
    let chat = |key: &str| json!({"choices": [{"message": {"content": "Hi.", key: [{}]}}]});
    let gemini = |key: &str, value| json!({"candidates": [{"finishReason": "STOP", key: value}]});
    let bedrock =
        |block| json!({"stopReason": "end_turn", "output": {"message": {"content": [block]}}});
    let cited =
        json!({"type": "output_text", "text": "Hi.", "annotations": [{"type": "url_citation"}]});
    for (provider, body) in [
        (OpenAiResponses, json!({"output": [{"type": "mcp_call"}]})),
        (OpenAiResponses, json!({"output": [{"type": "brand_new_call"}]})),
        (OpenAiResponses, json!({"output": [{"type": "message", "content": [cited]}]})),
        (OpenAiChat, chat("annotations")),
        (OpenAiChat, chat("executed_tools")),
        (OpenAiChat, json!({"choices": [{"message": said}], "citations": ["https://a.example"]})),
        (OpenAiChat, json!({"choices": [{"message": said}], "search_results": [{}]})),
        (Anthropic, json!({"stop_reason": "end_turn", "content": [{"type": "mcp_tool_result"}]})),
        (Gemini, gemini("groundingMetadata", json!({"webSearchQueries": ["sums"]}))),
        (Gemini, gemini("urlContextMetadata", json!({"urlMetadata": [{}]}))),
        (Gemini, gemini("content", json!({"parts": [{"toolResponse": {}}]}))),
        (
            GeminiInteractions,
            json!({"status": "completed", "steps": [{"type": "url_context_result"}]}),
        ),
        (Bedrock, bedrock(json!({"searchResult": {}}))),
        (Bedrock, bedrock(json!({"citationsContent": {"citations": [{"location": {"web": {}}}]}}))),
    ] {
        assert!(provider.parse(&body.to_string()).unwrap().has_external_data(), "{body}");
    }
    for (provider, body) in [
        (OpenAiResponses, json!({"output": [{"type": "custom_tool_call"}]})),
        (OpenAiChat, json!({"choices": [{"message": said}], "citations": []})),
        (Gemini, gemini("groundingMetadata", json!({}))),
    ] {
        assert!(!provider.parse(&body.to_string()).unwrap().has_external_data(), "{body}");
    }
}

#[capability(permissions = "write", external_data = false)]
struct Notes(AtomicUsize);

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn write_note(#[context] notes: &Notes) {
    notes.0.fetch_add(1, Ordering::SeqCst);
}

/// Has no grant of external data.
#[agent(permissions = "write", tools(write_note))]
struct Writer(Arc<Notes>);

#[agent(permissions = "write", autonomous = true, tools(write_note))]
struct Unwatched(Arc<Notes>);

fn found() -> Value {
    json!({"type": "web_search_tool_result", "tool_use_id": "s_1", "content": []})
}

fn write() -> Value {
    json!({"type": "tool_use", "id": "id_1", "name": "write_note", "input": {}})
}

#[test]
fn a_write_after_a_web_search_needs_a_human() {
    let notes = Arc::new(Notes(0.into()));
    let sessions: [(AnySession, _); 2] = [
        (Session::new(Writer(notes.clone())).into(), Status::Pending),
        (Session::new(Unwatched(notes.clone())).into(), Status::Refused),
    ];
    for (session, after_a_search) in sessions {
        let answer = |content| block_on(session.answer(&anthropic(content))).outcomes()[0].status();
        assert_eq!(answer(json!([write()])), Status::Done);
        assert_eq!(answer(json!([found(), write()])), after_a_search);
        assert_eq!(notes.0.swap(0, Ordering::SeqCst), 1);
        assert_eq!(block_on(session.sources()).unwrap(), ["provider_tools"]);
    }
}

#[test]
fn a_search_in_a_reply_without_calls_is_remembered_in_the_store() {
    let (notes, store) = (Arc::new(Notes(0.into())), MemoryStore::new());
    let builder = || Session::builder(Writer(notes.clone()));
    let first = block_on(builder().create(store.clone(), "s")).unwrap();
    let turn = block_on(first.answer(&anthropic(json!([found()]))));
    assert!(turn.outcomes().is_empty() && !turn.is_unrecorded());

    let second = block_on(builder().open(store, "s")).unwrap();
    let turn = block_on(second.answer(&anthropic(json!([write()]))));
    assert_eq!((turn.outcomes()[0].status(), notes.0.load(Ordering::SeqCst)), (Status::Pending, 0));
}
