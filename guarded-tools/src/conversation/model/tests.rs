//! The requests that histories make, as the scripted model's rules judge them.

use serde_json::{Value, json};

use super::contract::DynModel;
use crate::Provider::{self, *};
use crate::provider::{CallOutput, Entry, ModelTurn, Transcript};
use crate::{
    ErrorKind, Media, Reply, ScriptedModel, ScriptedRequest, ScriptedTurn, Status, block_on,
};

const MODELS: [Provider; 6] =
    [OpenAiResponses, OpenAiChat, Anthropic, Gemini, GeminiInteractions, Bedrock];

enum Kept {
    User(&'static str),
    Model(Provider, String, u64, Reply),
    Results(usize, Status, &'static str, Vec<Media>),
}

#[derive(Default)]
struct History(Vec<Kept>, &'static str);

impl History {
    /// The body and its prefix.
    fn request(&self, provider: Provider, maker: &str) -> (String, u64) {
        let entries = self.0.iter().map(|kept| match kept {
            Kept::User(text) => Entry::User((*text).into()),
            Kept::Model(provider, maker, prefix, reply) => Entry::Model(ModelTurn {
                provider: *provider,
                maker,
                prefix: *prefix,
                messages: reply.messages(),
                raw_text: reply.raw_text(),
                calls: reply.calls(),
                is_paused: reply.is_paused(),
                continuation_token: reply.continuation_token(),
            }),
            Kept::Results(count, status, text, media) => {
                let output = |_| CallOutput { status: *status, text: (*text).into(), media };
                Entry::Results((0..*count).map(output).collect())
            }
        });
        let entries = &entries.collect::<Vec<_>>();
        let tools = if self.1.is_empty() { "[]" } else { r#"[{"name":"any"}]"# };
        let request =
            Transcript { maker, system: self.1, tools, entries }.request(provider).unwrap();
        (request.body, request.prefix)
    }

    /// A new model plays each turn, so every turn's calls have the same ids.
    fn play(&mut self, provider: Provider, maker: &str, turn: ScriptedTurn) -> ScriptedRequest {
        let model = ScriptedModel::new(provider).named(maker).reasoning().then(turn);
        let (body, prefix) = self.request(provider, maker);
        let reply = block_on(model.ask(&body, &mut |_| {}));
        let reply = reply.unwrap_or_else(|error| panic!("{error}\n{body}"));
        self.0.push(Kept::Model(provider, maker.to_owned(), prefix, reply));
        model.requests().remove(0)
    }

    fn after_a_call(provider: Provider) -> Self {
        let mut history = Self(vec![Kept::User("Add.")], "Be brief.");
        history.play(provider, "a", ScriptedTurn::say("Now.").and_call("add", json!({"n": 1})));
        history.0.push(Kept::Results(1, Status::Done, "2", vec![]));
        history
    }
}

fn png(width: u8) -> Media {
    let header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0";
    Media::new("image/png", [header, &[width, 0, 0, 0, 1][..], b"\x08\x02\0\0\0IEND"].concat())
}

fn signatures(request: &ScriptedRequest) -> usize {
    request.body().to_string().matches("scripted/").count()
}

#[test]
fn any_history_makes_a_valid_request() {
    for seed in 0..120_u64 {
        let mut state = seed;
        let mut pick = |count: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as usize % count
        };
        let (mut history, mut model) = (History::default(), (MODELS[seed as usize % 6], "a"));
        for _ in 0..16 {
            let text = ["Hello.", "", " \n", "\"$\\"][pick(4)];
            let turn = match pick(10) {
                0 | 1 => None,
                2 => {
                    model = (MODELS[pick(6)], ["a", "b"][pick(2)]);
                    continue;
                }
                3 => {
                    history.0.drain(..pick(history.0.len() + 1));
                    history.1 = text;
                    continue;
                }
                4 => Some(ScriptedTurn::say(text)),
                5 => Some(ScriptedTurn::pause(text)),
                6 => Some(ScriptedTurn::say(text).and_call("no such.tool", json!([1]))),
                _ => Some(
                    ScriptedTurn::call("add", json!({"id": "call_1_1"})).and_call("add", json!({})),
                ),
            };
            let Some(turn) = turn else {
                history.0.push(Kept::User(text));
                continue;
            };
            history.play(model.0, model.1, turn);
            let status = [Status::Done, Status::Failed][pick(2)];
            history.0.push(Kept::Results(pick(3), status, text, vec![png(1); pick(2)]));
        }
    }
}

#[test]
fn reasoning_goes_to_its_maker_alone() {
    for maker in MODELS {
        for (provider, name) in MODELS.into_iter().flat_map(|it| [(it, "a"), (it, "b")]) {
            let request = History::after_a_call(maker).play(provider, name, ScriptedTurn::say("2"));
            assert_eq!(signatures(&request), usize::from((provider, name) == (maker, "a")));
            assert!(request.contains("Now.") && request.contains("add"));
            assert_eq!((request.system(), request.last_results()), ("Be brief.", vec!["2"]));
        }
    }
}

#[test]
fn claude_gets_only_the_reasoning_whose_prefix_stands() {
    for provider in [Anthropic, Bedrock] {
        let mut history = History::after_a_call(provider);
        history.0[0] = Kept::User("A summary.");
        assert_eq!(signatures(&history.play(provider, "a", ScriptedTurn::pause("So"))), 0);
        assert_eq!(signatures(&history.play(provider, "a", ScriptedTurn::say("2."))), 1);
        history.0.push(Kept::User("Thanks."));
        assert_eq!(signatures(&history.play(provider, "a", ScriptedTurn::say("Yes."))), 2);
        history.1 = "Another system text.";
        assert_eq!(signatures(&history.play(provider, "a", ScriptedTurn::say("Yes."))), 0);
    }
}

#[test]
fn a_repeated_id_is_replaced_and_its_turn_keeps_the_rest() {
    let mut history = History::after_a_call(Anthropic);
    history.play(Anthropic, "a", ScriptedTurn::call("add", json!({"id": "call_1_1"})));
    let request = history.play(Anthropic, "a", ScriptedTurn::say("2"));
    let call = &request.body()["messages"][3]["content"][1];
    assert_eq!((&call["id"], &call["input"]["id"]), (&json!("c00000001"), &json!("call_1_1")));
    assert_eq!(signatures(&request), 2);
    assert!(request.last_results()[0].contains("outcome_unknown"));
}

#[test]
fn a_plain_result_is_written_as_any_other() {
    for provider in MODELS {
        let body = |media: Vec<Media>, text| {
            let mut history = History::after_a_call(provider);
            history.0[2] = Kept::Results(1, Status::Done, text, media);
            history.request(provider, "a").0.parse::<Value>().unwrap()
        };
        let plain = body(vec![], "2\n[Attachment 1 was left out: it is empty.]");
        assert_eq!(plain, body(vec![Media::new("image/png", [])], "2"));
    }
}

#[test]
fn the_oldest_images_give_way() {
    let mut history = History(vec![Kept::User("Look.")], "");
    for width in 1..=3 {
        history.play(Anthropic, "a", ScriptedTurn::call("look", json!({})));
        history.0.push(Kept::Results(1, Status::Done, "Here.", vec![png(width); 45]));
    }
    let body = history.play(Anthropic, "a", ScriptedTurn::say("Nice.")).body().to_string();
    assert_eq!([1, 2, 3].map(|width| body.matches(&png(width).base64()).count()), [10, 45, 45]);
    assert_eq!(body.matches("was left out").count(), 35);
}

#[test]
fn gemini_goes_on_with_the_same_request_and_the_latest_token() {
    for (provider, key) in
        [(Gemini, "continuationToken"), (GeminiInteractions, "continuation_token")]
    {
        let mut history = History::after_a_call(provider);
        let mut first = history.play(provider, "a", ScriptedTurn::pause("It ")).body().clone();
        history.play(provider, "a", ScriptedTurn::pause("is "));
        let Some(Kept::Model(.., reply)) = history.0.last_mut() else { unreachable!() };
        reply.continuation_token = Some("latest".to_owned());
        first[key] = "latest".into();
        assert_eq!(*history.play(provider, "a", ScriptedTurn::say("two.")).body(), first);

        history.0.push(Kept::User("Thanks."));
        let request = history.play(provider, "a", ScriptedTurn::say("Yes."));
        assert!(["It ", "is ", "two."].iter().all(|text| request.contains(text)));
        assert_eq!(request.body().get(key), None);
    }
}

#[test]
fn a_finished_turn_never_ends_a_request() {
    for provider in MODELS {
        let mut history = History(vec![Kept::User("Hi.")], "");
        history.play(provider, "a", ScriptedTurn::say("Hello."));
        let request = history.play(provider, "a", ScriptedTurn::pause("So"));
        assert_eq!(request.user_texts(), ["Hi.", "(Go on.)"]);
        assert_eq!(history.play(provider, "b", ScriptedTurn::say("Yes.")).user_texts().len(), 3);
    }
}

#[test]
fn a_turn_that_waits_for_something_else_is_an_error() {
    let output = |item: Value| json!({ "output": [item] });
    for (provider, body) in [
        (OpenAiResponses, output(json!({"type": "mcp_approval_request", "id": "1"}))),
        (OpenAiResponses, output(json!({"type": "computer_call", "call_id": "1"}))),
        (OpenAiChat, json!({"choices": [{"message": {"tool_calls": [{"type": "custom"}]}}]})),
        (GeminiInteractions, json!({"status": "requires_action", "steps": []})),
        (
            Anthropic,
            json!({"stop_reason": "tool_use", "content": [
                {"type": "tool_use", "id": "1", "name": "find", "toolset_name": "browser", "input": {}},
            ]}),
        ),
    ] {
        let reply = provider.parse(&body.to_string()).unwrap();
        assert_eq!(reply.answerable().unwrap_err().kind(), ErrorKind::ReplyUnsupported, "{body}");
    }
    let answered = json!({"output": [
        {"type": "web_search_call", "id": "1"},
        {"type": "shell_call", "call_id": "2"},
        {"type": "shell_call_output", "call_id": "2"},
    ]});
    assert!(OpenAiResponses.parse(&answered.to_string()).unwrap().answerable().is_ok());
}
