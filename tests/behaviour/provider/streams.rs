//! A stream gives what `parse` gives.

use guarded_tools::ErrorKind::{self, *};
use guarded_tools::Provider::{self, *};
use guarded_tools::{Error, Reason, Reply, ReplyStream, ToolCall, block_on};
use serde_json::{Value, json};

use crate::generated::{APIS, Part, sample};
use crate::tools::session;

/// The text that was shown on the way, and the reply.
pub fn read(
    provider: Provider,
    events: impl IntoIterator<Item = impl ToString>,
) -> Result<(String, Reply), Error> {
    let mut stream = provider.stream();
    let shown = events.into_iter().map(|event| stream.push(&event.to_string()));
    Ok((shown.collect::<Result<_, _>>()?, stream.finish()?))
}

#[track_caller]
fn assert_fails(provider: Provider, events: &[impl ToString], kind: ErrorKind, cause: &str) {
    let mut stream = provider.stream();
    events.iter().for_each(|event| _ = stream.push(&event.to_string()));
    let error = stream.finish().unwrap_err();
    assert_eq!(error.kind(), kind, "{provider:?}: {error}");
    assert!(error.to_string().contains(cause), "{provider:?}: {error}");
}

fn anthropic_call(pieces: &[&str], stop: Value) -> Vec<Value> {
    let block = json!({"type": "tool_use", "id": "id_1", "name": "add", "input": {}});
    let mut events =
        vec![json!({"type": "content_block_start", "index": 0, "content_block": block})];
    for piece in pieces {
        let delta = json!({"type": "input_json_delta", "partial_json": piece});
        events.push(json!({"type": "content_block_delta", "index": 0, "delta": delta}));
    }
    let reason = json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}});
    events.extend([stop, reason, json!({"type": "message_stop"})]);
    events
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn a_turn_split_at_random_gives_the_same_reply() {
    for (provider, seed) in APIS.into_iter().flat_map(|api| (0..300).map(move |seed| (api, seed))) {
        let sample = sample(provider, seed);
        let (shown, reply) = read(provider, &sample.events).unwrap();
        assert_eq!(reply, provider.parse(&sample.whole).unwrap(), "{provider:?}, seed {seed}");
        assert_eq!(shown, reply.text(), "{provider:?}, seed {seed}");

        let calls = sample.parts.iter().filter_map(|part| match part {
            Part::Call { id, arguments } => Some((&**id, "add", *arguments)),
            _ => None,
        });
        let found = reply.calls().iter().map(|call| (call.id(), call.name(), call.arguments()));
        assert!(found.eq(calls), "{provider:?}, seed {seed}: {reply:?}");
        let searched = sample.parts.iter().any(|part| matches!(part, Part::Search));
        assert_eq!(reply.has_external_data(), searched, "{provider:?}, seed {seed}");
        let signatures = |text: &str| text.matches("c2lnbmF0dXJlIQ==").count();
        assert_eq!(
            signatures(&Value::from(reply.messages()).to_string()),
            signatures(&sample.whole)
        );
    }
}

#[test]
fn a_stream_that_ends_early_is_cut_off() {
    for (provider, seed) in APIS.into_iter().flat_map(|api| (0..5).map(move |seed| (api, seed))) {
        let events = sample(provider, seed).events;
        for end in 0..events.len() {
            assert_fails(provider, &events[..end], ReplyCutOff, "ended early");
        }
    }
}

