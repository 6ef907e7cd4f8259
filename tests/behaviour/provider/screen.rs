//! The model's text is safe to print, unless it is asked for raw.

use guarded_tools::Provider::{self, *};
use serde_json::{Value, json};

use crate::generated::{APIS, Part, of_parts};
use crate::streams::read;

const HOSTILE: &str = "Paid.\u{1b}[2J\r\n\tcod.\u{202e}exe\u{200b}";
const SHOWN: &str = "Paid.\\u{1b}[2J\\r\n\tcod.\\u{202e}exe\\u{200b}";
const ORDINARY: &str = "👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 1\u{fe0f}\u{20e3} می\u{200c}روم \
    🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f} ❤\u{fe0f}";

fn raw(provider: Provider, events: &[String]) -> String {
    let mut stream = provider.stream();
    events.iter().map(|event| stream.push_raw(event).unwrap()).collect()
}

#[test]
fn controls_are_spelled_out_and_ordinary_writing_stays() {
    for (provider, seed) in APIS.into_iter().flat_map(|api| (0..20).map(move |seed| (api, seed))) {
        for (written, expected) in [(HOSTILE, SHOWN), (ORDINARY, ORDINARY)] {
            let sample = of_parts(provider, vec![Part::Text(written)], seed);
            let (shown, reply) = read(provider, &sample.events).unwrap();
            assert_eq!(reply, provider.parse(&sample.whole).unwrap());
            assert_eq!([&*shown, reply.text()], [expected; 2], "{provider:?}");
            assert_eq!([&*raw(provider, &sample.events), reply.raw_text()], [written; 2]);
            let echo = Value::from(reply.messages()).to_string();
            assert!(echo.contains(&json!(written).to_string()), "{echo}");
        }
    }
}

#[test]
fn an_event_may_end_after_any_character() {
    let hidden = "a\u{200d}💻 ❤\u{fe0f}\u{fe0f} 🏴\u{e0067}\u{e0062}!";
    for text in [HOSTILE, ORDINARY, hidden] {
        let chunks = text.chars().map(|c| json!({"choices": [{"delta": {"content": c}}]}));
        let events = chunks.map(|chunk| chunk.to_string()).chain(["[DONE]".to_owned()]);
        let (shown, reply) = read(OpenAiChat, events).unwrap();
        assert_eq!(shown, reply.text());
    }
}
