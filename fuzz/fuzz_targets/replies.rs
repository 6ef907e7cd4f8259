//! The reply parsers: any text, as each provider's response, and on through a session to results.

#![no_main]

use guarded_tools::{Decision, Provider, Reply, Status, ToolCall, block_on};
use guarded_tools_fuzz::{desk, oracle};
use libfuzzer_sys::fuzz_target;
use serde_json::Value;

const PROVIDERS: [Provider; 6] = [
    Provider::OpenAiResponses,
    Provider::OpenAiChat,
    Provider::Anthropic,
    Provider::Gemini,
    Provider::Bedrock,
    Provider::Mcp,
];

fuzz_target!(|response: &str| {
    for provider in PROVIDERS {
        match provider.parse(response) {
            Ok(reply) => {
                reply
                    .calls()
                    .iter()
                    .for_each(|call| assert_found(provider, call, &reply, response));
                block_on(answer(provider, &reply));
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
        }
    }
});

/// The call is in the response, unrepaired, and in the turn that goes back to the provider.
fn assert_found(provider: Provider, call: &ToolCall, reply: &Reply, response: &str) {
    let arguments = call.arguments();
    if arguments != "{}" && !response.contains(arguments) {
        // Then they came in a string. `Value` drops repeated keys, so look at the text itself.
        let mut strings = response.match_indices('"').filter_map(|(at, _)| {
            serde_json::Deserializer::from_str(&response[at..]).into_iter::<String>().next()?.ok()
        });
        assert!(strings.any(|string| string == arguments), "made up: {arguments:?}");
    }
    if provider != Provider::Mcp {
        assert!(holds(reply.messages(), call.name()), "{call:?} is not in {reply:?}");
        assert!(call.id().is_empty() || holds(reply.messages(), call.id()), "{reply:?}");
    }
    assert!(!call.id().is_empty() || matches!(provider, Provider::Gemini | Provider::Mcp));
}

async fn answer(provider: Provider, reply: &Reply) {
    let (session, runs) = desk::session();
    let mut turn = session.call_all(reply.calls()).await;
    while let Some(request) = turn.approval() {
        assert_eq!(provider.results(&turn), None);
        turn = session.resolve(request.id(), Decision::approve()).await.unwrap();
    }
    let results = provider.results(&turn).expect("nothing is pending");
    assert_eq!(turn.outcomes().len(), reply.calls().len());

    let mut runs = runs.take().into_iter();
    for (call, outcome) in reply.calls().iter().zip(turn.outcomes()) {
        match outcome.status() {
            Status::Done => oracle::assert_ran_as_sent(call.arguments(), &runs.next().unwrap()),
            _ => oracle::assert_clean_refusal(outcome),
        }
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
