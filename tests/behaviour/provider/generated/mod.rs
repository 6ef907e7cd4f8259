//! Seeded turns in each API's format, for the properties here and for the SDKs in `tests/oracles`.

#![allow(dead_code, reason = "the tests and the export each use a part")]

mod events;
mod sloppy;
mod whole;

use fastrand::Rng;
use guarded_tools::Provider::{self, *};
use serde_json::{Value, json};

pub const APIS: [Provider; 6] =
    [OpenAiResponses, OpenAiChat, Anthropic, Gemini, GeminiInteractions, Bedrock];

/// With spacing, a repeated key, digits and escapes that a `Value` would change.
const ARGUMENTS: [&str; 6] = [
    "{}",
    r#"{"a": 2, "b": 3}"#,
    r#"{"a":1,"a":200,"b":3}"#,
    "{\n  \"b\" : 1.50,\n  \"a\" : 1e2\n}",
    r#"{"text":"\u0061 \"}{\" \\ я \ud83d\ude00 😀"}"#,
    r#"{"deep":[[{"x":null}],{}]}"#,
];
const TEXTS: [&str; 5] = [
    "Adding them now.",
    " Минуту… 😀\n",
    "A \"quoted\" \\ word, <b>and</b> {braces}.",
    "<think>Hidden.</think>\nShown.",
    "<",
];

/// What a turn is made of, whatever the API.
pub enum Part {
    Text(&'static str),
    /// With a signature.
    Thought(&'static str),
    Redacted,
    /// A search by the provider, and its result.
    Search,
    Call {
        id: String,
        arguments: &'static str,
    },
}

pub struct Sample {
    pub parts: Vec<Part>,
    pub whole: String,
    pub events: Vec<String>,
}

/// One turn, whole and split at random.
pub fn sample(provider: Provider, seed: u64) -> Sample {
    let rng = &mut Rng::with_seed(seed);
    split(provider, parts(rng), rng)
}

/// A turn of these parts, whole and split at random.
pub fn of_parts(provider: Provider, parts: Vec<Part>, seed: u64) -> Sample {
    split(provider, parts, &mut Rng::with_seed(seed))
}

fn split(provider: Provider, parts: Vec<Part>, rng: &mut Rng) -> Sample {
    let whole = whole::response(provider, &parts);
    let events = events::split(provider, &whole, rng).iter().map(text).collect();
    Sample { parts, whole: text(&whole), events }
}

/// A response as a careless server might write it. `parse` may refuse it.
pub fn sloppy(provider: Provider, seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let mut whole = whole::response(provider, &parts(rng));
    sloppy::spoil(provider, &mut whole, rng);
    text(&whole)
}

fn parts(rng: &mut Rng) -> Vec<Part> {
    let mut parts = Vec::new();
    for round in 0..rng.usize(1..3) {
        let [thought, text] = [(); 2].map(|()| rng.choice(TEXTS).unwrap());
        parts.extend((rng.bool() || round > 0).then_some(Part::Thought(thought)));
        parts.extend((rng.u8(..4) == 0).then_some(Part::Redacted));
        parts.extend((rng.u8(..4) == 0).then_some(Part::Search));
        let calls = rng.usize(..3);
        parts.extend((rng.bool() || calls == 0).then_some(Part::Text(text)));
        for call in 0..calls {
            let arguments = rng.choice(ARGUMENTS).unwrap();
            parts.push(Part::Call { id: format!("call_{round}{call}"), arguments });
        }
    }
    parts
}

/// JSON text inside a `Value`, which [`text`] writes as it is.
fn raw(json: &str) -> Value {
    json!({ "$raw": json })
}

fn text(value: &Value) -> String {
    match value {
        Value::Object(object) if object.contains_key("$raw") => {
            object["$raw"].as_str().unwrap().to_owned()
        }
        Value::Object(object) => {
            let fields = object.iter().map(|(key, value)| format!("{key:?}:{}", text(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(text).collect::<Vec<_>>().join(","))
        }
        scalar => scalar.to_string(),
    }
}
