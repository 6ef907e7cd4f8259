//! The scripted model plays its turns, and refuses what a provider would.

use guarded_tools::Provider::{self, *};
use guarded_tools::{Error, ErrorKind, Model, Reply, ScriptedModel, ScriptedTurn, block_on};
use serde_json::{Value, json};

fn send(model: &ScriptedModel, body: &Value) -> Result<Reply, Error> {
    block_on(model.reply(&body.to_string(), &mut |_| {}))
}

#[test]
fn it_plays_its_turns_in_order() {
    let model = ScriptedModel::new(OpenAiChat)
        .call("add", json!({"a": 1}))
        .fail(ErrorKind::Overloaded)
        .then_with(|request| ScriptedTurn::say(request.user_texts()[0]).usage(7, 3));
    let body = json!({"messages": [{"role": "user", "content": "Say this."}]});

    assert_eq!(send(&model, &body).unwrap().calls()[0].arguments(), r#"{"a":1}"#);
    assert_eq!(send(&model, &body).unwrap_err().kind(), ErrorKind::Overloaded);
    let mut pieces = Vec::new();
    let reply = block_on(model.reply(&body.to_string(), &mut |text| pieces.push(text.to_owned())));
    assert_eq!((reply.unwrap().usage().input, pieces), (7, vec!["Say ".into(), "this.".into()]));
    assert_eq!(send(&model, &body).unwrap_err().kind(), ErrorKind::ModelUnavailable);
    assert_eq!((model.requests().len(), model.requests()[3].body()), (4, &body));
}

#[test]
fn it_refuses_a_broken_history_and_takes_no_turn() {
    let says = |role, block: Value| json!({"role": role, "content": [block]});
    let text = |role, text| says(role, json!({"type": "text", "text": text}));
    let call =
        |id| says("assistant", json!({"type": "tool_use", "id": id, "name": "add", "input": {}}));
    let result =
        |id| says("user", json!({"type": "tool_result", "tool_use_id": id, "content": "2"}));
    let thought = json!({"type": "thinking", "signature": "scripted/Anthropic/scripted/0"});
    let hi = text("user", "Hi.");
    let claude = |messages| (Anthropic, json!({ "messages": messages }));
    let gemini = json!({"contents": [
        {"role": "user", "parts": [{"text": "Hi."}]},
        {"role": "model", "parts": [{"functionCall": {"name": "add"}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "add", "response": {}}}]},
    ]});
    let responses = json!({"input": [
        {"role": "user", "content": "Hi."},
        {"type": "function_call", "call_id": "a", "name": "add", "arguments": "{}"},
    ]});
    let cases: [((Provider, Value), &str); 10] = [
        (claude(json!([text("assistant", "Hi."), hi])), "speaks first"),
        (claude(json!([hi, hi])), "alternate"),
        (claude(json!([text("user", " ")])), "blank"),
        (claude(json!([hi, call("a"), hi])), "directly follows"),
        (claude(json!([hi, call("a"), result("b")])), "has its call"),
        (claude(json!([hi, call("a.b"), result("a.b")])), "id has the API's form"),
        (claude(json!([hi, call("a"), result("a"), call("a"), result("a")])), "the same id"),
        (claude(json!([hi, says("assistant", thought), hi])), "the same prefix"),
        ((Gemini, gemini), "has a signature"),
        ((OpenAiResponses, responses), "directly follows"),
    ];
    for ((provider, body), rule) in cases {
        let model = ScriptedModel::new(provider).reasoning().then_with(|_| panic!("it played"));
        let error = send(&model, &body).unwrap_err();
        assert!(
            error.kind() == ErrorKind::ProviderError && error.to_string().contains(rule),
            "{error}"
        );
    }

    let model = ScriptedModel::new(Anthropic).then(ScriptedTurn::pause("So")).say("Yes.");
    let unfinished = json!({"messages": [hi, text("assistant", "So")]});
    assert!(send(&model, &json!({"messages": [hi]})).unwrap().is_paused());
    assert!(send(&model, &unfinished).is_ok());
    let finished = json!({"messages": [hi, text("assistant", "Yes.")]});
    assert!(send(&model, &finished).unwrap_err().to_string().contains("only a paused turn"));
}
