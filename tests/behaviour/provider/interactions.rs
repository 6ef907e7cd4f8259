//! Gemini's Interactions API.

use guarded_tools::ErrorKind::*;
use guarded_tools::Provider::*;
use guarded_tools::{Agent, block_on};
use serde_json::{Value, json};

use crate::generated::{APIS, sample};
use crate::tools::{Wide, session};

fn call(id: &str) -> Value {
    json!({"type": "function_call", "id": id, "name": "add", "arguments": {"a": 2, "b": 3}})
}

fn body(status: &str, steps: Value) -> String {
    json!({"id": "int_1", "status": status, "steps": steps}).to_string()
}

#[test]
fn definitions_are_flat_and_have_geminis_schemas() {
    let nested = Gemini.definitions(Wide::tools());
    let flat = nested[0]["functionDeclarations"].as_array().unwrap().iter().map(|tool| {
        json!({"type": "function", "name": tool["name"], "description": tool["description"],
               "parameters": tool["parametersJsonSchema"]})
    });
    assert_eq!(GeminiInteractions.definitions(Wide::tools()), flat.collect::<Value>());
}

#[test]
fn steps_are_echoed_and_each_call_gets_a_result() {
    let mut unknown = call("id_2");
    unknown["name"] = "subtract".into();
    let steps = json!([{"type": "thought", "signature": "c2ln"}, call("id_1"), unknown]);
    let reply = GeminiInteractions.parse(&body("requires_action", steps.clone())).unwrap();
    assert_eq!(Value::from(reply.messages()), steps);

    let turn = block_on(session().0.call_all(reply.calls()));
    let expected = json!([
        {"type": "function_result", "call_id": "id_1", "name": "add", "result": "5",
         "is_error": false},
        {"type": "function_result", "call_id": "id_2", "name": "subtract",
         "result": turn.outcomes()[1].text(), "is_error": true},
    ]);
    assert_eq!(Value::from(GeminiInteractions.results(&turn).unwrap()), expected);
}

#[test]
fn a_call_that_is_input_or_has_its_result_does_not_run_again() {
    let result = json!({"type": "function_result", "call_id": "theirs", "result": "5"});
    let turn = [call("theirs"), result, call("ours")];
    let steps = [&[call("earlier"), json!({"type": "user_input"})][..], &turn].concat();
    let reply = GeminiInteractions.parse(&body("requires_action", steps.into())).unwrap();
    assert!(reply.calls().iter().map(|call| call.id()).eq(["ours"]));
    assert_eq!((reply.messages(), reply.has_external_data()), (&turn[..], true));
}

#[test]
fn an_interaction_that_did_not_end_normally_gives_no_calls() {
    let cut_off = "incomplete budget_exceeded requires_continuation cancelled in_progress queued";
    for (kind, statuses) in [(ReplyCutOff, cut_off), (ReplyFailed, "failed idle brand_new")] {
        for status in statuses.split(' ') {
            let error = GeminiInteractions.parse(&body(status, json!([call("id_1")]))).unwrap_err();
            assert!(error.kind() == kind && error.to_string().contains(status), "{error}");
        }
    }
    let error = json!({"message": "Slow."});
    for body in [
        json!({"status": "failed", "errors": [error]}).to_string(),
        body("completed", json!([call("id_1"), {"type": "model_output", "error": error}])),
    ] {
        let error = GeminiInteractions.parse(&body).unwrap_err();
        assert!(error.kind() == ProviderError && error.to_string().contains("Slow."), "{error}");
    }
}

#[test]
fn another_apis_response_is_refused() {
    for other in APIS.into_iter().filter(|other| *other != GeminiInteractions) {
        let error = GeminiInteractions.parse(&sample(other, 1).whole).unwrap_err();
        assert_eq!(error.kind(), MalformedReply, "{other:?}");
    }
}
