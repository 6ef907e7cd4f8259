//! What goes back to the model.

use guarded_tools::Provider::*;
use guarded_tools::{Decision, Session, ToolCall, Turn, block_on};
use serde_json::{Value, json};

use crate::tools::{Wide, session};
use crate::{ALL, MODELS};

fn run(session: &Session<Wide>, calls: &[(&str, &str)]) -> Turn {
    let call = |(n, &(name, arguments))| ToolCall::new(format!("id_{n}"), name, arguments);
    block_on(session.call_all(calls.iter().enumerate().map(call)))
}

#[test]
fn each_call_gets_one_result_with_its_error_flag() {
    let turn = run(&session().0, &[("add", r#"{"a":2,"b":3}"#), ("fail", "")]);
    let error = turn.outcomes()[1].text();
    let expected = [
        json!([
            {"type": "function_call_output", "call_id": "id_0", "output": "5"},
            {"type": "function_call_output", "call_id": "id_1", "output": error},
        ]),
        json!([
            {"role": "tool", "tool_call_id": "id_0", "content": "5"},
            {"role": "tool", "tool_call_id": "id_1", "content": error},
        ]),
        json!([{"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "id_0", "content": "5", "is_error": false},
            {"type": "tool_result", "tool_use_id": "id_1", "content": error, "is_error": true},
        ]}]),
        json!([{"role": "user", "parts": [
            {"functionResponse": {"id": "id_0", "name": "add", "response": {"output": "5"}}},
            {"functionResponse": {"id": "id_1", "name": "fail", "response": {"error": error}}},
        ]}]),
        json!([{"role": "user", "content": [
            {"toolResult": {"toolUseId": "id_0", "content": [{"text": "5"}]}},
            {"toolResult": {"toolUseId": "id_1", "content": [{"text": error}], "status": "error"}},
        ]}]),
        json!([
            {"resultType": "complete", "content": [{"type": "text", "text": "5"}], "isError": false},
            {"resultType": "complete", "content": [{"type": "text", "text": error}], "isError": true},
        ]),
    ];
    for (provider, expected) in ALL.into_iter().zip(expected) {
        assert_eq!(Value::from(provider.results(&turn).unwrap()), expected);
    }
}

#[test]
fn there_are_no_results_until_the_turn_is_settled() {
    let (session, _) = session();
    let turn = run(&session, &[("no_arguments", ""), ("delete", ""), ("unknown", "")]);
    assert!(ALL.iter().all(|provider| provider.results(&turn).is_none()));

    let turn =
        block_on(session.resolve(turn.approval().unwrap().id(), Decision::decline())).unwrap();
    let results = Anthropic.results(&turn).unwrap();
    let blocks = results[0]["content"].as_array().unwrap();
    assert!(blocks.iter().map(|block| &block["is_error"]).eq(&[false, true, true]));
    for provider in MODELS {
        let text = Value::from(provider.results(&turn).unwrap()).to_string();
        assert_eq!(["id_0", "id_1", "id_2"].map(|id| text.matches(id).count()), [1; 3]);
    }
}

#[test]
fn a_turn_without_calls_adds_no_message() {
    let turn = run(&session().0, &[]);
    assert!(ALL.iter().all(|provider| provider.results(&turn) == Some(Vec::new())));
}

#[test]
fn a_blank_output_is_quoted_where_blank_text_is_refused() {
    for (text, quoted) in [("", r#""""#), (" \n", r#"" \n""#)] {
        let turn = run(&session().0, &[("repeat", &json!({"text": text}).to_string())]);
        assert_eq!(Anthropic.results(&turn).unwrap()[0]["content"][0]["content"], quoted);
        let bedrock = Bedrock.results(&turn).unwrap();
        assert_eq!(bedrock[0]["content"][0]["toolResult"]["content"], json!([{"text": quoted}]));
        assert_eq!(OpenAiChat.results(&turn).unwrap()[0]["content"], text);
    }
}

#[test]
fn an_output_stays_text_for_gemini() {
    let output = r##"{"$ref":"#/a"}"##;
    let turn = run(&session().0, &[("repeat", &json!({"text": output}).to_string())]);
    let results = Gemini.results(&turn).unwrap();
    assert_eq!(results[0]["parts"][0]["functionResponse"]["response"], json!({"output": output}));
}

#[test]
fn an_output_too_long_for_one_string_goes_to_openai_in_parts() {
    let session = Session::builder(Wide::default()).max_output_bytes(usize::MAX).build();
    let turn = run(&session, &[("repeat", r#"{"text": "aя", "times": 4000000}"#)]);
    let results = OpenAiResponses.results(&turn).unwrap();
    let parts = results[0]["output"].as_array().unwrap();
    let texts: Vec<_> = parts.iter().map(|part| part["text"].as_str().unwrap()).collect();
    assert!(parts.iter().all(|part| part["type"] == "input_text"));
    assert!(texts.iter().all(|text| text.len() <= 10_485_760));
    assert!(texts.concat() == turn.outcomes()[0].text());
}
