//! Judges a call from outside, with none of the library's own checking.

use guarded_tools::{Outcome, Status};
use serde_json::Value;

/// The arguments that ran are the ones in `text`: nothing dropped, repeated or repaired.
pub fn assert_ran_as_sent(text: &str, ran: &Value) {
    let sent: Value = serde_json::from_str(text).expect("a call ran on text that is not JSON");
    assert_eq!(keys_in(text), keys_in(&sent.to_string()), "a call ran with a repeated key");
    assert!(arrived("", &sent, ran), "{sent} ran as {ran}");
}

/// Each key has one colon outside strings.
fn keys_in(json: &str) -> usize {
    let unescaped = json.replace(r"\\", "").replace(r#"\""#, "");
    unescaped.split('"').step_by(2).map(|outside| outside.matches(':').count()).sum()
}

/// Whether `got` is `sent`, up to the changes that the declaration of `key` allows.
pub fn arrived(key: &str, sent: &Value, got: &Value) -> bool {
    match (sent, got) {
        _ if key == "extra" || key == "scores" => same(sent, got),
        (Value::Array(sent), Value::Array(got)) if key == "tags" => {
            sent.len() == got.len() && got.iter().all(|tag| sent.contains(tag))
        }
        (Value::Object(sent), Value::Object(got)) => {
            let known =
                |(key, sent): (&String, _)| got.get(key).is_some_and(|got| arrived(key, sent, got));
            let unsent = |(key, got): (&String, _)| {
                sent.contains_key(key) || arrived(key, &Value::Null, got)
            };
            sent.iter().all(known) && got.iter().all(unsent)
        }
        (Value::Array(sent), Value::Array(got)) => {
            sent.len() == got.len() && sent.iter().zip(got).all(|(a, b)| arrived(key, a, b))
        }
        (Value::Null, _) => match key {
            "boxes" => got == 1,
            "label" => got == "none",
            "loud" => got == false,
            _ => got.is_null(),
        },
        (Value::String(sent), Value::String(got)) => match key {
            "name" | "code" | "codes" => sent.trim() == got,
            "type" | "kind" | "speed" => sent.eq_ignore_ascii_case(got),
            _ => sent == got,
        },
        (Value::Number(sent), Value::Number(got)) => match (key, sent.as_i128()) {
            ("ratio", _) => sent.as_f64().map(|n| n as f32) == got.as_f64().map(|n| n as f32),
            ("km", _) => sent.as_f64() == got.as_f64(),
            (_, Some(whole)) => got.as_i128() == Some(whole),
            (_, None) => {
                sent.as_f64() == got.as_f64() && sent.as_f64().unwrap().abs() < 2_f64.powi(53)
            }
        },
        _ => sent == got,
    }
}

/// Whether two open values differ in no more than the spelling of a number.
fn same(sent: &Value, got: &Value) -> bool {
    match (sent, got) {
        (Value::Object(sent), Value::Object(got)) => {
            let kept = |(key, sent)| got.get::<String>(key).is_some_and(|got| same(sent, got));
            sent.len() == got.len() && sent.iter().all(kept)
        }
        (Value::Array(sent), Value::Array(got)) => {
            sent.len() == got.len() && sent.iter().zip(got).all(|(sent, got)| same(sent, got))
        }
        (Value::Number(sent), Value::Number(got)) if got.is_f64() || sent.is_f64() => {
            sent.as_f64() == got.as_f64()
        }
        (Value::Number(sent), Value::Number(got)) => sent.as_i128() == got.as_i128(),
        _ => sent == got,
    }
}

/// A refusal is short, well-formed and holds nothing that the model sent.
///
/// Neither the guard's sentences nor the tools' declarations have the characters looked for here,
/// and the fuzzer puts them everywhere.
pub fn assert_clean_refusal(outcome: &Outcome) {
    let text = outcome.text();
    assert_eq!(outcome.status(), Status::Refused, "{outcome:?}");
    let foreign = |c: char| !(' '..='}').contains(&c) || "JQXZ!#%&<>@".contains(c);
    assert!(!text.replace("JSON", "").contains(foreign), "an echo in {text}");

    let refusal: Value = serde_json::from_str(text).unwrap();
    assert_eq!(refusal["reason"], outcome.reason().unwrap().to_string());
    let problems = refusal["problems"].as_array().map_or(&[][..], Vec::as_slice);
    assert!(problems.len() <= 20);
    assert!(problems.first().is_none_or(|first| first["reason"] == refusal["reason"]));
    for problem in problems {
        let mut names = problem["path"].as_str().unwrap().split(|c: char| !c.is_alphabetic());
        assert!(names.all(|name| NAMES.split(' ').any(|known| known == name)), "an echo in {text}");
    }
}

/// Every declared key, after the empty name.
const NAMES: &str = " name count integers ratio grid loud hosts byte short word long size tiny \
    small int wide offset route speed label codes type to boxes legs km code due tags step days \
    owner role team user admin scores extra entry file host guests first choice kind floor";