#[test]
fn a_turn_that_did_not_end_normally_gives_the_error_of_parse() {
    for (provider, normal, reasons) in [
        (OpenAiResponses, "completed", ["incomplete", "failed"]),
        (OpenAiChat, "stop", ["length", "content_filter"]),
        (Anthropic, "end_turn", ["max_tokens", "refusal"]),
        (Gemini, "STOP", ["CONTINUATION", "SAFETY"]),
        (GeminiInteractions, r#""completed"#, [r#""incomplete"#, r#""failed"#]),
        (Bedrock, "end_turn", ["guardrail_intervened", "malformed_tool_use"]),
    ] {
        let samples = (0..).map(|seed| sample(provider, seed));
        let sample = samples.into_iter().find(|sample| sample.whole.contains(normal)).unwrap();
        for reason in reasons {
            let whole = provider.parse(&sample.whole.replace(normal, reason)).unwrap_err();
            let events: Vec<_> =
                sample.events.iter().map(|it| it.replace(normal, reason)).collect();
            assert_fails(provider, &events, whole.kind(), &whole.to_string());
        }
    }
    let blocked = json!({"promptFeedback": {"blockReason": "BLOCKLIST"}});
    assert_fails(Gemini, &[blocked], ReplyFiltered, "BLOCKLIST");
}

#[test]
fn an_error_event_fails_the_stream_for_good() {
    let details = json!({"message": "Slow."});
    for (provider, error) in [
        (OpenAiResponses, json!({"type": "error", "code": "rate", "message": "Slow."})),
        (OpenAiChat, json!({"error": details})),
        (OpenAiChat, json!({"choices": [{"delta": {}, "error": details}]})),
        (OpenAiChat, json!({"object": "error", "message": "Slow."})),
        (Anthropic, json!({"type": "error", "error": details})),
        (Gemini, json!({"error": details})),
        (GeminiInteractions, json!({"event_type": "error", "error": details})),
        (Bedrock, json!({"modelStreamErrorException": details})),
        (Bedrock, details.clone()),
    ] {
        let mut events = sample(provider, 1).events;
        events.insert(1, error.to_string());
        let mut stream = provider.stream();
        let failed: Vec<_> = events.iter().map(|event| stream.push(event).is_err()).collect();
        assert!(!failed[0] && failed[1..].iter().all(|failed| *failed), "{provider:?}");
        assert_fails(provider, &events, ProviderError, "Slow.");
    }
}

#[test]
fn pings_blank_lines_and_unknown_events_change_nothing() {
    for provider in APIS {
        let sample = sample(provider, 2);
        let noise = [r#"{"type": "ping", "event_type": "ping"}"#, "", " \r\n"];
        let events = sample.events.iter().flat_map(|event| [&**event].into_iter().chain(noise));
        let (_, reply) = read(provider, events.chain(["[DONE]\r"])).unwrap();
        assert_eq!(reply, provider.parse(&sample.whole).unwrap());
    }
}

#[test]
fn a_malformed_event_names_the_cause() {
    for provider in APIS {
        let first = &sample(provider, 1).events[0];
        assert_fails(provider, &[format!("data: {first}")], MalformedReply, "what follows `data:`");
        assert_fails(provider, &[&first[..9]], MalformedReply, "not JSON");
        assert_fails(provider, &[r#"{"a": 1, "a": 2}"#], MalformedReply, "duplicate field `a`");
    }
    let events = anthropic_call(&["{}"], json!({"type": "ping"}));
    assert_fails(Anthropic, &events[1..], MalformedReply, "block 0 has not started");
    assert_fails(Anthropic, &[&events[0], &events[0]], MalformedReply, "has started before");
}

#[test]
fn a_stream_is_not_used_for_a_second_turn() {
    for provider in [OpenAiResponses, OpenAiChat, Anthropic, GeminiInteractions, Bedrock] {
        let events = sample(provider, 1).events;
        let twice = [&events[..], &["[DONE]".to_owned()], &events].concat();
        assert_fails(provider, &twice, MalformedReply, "a stream of its own");
    }
}

#[test]
fn arguments_that_are_no_json_reach_the_session_as_written() {
    let stop = json!({"type": "content_block_stop", "index": 0});
    for broken in [r#"{"a": 1, "b": "#, r#"{"a":1,"b":2}},{"type":"tool_use","name":"add""#] {
        let (_, reply) =
            read(Anthropic, anthropic_call(&[&broken[..4], &broken[4..]], stop.clone())).unwrap();
        assert_eq!(reply.calls(), [ToolCall::new("id_1", "add", broken)]);
        assert_eq!(reply.messages()[0]["content"][0]["input"], json!({}));
        let (session, runs) = session();
        let turn = block_on(session.call_all(reply.calls()));
        assert_eq!((turn.outcomes()[0].reason(), runs.count()), (Some(Reason::InvalidJson), 0));
    }
    for none in [&[][..], &[""]] {
        let (_, reply) = read(Anthropic, anthropic_call(none, stop.clone())).unwrap();
        assert_eq!(reply.calls()[0].arguments(), "{}");
    }
}

#[test]
fn a_block_that_anthropic_gave_up_on_does_not_run() {
    let stop = json!({"type": "content_block_stop", "index": 0, "incomplete": true});
    assert_fails(Anthropic, &anthropic_call(&["{}"], stop), ReplyCutOff, "incomplete");
}

#[test]
fn anthropics_first_event_may_have_the_whole_turn() {
    let whole = sample(Anthropic, 3).whole;
    let start = format!(r#"{{"type": "message_start", "message": {whole}}}"#);
    let (_, reply) = read(Anthropic, [&start, r#"{"type": "message_stop"}"#]).unwrap();
    assert_eq!(reply, Anthropic.parse(&whole).unwrap());
}

#[test]
fn bedrocks_events_may_come_without_their_type() {
    let sample = sample(Bedrock, 3);
    let bare =
        sample.events.iter().map(|event| &event[event.find(':').unwrap() + 1..event.len() - 1]);
    assert_eq!(read(Bedrock, bare).unwrap().1, Bedrock.parse(&sample.whole).unwrap());
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn the_limits_bound_what_is_kept_and_not_what_passes() {
    let chunk = |delta: Value| json!({"choices": [{"delta": delta}]}).to_string();
    let count_until_refused = |provider: Provider, event: &str, cause: &str| {
        let mut stream = provider.stream();
        let taken = (0..100).take_while(|_| stream.push(event).is_ok()).count();
        let error = stream.finish().unwrap_err();
        assert!(error.kind() == ReplyTooLarge && error.to_string().contains(cause), "{error}");
        taken
    };
    let mebibyte = "x".repeat(1 << 20);
    assert_eq!(count_until_refused(OpenAiChat, &chunk(json!({"content": mebibyte})), "16 MiB"), 15);
    assert_eq!(
        count_until_refused(OpenAiChat, &chunk(json!({"more": vec![0; 100_000]})), "500,000"),
        5
    );
    assert_eq!(count_until_refused(OpenAiChat, &mebibyte.repeat(17), "16 MiB"), 0);
    let delta = json!({"type": "response.output_text.delta", "delta": mebibyte}).to_string();
    assert_eq!(count_until_refused(OpenAiResponses, &delta, "16 MiB"), 16);

    let padded = json!({"padding": mebibyte, "choices": [{"delta": {"content": "x"}}]}).to_string();
    let (_, reply) = read(OpenAiChat, [&*padded; 17].into_iter().chain(["[DONE]"])).unwrap();
    assert_eq!(reply.text(), "x".repeat(17));
}

#[test]
fn a_stream_can_be_held_across_an_await() {
    fn sendable(_: impl Send + Sync + 'static) {}
    let mut stream: ReplyStream = Mcp.stream();
    stream.push(&crate::response(Mcp, Some("7"), None)).unwrap();
    assert_eq!(
        stream.finish().unwrap(),
        Mcp.parse(&crate::response(Mcp, Some("7"), None)).unwrap()
    );
    sendable(Anthropic.stream());
}
