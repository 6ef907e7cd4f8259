//! A streamed call runs once, and only if the model finished it.

use guarded_tools::Provider::{self, *};
use guarded_tools::{Error, ErrorKind};
use serde_json::{Value, json};

use crate::generated::{APIS, Part, of_parts};
use crate::streams::read;

const FIVE: &str = r#"{"n":5}"#;
const SIX: &str = r#"{"n":6}"#;

/// The APIs whose streams have the only copy of a call's arguments, in pieces.
const PIECEWISE: [Provider; 4] = [OpenAiChat, Anthropic, GeminiInteractions, Bedrock];

/// The arguments of the reply's calls. The echo must have these calls and no others.
fn calls(provider: Provider, events: &[Value]) -> Result<Vec<String>, Error> {
    let text = |event: &Value| event.as_str().map_or_else(|| event.to_string(), str::to_owned);
    let (_, reply) = read(provider, events.iter().map(text))?;
    let echo = Value::from(reply.messages()).to_string();
    assert_eq!(echo.matches(r#""add""#).count(), reply.calls().len(), "{echo}");
    assert!(
        !echo.contains("null,{") && !echo.contains(",null") && !echo.contains("[null"),
        "{echo}"
    );
    Ok(reply.calls().iter().map(|call| call.arguments().to_owned()).collect())
}

fn chat(index: u64, id: Option<&str>, name: Option<&str>, arguments: &str) -> Value {
    let call =
        json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    json!({"choices": [{"delta": {"tool_calls": [call]}}]})
}

/// A call's start and pieces, without its own end.
fn open_call(provider: Provider, index: u64, id: &str, pieces: &[&str]) -> Vec<Value> {
    let start = match provider {
        OpenAiChat => chat(index, Some(id), Some("add"), ""),
        Anthropic => json!({"type": "content_block_start", "index": index,
            "content_block": {"type": "tool_use", "id": id, "name": "add", "input": {}}}),
        GeminiInteractions => json!({"event_type": "step.start", "index": index,
            "step": {"type": "function_call", "id": id, "name": "add", "arguments": {}}}),
        _ => {
            json!({"contentBlockIndex": index, "start": {"toolUse": {"toolUseId": id, "name": "add"}}})
        }
    };
    let piece = |piece: &&str| match provider {
        OpenAiChat => chat(index, None, None, piece),
        Anthropic => json!({"type": "content_block_delta", "index": index,
            "delta": {"type": "input_json_delta", "partial_json": piece}}),
        GeminiInteractions => json!({"event_type": "step.delta", "index": index,
            "delta": {"type": "arguments_delta", "arguments": piece}}),
        _ => json!({"contentBlockIndex": index, "delta": {"toolUse": {"input": piece}}}),
    };
    [start].into_iter().chain(pieces.iter().map(piece)).collect()
}

fn call(provider: Provider, index: u64, id: &str, pieces: &[&str]) -> Vec<Value> {
    let stop = match provider {
        OpenAiChat => json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}),
        Anthropic => json!({"type": "content_block_stop", "index": index}),
        GeminiInteractions => json!({"event_type": "step.stop", "index": index}),
        _ => json!({"contentBlockStop": {"contentBlockIndex": index}}),
    };
    [open_call(provider, index, id, pieces), vec![stop]].concat()
}

fn end(provider: Provider) -> Vec<Value> {
    match provider {
        OpenAiChat => vec![json!("[DONE]")],
        Anthropic => vec![
            json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
            json!({"type": "message_stop"}),
        ],
        GeminiInteractions => vec![
            json!({"event_type": "interaction.completed", "interaction": {"status": "requires_action"}}),
        ],
        _ => vec![json!({"stopReason": "tool_use"})],
    }
}

