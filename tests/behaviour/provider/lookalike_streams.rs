//! The streams of servers that copy OpenAI's APIs, each in its own way.

use guarded_tools::Provider::*;
use guarded_tools::{ErrorKind, Reply};
use serde_json::{Value, json};

use crate::streams::read;

fn chat(deltas: impl IntoIterator<Item = Value>) -> (String, Reply) {
    let chunks = deltas.into_iter().map(|delta| json!({"choices": [{"delta": delta}]}).to_string());
    read(OpenAiChat, chunks.chain(["[DONE]".to_owned()])).unwrap()
}

/// Each piece is an index, an id, a name and arguments. The calls are `name(arguments)`.
fn calls(pieces: Value) -> Vec<String> {
    let delta = |piece: &Value| {
        let function = json!({"name": piece[2], "arguments": piece[3]});
        json!({"tool_calls": [{"index": piece[0], "id": piece[1], "function": function}]})
    };
    let (_, reply) = chat(pieces.as_array().unwrap().iter().map(delta));
    let echoed = reply.messages()[0]["tool_calls"].as_array().unwrap();
    assert!(echoed.iter().map(|call| &call["id"]).eq(reply.calls().iter().map(|call| call.id())));
    reply.calls().iter().map(|call| format!("{}({})", call.name(), call.arguments())).collect()
}

#[test]
fn two_calls_at_one_index_stay_two() {
    let (one, two) = (r#"{"a":1}"#, r#"{"a":2}"#);
    for pieces in [
        json!([[0, "x", "f", one], [0, "y", "f", two]]),
        json!([[0, "x", "f", one], [0, "x", "f", two]]),
        json!([[0, null, "f", one], [0, null, "f", two]]),
        json!([[null, "", "f", one], [null, "", "f", two]]),
        json!([[0, "x", "f", {"a": 1}], [0, "y", "f", {"a": 2}]]),
        json!([[0, "x", "f", ""], [0, null, null, one], [0, "y", "f", ""], [0, null, null, two]]),
    ] {
        assert_eq!(calls(pieces), [format!("f({one})"), format!("f({two})")]);
    }
}

#[test]
fn one_call_stays_one_whatever_its_pieces_repeat() {
    let (head, tail) = (r#"{"a":"}"#, r#"{"}"#);
    for pieces in [
        json!([[0, "x", "f", head], [0, "x", "f", tail]]),
        json!([[0, "x", "f", head], [0, "", "", tail], [0, "x", "f", ""]]),
        json!([[0, "x", "f", head], [0, "y", null, tail]]),
        json!([[null, "x", "f", head], [null, null, null, tail]]),
        json!([[0, "x", "f", head], [0, null, null, tail], [0, "x", "f", format!("{head}{tail}")]]),
    ] {
        assert_eq!(calls(pieces), [format!("f({head}{tail})")]);
    }
    assert_eq!(calls(json!([[0, "x", "re", ""], [0, null, "ad", "{}"]])), ["read({})"]);
}

#[test]
fn reasoning_and_signatures_are_echoed_whole_and_not_shown() {
    let signed = json!({"google": {"thought_signature": "c2ln"}});
    let call = json!({"id": "x", "type": "function", "extra_content": signed,
                      "function": {"name": "f", "arguments": "{}"}});
    let detail = |key: &str, value| json!([{"type": "reasoning.text", "index": 0, key: value}]);
    let (shown, reply) = chat([
        json!({"role": "assistant", "reasoning": "Two ", "reasoning_details": detail("text", "Two ")}),
        json!({"role": "assistant", "reasoning": "sums", "reasoning_details": detail("text", "sums")}),
        json!({"role": "assistant", "reasoning_details": detail("signature", "c2ln")}),
        json!({"role": "assistant", "content": "Hi.", "tool_calls": [call]}),
    ]);
    let details =
        json!({"type": "reasoning.text", "index": 0, "text": "Two sums", "signature": "c2ln"});
    let expected = json!({"role": "assistant", "content": "Hi.", "reasoning": "Two sums",
                          "reasoning_details": [details], "tool_calls": [call]});
    assert_eq!((&*shown, reply.messages()), ("Hi.", &[expected][..]));
}

#[test]
fn content_may_be_parts_and_then_strings() {
    let text = |text| json!({"type": "text", "text": text});
    let thinking = |thought| json!({"type": "thinking", "thinking": [text(thought)]});
    let pieces = json!(["", [thinking("Two ")], [thinking("sums")], "H", "i."]);
    let (shown, reply) = chat(pieces.as_array().unwrap().iter().map(|it| json!({"content": it})));
    let expected = json!([thinking("Two sums"), text("Hi.")]);
    assert_eq!((&*shown, &reply.messages()[0]["content"]), ("Hi.", &expected));
}

#[test]
fn a_later_reason_does_not_mend_a_turn_and_another_choice_does_not_join_it() {
    let choice = |index, reason| json!({"choices": [{"index": index, "delta": {"content": "a"}, "finish_reason": reason}]});
    let error = read(OpenAiChat, [choice(0, "length"), choice(0, "stop")]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ReplyCutOff);
    assert_eq!(read(OpenAiChat, [choice(1, "length"), choice(0, "stop")]).unwrap().1.text(), "a");
    assert_eq!(read(OpenAiChat, ["[DONE]"]).unwrap_err().kind(), ErrorKind::ReplyCutOff);
}

#[test]
fn a_response_whose_last_event_has_no_output_is_made_of_its_items() {
    let item = json!({"type": "message", "content": [{"type": "output_text", "text": "Hi."}]});
    let [added, done] = ["added", "done"]
        .map(|stage| json!({"type": format!("response.output_item.{stage}"), "item": item}));
    let end = json!({"type": "response.completed", "response": {"output": []}});
    let (shown, reply) = read(OpenAiResponses, [&added, &done, &end]).unwrap();
    assert_eq!((&*shown, reply.text()), ("Hi.", "Hi."));
    assert_eq!(read(OpenAiResponses, [&added, &end]).unwrap_err().kind(), ErrorKind::ReplyCutOff);
}
