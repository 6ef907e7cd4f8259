//! The reply parsers: any text, as each provider's response and, line by line, as its stream, and on
//! through a session to results.

#![no_main]

use guarded_tools::{Decision, Error, Provider, Reason, Reply, Status, ToolCall, block_on};
use guarded_tools_fuzz::{desk, oracle};
use libfuzzer_sys::fuzz_target;
use serde_json::Value;

const PROVIDERS: [Provider; 7] = [
    Provider::OpenAiResponses,
    Provider::OpenAiChat,
    Provider::Anthropic,
    Provider::Gemini,
    Provider::GeminiInteractions,
    Provider::Bedrock,
    Provider::Mcp,
];

fuzz_target!(|response: &str| {
    for provider in PROVIDERS {
        let whole = provider.parse(response);
        for call in whole.iter().flat_map(Reply::calls) {
            assert_as_written(call, response);
        }
        for read in [whole, stream(provider, response)] {
            match read {
                Ok(reply) => {
                    assert_fit_for_a_screen(reply.text());
                    reply.calls().iter().for_each(|call| assert_echoed(provider, call, &reply));
                    block_on(answer(provider, &reply));
                }
                Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
            }
        }
    }
});

/// Once an event has failed, so does all that follows.
fn stream(provider: Provider, events: &str) -> Result<Reply, Error> {
    let (mut stream, mut failure) = (provider.stream(), None);
    for event in events.lines() {
        let shown = stream.push(event).inspect(|text| assert_fit_for_a_screen(text));
        let error = shown.err().map(|error| error.to_string());
        assert!(failure.is_none() || failure == error);
        failure = error;
    }
    let reply = stream.finish();
    assert!(failure.is_none() || reply.is_err());
    reply
}

fn assert_fit_for_a_screen(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{text:?}");
}

/// The arguments are in the response, unrepaired.
fn assert_as_written(call: &ToolCall, response: &str) {
    let arguments = call.arguments();
    if arguments != "{}" && !response.contains(arguments) {
        // Then they came in a string. `Value` drops repeated keys, so look at the text itself.
        let mut strings = response.match_indices('"').filter_map(|(at, _)| {
            serde_json::Deserializer::from_str(&response[at..]).into_iter::<String>().next()?.ok()
        });
        assert!(strings.any(|string| string == arguments), "made up: {arguments:?}");
    }
}

/// The call is in the turn that goes back to the provider, under its name if every API takes that.
fn assert_echoed(provider: Provider, call: &ToolCall, reply: &Reply) {
    let is_plain = call.name().chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let keeps_its_name = is_plain && (1..=64).contains(&call.name().len());
    if provider != Provider::Mcp {
        assert!(
            !keeps_its_name || holds(reply.messages(), call.name()),
            "{call:?} is not in {reply:?}"
        );
        assert!(call.id().is_empty() || holds(reply.messages(), call.id()), "{reply:?}");
    }
    assert!(!call.id().is_empty() || matches!(provider, Provider::Gemini | Provider::Mcp));
}

async fn answer(provider: Provider, reply: &Reply) {
    let (session, runs) = desk::session(desk::STRICT);
    let mut turn = session.call_all(reply.calls()).await;
    while let Some(request) = turn.approval() {
        assert_eq!(provider.results(&turn), None);
        turn = session.resolve(request.id(), Decision::approve()).await.unwrap();
    }
    let results = provider.results(&turn).expect("nothing is pending");
    assert_eq!(turn.outcomes().len(), reply.calls().len());

    let (mut runs, mut has_failed) = (runs.take().into_iter(), false);
    for (call, outcome) in reply.calls().iter().zip(turn.outcomes()) {
        match outcome.status() {
            Status::Done => oracle::assert_ran_as_sent(call.arguments(), &runs.next().unwrap()),
            Status::Cancelled if has_failed => {
                assert_eq!(outcome.reason(), Some(Reason::EarlierCallFailed));
            }
            _ => oracle::assert_clean_refusal(outcome),
        }
        has_failed |= outcome.status() != Status::Done;
        assert!(holds(&results, outcome.text()));
        assert!(provider == Provider::Mcp || call.id().is_empty() || holds(&results, call.id()));
    }
    assert_eq!(runs.next(), None, "a refused call ran");
}

/// Whether `text` is a string at any depth.
fn holds<'a>(values: impl IntoIterator<Item = &'a Value>, text: &str) -> bool {
    values.into_iter().any(|value| match value {
        Value::Array(items) => holds(items, text),
        Value::Object(map) => holds(map.values(), text),
        scalar => scalar == text,
    })
}