#[test]
fn a_call_that_a_stream_has_twice_is_one_call() {
    for provider in APIS {
        for (ids, arguments, expected) in [
            (["a", "a"], [FIVE, FIVE], &[FIVE][..]),
            (["a", "a"], [FIVE, r#"{ "n": 5 }"#], &[FIVE]),
            (["a", "a"], ["{}", FIVE], &[FIVE]),
            (["a", "a"], [FIVE, "{}"], &[FIVE]),
            (["a", "a"], ["{}", "{}"], &["{}"]),
            (["a", "a"], [FIVE, SIX], &[FIVE, SIX]),
            (["a", "b"], [FIVE, FIVE], &[FIVE, FIVE]),
            (["a", "b"], ["{}", FIVE], &["{}", FIVE]),
        ] {
            let parts = [0, 1].map(|n| Part::Call { id: ids[n].into(), arguments: arguments[n] });
            let sample = of_parts(provider, parts.into(), 1);
            let events: Vec<_> = sample.events.into_iter().map(Value::from).collect();
            assert_eq!(calls(provider, &events).unwrap(), expected, "{provider:?} {arguments:?}");
            // A whole reply has no transport that could have doubled a call.
            assert_eq!(provider.parse(&sample.whole).unwrap().calls().len(), 2);
        }
    }
}

#[test]
fn what_a_gateway_repeats_of_the_arguments_counts_once() {
    let long = format!(r#"{{"text":"{}"}}"#, "x".repeat(500));
    let growing: Vec<_> = (1..=long.len()).map(|end| &long[..end]).collect();
    for (pieces, expected) in [
        (&["{}", FIVE][..], FIVE),
        (&["{}", r#"{"n""#, ":5}"], FIVE),
        (&["{", "}", FIVE, "{}"], FIVE),
        (&[r#"{"n":"#, "5}", FIVE], FIVE),
        (&[FIVE, r#"{"n": "#, "5}"], FIVE),
        (&["{}", "{", r#"{"n":"#, FIVE, FIVE], FIVE),
        (&growing, &long),
        // These pieces only look repeated.
        (&[r#"{"n":"#, r#"{"n":"#, FIVE, "}}"], r#"{"n":{"n":{"n":5}}}"#),
        (&[r#"{""#, r#"{""#, ":5}"], r#"{"{":5}"#),
        // Neither is chosen, so the session refuses the text.
        (&[FIVE, SIX], r#"{"n":5}{"n":6}"#),
    ] {
        for provider in PIECEWISE {
            let events = [call(provider, 0, "a", pieces), end(provider)].concat();
            assert_eq!(calls(provider, &events).unwrap(), [expected], "{provider:?} {pieces:?}");
        }
    }
}

#[test]
fn chats_pieces_may_repeat_the_id_and_the_name_at_any_index() {
    for pieces in [["{}", FIVE], [r#"{"n":"#, FIVE], [r#"{"n":"#, "5}"], [FIVE, r#"{"n": 5}"#]] {
        for (index, id) in [(0, Some("a")), (0, None), (1, Some("a"))] {
            let events = [
                chat(0, Some("a"), Some("add"), pieces[0]),
                chat(index, id, Some("add"), pieces[1]),
                json!("[DONE]"),
            ];
            assert_eq!(calls(OpenAiChat, &events).unwrap(), [FIVE], "{events:?}");
        }
    }
}

#[test]
fn a_call_with_neither_an_end_nor_complete_arguments_cuts_the_turn_off() {
    for provider in PIECEWISE {
        let after = |second| [call(provider, 0, "a", &[FIVE]), second, end(provider)].concat();
        for pieces in [&[][..], &[""], &[r#"{"n":"#], &["{}", r#"{"n":"#]] {
            let error = calls(provider, &after(open_call(provider, 1, "b", pieces))).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::ReplyCutOff, "{provider:?}: {error}");
        }
        let complete = after(open_call(provider, 1, "b", &[SIX]));
        assert_eq!(calls(provider, &complete).unwrap(), [FIVE, SIX]);
        assert_eq!(calls(provider, &after(call(provider, 1, "b", &[]))).unwrap().len(), 2);
    }
    for pieces in [&[][..], &["{}"]] {
        let dropped = [call(OpenAiChat, 0, "a", &[FIVE]), open_call(OpenAiChat, 1, "b", pieces)];
        assert_eq!(
            calls(OpenAiChat, &dropped.concat()).unwrap_err().kind(),
            ErrorKind::ReplyCutOff
        );
    }
}

fn item(id: &str, arguments: &str) -> Value {
    json!({"type": "function_call", "call_id": id, "name": "add", "arguments": arguments})
}

fn event(kind: &str, index: usize, item: &Value) -> Value {
    json!({"type": format!("response.output_item.{kind}"), "output_index": index, "item": item})
}

fn completed(output: Value) -> Value {
    json!({"type": "response.completed", "response": {"status": "completed", "output": output}})
}

#[test]
fn a_streamed_call_that_the_last_event_omits_is_kept_once() {
    let text = json!({"type": "message", "content": [{"type": "output_text", "text": "Hi."}]});
    let thought = json!({"type": "reasoning", "id": "rs_1", "summary": []});
    let items = [thought, text.clone(), item("a", FIVE), item("b", SIX)];
    let done: Vec<_> = items.iter().enumerate().map(|(n, item)| event("done", n, item)).collect();
    for output in [
        json!([text]),
        json!([text, item("b", SIX)]),
        json!([text, item("new", FIVE)]),
        json!([text, item("new", FIVE), item("newer", SIX)]),
        json!([text, item("a", ""), item("b", "{}")]),
    ] {
        let events = [done.clone(), vec![completed(output.clone())]].concat();
        assert_eq!(calls(OpenAiResponses, &events).unwrap(), [FIVE, SIX], "{output}");
    }
    let (_, reply) =
        read(OpenAiResponses, [done, vec![completed(json!([text]))]].concat()).unwrap();
    assert!(reply.messages().iter().map(|it| &it["type"]).eq(items.iter().map(|it| &it["type"])));

    let begun = event("added", 1, &item("a", ""));
    let error = calls(OpenAiResponses, &[begun.clone(), completed(json!([text]))]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ReplyCutOff);
    let piece =
        json!({"type": "response.function_call_arguments.delta", "output_index": 1, "delta": FIVE});
    let events = [begun, piece, completed(json!([text, item("a", "")]))];
    assert_eq!(calls(OpenAiResponses, &events).unwrap(), [FIVE]);
}

#[test]
fn a_call_that_only_an_interactions_last_event_has_is_kept() {
    let step =
        |id, n| json!({"type": "function_call", "id": id, "name": "add", "arguments": {"n": n}});
    let mut end = end(GeminiInteractions);
    end[0]["interaction"]["steps"] = json!([step("a", 5), step("b", 6)]);
    let events = [call(GeminiInteractions, 0, "a", &[FIVE]), end].concat();
    assert_eq!(calls(GeminiInteractions, &events).unwrap(), [FIVE, SIX]);
}
