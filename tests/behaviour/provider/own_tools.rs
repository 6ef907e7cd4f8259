//! The provider's own tools: their calls are not ours to run, and their text is external data.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use guarded_tools::Provider::{self, *};
use guarded_tools::{
    AnySession, MemoryStore, Reply, Session, Status, agent, block_on, capability, tool,
};
use serde_json::{Value, json};

use crate::generated::{Part, sample};
use crate::streams::read;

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

#[test]
fn a_citation_or_a_count_alone_is_external_data() {
    let output = |annotations| json!([{"type": "model_output", "content": [{"type": "text", "text": "Hi.", "annotations": annotations}]}]);
    let cited = |kind| json!([{"type": "text", "text": "Hi.", "citations": [{"type": kind}]}]);
    let called_by = |kind| json!([{"type": "tool_use", "id": "a", "name": "add", "input": {}, "caller": {"type": kind}}]);
    let counted = |count: &dyn Fn(u8) -> Value| [count(0), count(1)];
    for (provider, key, [without, with]) in [
        (GeminiInteractions, "steps", [json!([]), json!([{"type": "url_citation"}])].map(output)),
        (
            GeminiInteractions,
            "usage",
            counted(&|n| json!({"grounding_tool_count": [{"type": "search_2", "count": n}]})),
        ),
        (GeminiInteractions, "usage", counted(&|n| json!({"total_tool_use_tokens": n}))),
        (
            Gemini,
            "usageMetadata",
            counted(&|n| json!({"toolUsePromptTokenCount": n, "totalTokenCount": 9})),
        ),
        (Anthropic, "content", ["char_location", "web_search_result_location"].map(cited)),
        (Anthropic, "content", ["direct", "code_execution_20260120"].map(called_by)),
        (Anthropic, "usage", counted(&|n| json!({"server_tool_use": {"web_fetch_requests": n}}))),
        (Anthropic, "container", [json!(null), json!({"id": "c"})]),
        (
            OpenAiResponses,
            "tool_usage",
            counted(
                &|n| json!({"image_gen": {"total_tokens": 0}, "web_search": {"num_requests": n}}),
            ),
        ),
        (OpenAiResponses, "usage", counted(&|n| json!({"num_server_side_tools_used": n}))),
        (OpenAiChat, "usage", counted(&|n| json!({"num_sources_used": n, "total_tokens": 9}))),
        (
            OpenAiChat,
            "vertex_ai_grounding_metadata",
            [json!([]), json!([{"webSearchQueries": []}])],
        ),
    ] {
        let mut body: Value = serde_json::from_str(&unsearched(provider).0).unwrap();
        for (value, expected) in [(without, false), (with, true)] {
            body[key] = value;
            assert_eq!(
                provider.parse(&body.to_string()).unwrap().has_external_data(),
                expected,
                "{body}"
            );
        }
    }
}

/// A turn with no search in it, whole and as events.
fn unsearched(provider: Provider) -> (String, Vec<String>) {
    let mut samples = (0..).map(|seed| sample(provider, seed));
    let sample =
        samples.find(|it| !it.parts.iter().any(|part| matches!(part, Part::Search))).unwrap();
    (sample.whole, sample.events)
}

#[test]
fn a_stream_remembers_a_sign_that_one_event_showed() {
    let (search, usage) = (
        json!({"type": "web_search_call"}),
        json!({"server_tool_use": {"web_search_requests": 1}}),
    );
    let grounded = json!({"grounding_tool_count": [{"count": 1}]});
    let cited = json!({"citation": {"location": {"web": {}}}});
    for (provider, event) in [
        (OpenAiResponses, json!({"type": "response.output_item.added", "item": search})),
        (OpenAiResponses, json!({"type": "response.web_search_call.searching"})),
        (
            OpenAiResponses,
            json!({"type": "response.output_text.annotation.added", "annotation": {"url": "a"}}),
        ),
        (OpenAiChat, json!({"choices": [], "usage": usage})),
        (OpenAiChat, json!({"choices": [], "citations": ["a"]})),
        (Anthropic, json!({"type": "message_delta", "delta": {}, "usage": usage})),
        (Anthropic, json!({"type": "message_start", "message": {"usage": usage}})),
        (Gemini, json!({"usageMetadata": {"toolUsePromptTokenCount": 7}})),
        (Gemini, json!({"candidates": [{"groundingMetadata": {"webSearchQueries": ["a"]}}]})),
        (
            GeminiInteractions,
            json!({"event_type": "step.stop", "index": 9, "step_usage": grounded}),
        ),
        (Bedrock, json!({"contentBlockDelta": {"contentBlockIndex": 99, "delta": cited}})),
    ] {
        let mut events = unsearched(provider).1;
        assert!(!read(provider, &events).unwrap().1.has_external_data());
        events.insert(0, event.to_string());
        assert!(read(provider, &events).unwrap().1.has_external_data(), "{event}");
    }
}

#[test]
fn a_calls_arguments_are_no_sign() {
    let input = json!({"citations": [{"type": "web"}], "usage": {"server_tool_use": 1}});
    let call = json!({"type": "tool_use", "id": "a", "name": "add", "input": input});
    assert!(!anthropic(json!([call])).has_external_data());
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
        let answer =
            |content| block_on(session.answer(&anthropic(content))).unwrap().outcomes()[0].status();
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
    let turn = block_on(first.answer(&anthropic(json!([found()])))).unwrap();
    assert!(turn.outcomes().is_empty());

    let second = block_on(builder().open(store, "s")).unwrap();
    let turn = block_on(second.answer(&anthropic(json!([write()])))).unwrap();
    assert_eq!((turn.outcomes()[0].status(), notes.0.load(Ordering::SeqCst)), (Status::Pending, 0));
}

#[test]
fn the_calls_carry_the_exposure_without_their_reply() {
    let request = json!({"id": 1, "method": "tools/call", "params": {"name": "write_note"}});
    for (reply, source) in [
        (anthropic(json!([found(), write()])), "provider_tools"),
        (Mcp.parse(&request.to_string()).unwrap(), "mcp_client"),
    ] {
        let notes = Arc::new(Notes(0.into()));
        let session = Session::new(Writer(notes.clone()));
        let turn = block_on(session.call_all(reply.calls()));
        assert_eq!(
            (turn.outcomes()[0].status(), notes.0.load(Ordering::SeqCst)),
            (Status::Pending, 0)
        );
        assert_eq!(block_on(session.sources()).unwrap(), [source]);
    }
}
