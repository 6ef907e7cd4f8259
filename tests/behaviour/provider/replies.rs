//! Responses that `parse` takes.

use guarded_tools::Provider::{self, *};
use guarded_tools::{Reason, Status, ToolCall, block_on};
use serde_json::{Value, json};

use crate::tools::session;
use crate::{ALL, MODELS, response};

/// Each has reasoning with a signature, text, a tool that is not ours, and two calls of `add`.
const FIXTURES: [(Provider, &str); 6] = [
    (OpenAiResponses, include_str!("fixtures/openai_responses.json")),
    (OpenAiChat, include_str!("fixtures/openai_chat.json")),
    (Anthropic, include_str!("fixtures/anthropic.json")),
    (Gemini, include_str!("fixtures/gemini.json")),
    (GeminiInteractions, include_str!("fixtures/gemini_interactions.json")),
    (Bedrock, include_str!("fixtures/bedrock.json")),
];

const ID: Option<&str> = Some(r#""id_1""#);

fn only_call(provider: Provider, response: &str) -> ToolCall {
    let reply = provider.parse(response).unwrap();
    assert_eq!(reply.calls().len(), 1);
    reply.calls()[0].clone()
}

#[test]
fn our_calls_are_found_with_their_arguments_as_written() {
    for (provider, fixture) in FIXTURES {
        let reply = provider.parse(fixture).unwrap();
        let expected = [
            ToolCall::new("call_1", "add", r#"{"a": 2, "b": 3}"#),
            ToolCall::new("call_2", "add", r#"{"a": 1, "a": 200, "b": 3}"#),
        ];
        assert_eq!(reply.calls(), expected, "{provider:?}");
        assert_eq!((reply.text(), reply.is_paused()), ("Adding them now. Минуту.", false));

        let (session, runs) = session();
        let turn = block_on(session.call_all(reply.calls()));
        let reasons: Vec<_> = turn.outcomes().iter().map(|outcome| outcome.reason()).collect();
        assert_eq!((reasons, runs.count()), (vec![None, Some(Reason::DuplicateField)], 1));
    }
}

#[test]
fn the_turn_is_kept_whole_with_fields_that_we_do_not_know() {
    for (provider, fixture) in FIXTURES {
        let fixture = fixture
            .replace(r#""name": "add""#, r#""name": "add", "new": {"x": [1.5, -2, true, null]}"#);
        let body: Value = serde_json::from_str(&fixture).unwrap();
        let expected = match provider {
            OpenAiResponses => body["output"].clone(),
            OpenAiChat => json!([body["choices"][0]["message"]]),
            Anthropic => json!([{"role": "assistant", "content": body["content"]}]),
            GeminiInteractions => body["steps"].clone(),
            Gemini => json!([body["candidates"][0]["content"]]),
            _ => json!([body["output"]["message"]]),
        };
        // As text, so that the order of keys counts too.
        let echo = Value::from(provider.parse(&fixture).unwrap().messages());
        assert_eq!(echo.to_string(), expected.to_string());
    }
}

#[test]
fn white_space_around_a_response_changes_nothing() {
    for (provider, fixture) in FIXTURES {
        let padded = format!("\n \r\n{}", fixture.replace('\n', "\r\n"));
        assert_eq!(provider.parse(&padded).unwrap(), provider.parse(fixture).unwrap());
    }
}

#[test]
fn arguments_may_be_an_object_everywhere() {
    for provider in ALL {
        let call = only_call(provider, &response(provider, ID, Some(r#"{"a":1, "a":2}"#)));
        assert_eq!(call, ToolCall::new("id_1", "add", r#"{"a":1, "a":2}"#));
    }
}

#[test]
fn json_in_a_string_is_unquoted_only_where_that_is_the_format() {
    for provider in ALL {
        let call = only_call(provider, &response(provider, ID, Some(r#""{\"a\":1,\"b\":2}""#)));
        let (session, runs) = session();
        let reason = block_on(session.call_all([call])).outcomes()[0].reason();
        let expected = match provider {
            OpenAiResponses | OpenAiChat => (None, 1),
            _ => (Some(Reason::WrongType), 0),
        };
        assert_eq!((reason, runs.count()), expected);
    }
}

#[test]
fn every_way_to_send_no_arguments_works() {
    for provider in ALL {
        for arguments in [None, Some("null"), Some(r#""""#), Some("{}")] {
            let response = response(provider, ID, arguments).replace("add", "no_arguments");
            let turn = block_on(session().0.call_all([only_call(provider, &response)]));
            assert_eq!(turn.outcomes()[0].text(), "ok", "{response}");
        }
    }
}

#[test]
fn a_call_without_an_id_gets_one_that_its_echo_and_its_result_share() {
    for provider in [OpenAiResponses, OpenAiChat, Anthropic, Bedrock] {
        let mut ids = Vec::new();
        for id in [None, Some("null"), Some(r#""""#)] {
            let response = response(provider, id, Some("{}"));
            let reply = provider.parse(&response).unwrap();
            assert_eq!(reply, provider.parse(&response).unwrap());
            let id = reply.calls()[0].id().to_owned();
            assert!(id.len() == 9 && id.chars().all(|c| c.is_ascii_alphanumeric()), "{id}");

            let with_id = crate::response(provider, Some(&format!("{id:?}")), Some("{}"));
            assert_eq!(reply, provider.parse(&with_id).unwrap());
            let results = provider.results(&block_on(session().0.call_all(reply.calls())));
            assert!(results.unwrap()[0].to_string().contains(&id));
            assert!(!ids.contains(&id), "another turn has the id {id}");
            ids.push(id);
        }
    }
}

#[test]
fn two_calls_without_ids_get_different_ones() {
    let call = json!({"function": {"name": "add", "arguments": {"a": 1}}});
    let body = json!({"choices": [{"message": {"content": "", "tool_calls": [call, call]}}]});
    let reply = OpenAiChat.parse(&body.to_string()).unwrap();
    let [first, second] = [0, 1].map(|n| reply.calls()[n].id());
    assert_ne!(first, second);
    assert_eq!(reply.messages()[0]["tool_calls"][1]["id"], second);
}

#[test]
fn a_call_with_an_earlier_calls_id_gets_its_own() {
    let call = json!({"id": "call_0", "function": {"name": "add", "arguments": "{}"}});
    let body = json!({"choices": [{"message": {"tool_calls": [call, call]}}]});
    let reply = OpenAiChat.parse(&body.to_string()).unwrap();
    let [first, second] = [0, 1].map(|n| reply.calls()[n].id());
    assert!(first == "call_0" && second != first);
    assert_eq!(reply.messages()[0]["tool_calls"][1]["id"], second);
}

#[test]
fn arguments_that_are_no_object_are_refused_and_echoed_as_an_empty_one() {
    for provider in MODELS {
        let is_quoted = matches!(provider, OpenAiResponses | OpenAiChat);
        let written = |json: &str| if is_quoted { json!(json).to_string() } else { json.into() };
        let parse = |json| provider.parse(&response(provider, ID, Some(&written(json)))).unwrap();
        for arguments in ["[1, 2]", "5"].into_iter().chain(is_quoted.then_some(r#"{"a": 1, "b"#)) {
            let reply = parse(arguments);
            assert_eq!(reply.messages(), parse("{}").messages());
            assert_eq!(reply.calls()[0].arguments(), arguments);
            let (session, runs) = session();
            let turn = block_on(session.call_all(reply.calls()));
            assert_eq!((turn.outcomes()[0].status(), runs.count()), (Status::Refused, 0));
        }
    }
}

#[test]
fn blank_text_is_not_echoed_unless_it_is_signed() {
    let call = json!({"toolUse": {"toolUseId": "1", "name": "add", "input": {}}});
    let message = json!({"role": "assistant", "content": [{"text": "\n\n"}, call]});
    let body = json!({"stopReason": "tool_use", "output": {"message": message}});
    assert_eq!(Bedrock.parse(&body.to_string()).unwrap().messages()[0]["content"], json!([call]));

    let content = json!({"role": "model", "parts": [{"text": "", "thoughtSignature": "c2ln"}]});
    let body = json!({"candidates": [{"finishReason": "STOP", "content": content}]});
    assert_eq!(Gemini.parse(&body.to_string()).unwrap().messages(), [content]);
}

#[test]
fn gemini_pairs_without_ids() {
    let reply = Gemini.parse(&response(Gemini, None, Some(r#"{"a":1,"b":2}"#))).unwrap();
    assert_eq!(reply.messages()[0]["parts"][0]["functionCall"].get("id"), None);
    let results = Gemini.results(&block_on(session().0.call_all(reply.calls()))).unwrap();
    let expected = json!([{"functionResponse": {"name": "add", "response": {"output": "3"}}}]);
    assert_eq!(results[0]["parts"], expected);
}

#[test]
fn arguments_that_no_value_can_hold_are_refused_by_the_session_and_not_by_parse() {
    let nested = |depth| format!(r#"{{"a":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
    let mut cases: Vec<_> = (118..130).map(|depth| (nested(depth), Reason::TooLarge)).collect();
    cases.push((nested(100_000), Reason::TooLarge));
    cases.push((r#"{"a":1e999,"b":1}"#.to_owned(), Reason::InvalidValue));
    cases.push((r#"{"a":"\ud800","b":1}"#.to_owned(), Reason::InvalidJson));
    for provider in MODELS {
        for (arguments, reason) in &cases {
            let reply = provider.parse(&response(provider, ID, Some(arguments))).unwrap();
            assert_eq!((reply.calls()[0].arguments(), reply.messages().len()), (&**arguments, 1));
            let (session, runs) = session();
            let turn = block_on(session.call_all(reply.calls()));
            assert_eq!((turn.outcomes()[0].reason(), runs.count()), (Some(*reason), 0));
        }
    }
}

#[test]
fn serde_jsons_private_keys_never_take_effect() {
    let arguments = |key| format!(r#"{{"$serde_json::private::{key}":"5"}}"#);
    for provider in MODELS {
        let echo = |arguments: &str| {
            let reply = provider.parse(&response(provider, ID, Some(arguments)));
            // OpenAI's formats echo arguments in a string.
            reply.map(|reply| reply.messages()[0].to_string().replace(r#"\""#, "\""))
        };
        assert!(echo(&arguments("Number")).unwrap().contains(&arguments("Number")));
        for spelling in ["RawValue", r"R\u0061wValue"] {
            match echo(&arguments(spelling)).map(|echo| echo.replace(r"\\u0061", "a")) {
                Ok(echo) => assert!(echo.contains(&arguments("RawValue")), "{echo}"),
                // Newer versions of serde_json refuse the key themselves.
                Err(error) => assert!(error.to_string().contains("nesting of RawValue"), "{error}"),
            }
        }
    }
}

#[test]
fn an_empty_turn_adds_nothing_to_the_history() {
    for (provider, body) in [
        (OpenAiResponses, json!({"status": "completed", "output": []})),
        (OpenAiChat, json!({"choices": [{"finish_reason": "stop", "message": {"content": null}}]})),
        (OpenAiChat, json!({"choices": [{"finish_reason": "stop", "message": {"content": ""}}]})),
        (Anthropic, json!({"stop_reason": "end_turn", "content": []})),
        (Anthropic, json!({"stop_reason": "end_turn", "content": [{"type": "text", "text": ""}]})),
        (Gemini, json!({"candidates": [{"finishReason": "STOP"}]})),
        (Gemini, json!({"candidates": [{"finishReason": "STOP", "content": {"role": "model"}}]})),
        (Bedrock, json!({"stopReason": "end_turn", "output": {"message": {"content": []}}})),
    ] {
        let reply = provider.parse(&body.to_string()).unwrap();
        assert_eq!((reply.messages(), reply.calls(), reply.text()), (&[][..], &[][..], ""));
    }
}

#[test]
fn only_the_first_candidate_counts() {
    let choice = |text| json!({"finish_reason": "stop", "message": {"content": text}});
    let body = json!({"choices": [choice("one"), choice("two")]});
    assert_eq!(OpenAiChat.parse(&body.to_string()).unwrap().text(), "one");
}

#[test]
fn a_lookalikes_content_may_be_a_list_of_parts() {
    let content = json!([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi."}]);
    let message = json!({"content": content, "tool_calls": null});
    let body = json!({"choices": [{"finish_reason": "eos", "message": message}]});
    assert_eq!(OpenAiChat.parse(&body.to_string()).unwrap().text(), "Hi.");
}

#[test]
fn a_paused_turn_says_so() {
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    let body = json!({"stop_reason": "pause_turn", "content": [search]});
    let reply = Anthropic.parse(&body.to_string()).unwrap();
    assert_eq!((reply.is_paused(), reply.calls().len(), reply.messages().len()), (true, 0, 1));
}

#[test]
fn an_mcp_request_is_one_call_with_no_echo() {
    let reply = Mcp.parse(&response(Mcp, Some("7"), None)).unwrap();
    assert_eq!(
        (reply.calls(), reply.messages().len()),
        (&[ToolCall::new("7", "add", "{}")][..], 0)
    );
}

#[test]
fn compaction_is_a_pause() {
    let summary = json!({"type": "compaction", "content": "So far: sums."});
    let body = json!({"stop_reason": "compaction", "content": [summary]});
    let reply = Anthropic.parse(&body.to_string()).unwrap();
    assert_eq!((reply.is_paused(), reply.has_external_data()), (true, false));
    assert_eq!(reply.messages()[0]["content"], json!([summary]));
}

#[test]
fn a_lookalikes_word_for_a_call_is_a_call() {
    for reason in ["tool_call", "tool_use", "function_call"] {
        let response = response(OpenAiChat, ID, None).replacen("tool_calls", reason, 1);
        assert_eq!(only_call(OpenAiChat, &response).name(), "add");
    }
}

#[test]
fn reasoning_at_the_start_of_the_text_is_echoed_and_not_shown() {
    for (content, shown) in [
        ("<think>A secret.</think>\n\nHello.", "Hello."),
        ("\n<thinking>A secret.</thinking> Hello.", "Hello."),
        ("<think>A secret, never closed.", ""),
        ("Write <think> and </think>.", "Write <think> and </think>."),
        (" <thin", " <thin"),
    ] {
        let body = json!({"choices": [{"message": {"role": "assistant", "content": content}}]});
        let reply = OpenAiChat.parse(&body.to_string()).unwrap();
        assert_eq!((reply.text(), &reply.messages()[0]["content"]), (shown, &json!(content)));
    }
}
