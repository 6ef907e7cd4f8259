//! What `parse` accepts comes back in a form that the next request survives. In `tests/oracles` the
//! SDKs judge the same for generated responses.

use guarded_tools::Provider::*;
use guarded_tools::{Decision, MemoryStore, Reason, Session, Turn, block_on};
use serde_json::{Value, json};

use crate::generated::{APIS, sloppy};
use crate::tools::{Wide, session};
use crate::{MODELS, response};

const ID: Option<&str> = Some(r#""id_1""#);

#[test]
fn a_made_up_name_is_refused_as_written_and_echoed_as_the_api_takes_it() {
    let long = "n".repeat(65);
    for provider in MODELS {
        let dotted = if provider == Gemini { "shop.count" } else { "shop_count" };
        for (name, echoed) in
            [("shop.count", dotted), ("", "_"), ("add ", "add_"), (&long, &long[1..])]
        {
            let named =
                |name| provider.parse(&response(provider, ID, Some("{}")).replace("add", name));
            let reply = named(name).unwrap();
            assert_eq!(reply.calls()[0].name(), name);
            assert_eq!(reply.messages(), named(echoed).unwrap().messages());

            let (session, runs) = session();
            let turn = block_on(session.call_all(reply.calls()));
            assert_eq!((turn.outcomes()[0].reason(), runs.count()), (Some(Reason::UnknownTool), 0));
            let results = Gemini.results(&turn).unwrap();
            assert!(
                provider != Gemini || results[0]["parts"][0]["functionResponse"]["name"] == echoed
            );
        }
    }
}

#[test]
fn a_chat_call_is_echoed_with_its_type_and_its_arguments_in_a_string() {
    for (arguments, echoed) in
        [(None, "{}"), (Some("null"), "{}"), (Some(r#"{"a": 1}"#), r#"{"a": 1}"#)]
    {
        let reply = OpenAiChat.parse(&response(OpenAiChat, ID, arguments)).unwrap();
        let function = json!({"name": "add", "arguments": echoed});
        let expected = json!([{"id": "id_1", "type": "function", "function": function}]);
        assert_eq!(reply.messages()[0]["tool_calls"], expected);
    }
}

#[test]
fn a_chat_message_loses_what_only_a_response_may_have() {
    let audio = json!({"id": "a_1", "data": "AA==", "expires_at": 1, "transcript": "Hi."});
    for calls in [json!([]), json!(null)] {
        let message =
            json!({"content": "Hi.", "tool_calls": calls, "annotations": [], "audio": audio});
        let reply = OpenAiChat.parse(&json!({"choices": [{"message": message}]}).to_string());
        let expected = json!({"role": "assistant", "content": "Hi.", "audio": {"id": "a_1"}});
        assert_eq!(reply.unwrap().messages(), [expected]);
    }
}

#[test]
fn reasoning_that_led_to_nothing_is_not_echoed() {
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"});
    let blank = json!({"type": "text", "text": ""});
    let message = json!({"content": [{"reasoningContent": {"redactedContent": "c2ln"}}]});
    for (provider, body) in [
        (OpenAiResponses, json!({"output": [{"type": "reasoning", "id": "rs_1", "summary": []}]})),
        (Anthropic, json!({"stop_reason": "end_turn", "content": [thinking, blank]})),
        (Bedrock, json!({"stopReason": "end_turn", "output": {"message": message}})),
    ] {
        assert_eq!(provider.parse(&body.to_string()).unwrap().messages(), [] as [Value; 0]);
    }
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn an_echo_needs_no_more_mending_and_has_the_same_calls() {
    for provider in APIS {
        let replies = (0..400).filter_map(|seed| provider.parse(&sloppy(provider, seed)).ok());
        let mut checked = 0;
        for reply in replies.filter(|reply| !reply.messages().is_empty()) {
            let (all, first) = (reply.messages(), &reply.messages()[0]);
            let body = match provider {
                OpenAiResponses => json!({"output": all}),
                OpenAiChat => json!({"choices": [{"message": first}]}),
                Anthropic => json!({"stop_reason": "end_turn", "content": first["content"]}),
                Gemini => json!({"candidates": [{"finishReason": "STOP", "content": first}]}),
                GeminiInteractions => json!({"status": "completed", "steps": all}),
                _ => json!({"stopReason": "end_turn", "output": {"message": first}}),
            };
            let again = provider.parse(&body.to_string()).unwrap();
            assert_eq!(again.messages(), all);
            let ids = [&again, &reply].map(|it| it.calls().iter().map(|call| call.id()));
            assert!(ids[0].clone().eq(ids[1].clone()), "{reply:?}");
            checked += 1;
        }
        assert!(checked > 150, "{provider:?}: {checked}");
    }
}

#[test]
fn a_calls_caller_is_on_its_output_also_after_a_wait_in_a_store() {
    let caller = json!({"type": "program", "caller_id": "program_1"});
    let call = |id, caller: &Value| {
        json!({"type": "function_call", "call_id": id, "name": "delete", "arguments": "{}",
               "caller": caller})
    };
    let body = json!({"output": [call("id_1", &caller), call("id_2", &json!({"type": "direct"}))]});
    let reply = OpenAiResponses.parse(&body.to_string()).unwrap();

    let (store, builder) = (MemoryStore::new(), || Session::builder(Wide::default()));
    let first = block_on(builder().create(store.clone(), "s")).unwrap();
    let waiting = block_on(first.answer(&reply)).unwrap();
    let second = block_on(builder().open(store, "s")).unwrap();
    let stop = Decision::decline().stop();
    let settled = block_on(second.resolve(waiting.approval().unwrap().id(), stop)).unwrap();
    for turn in [settled, Turn::interrupted(reply.calls())] {
        let results = OpenAiResponses.results(&turn).unwrap();
        assert_eq!([&results[0]["call_id"], &results[0]["caller"]], [&json!("id_1"), &caller]);
        assert_eq!(results[1].get("caller"), None);
    }
}
