//! The schema, judged by the `jsonschema` crate, and the parser give the same verdict.
//!
//! The only exceptions are in [`the_exceptions`]: the accepted spellings, `trim`, `check`, `parse`,
//! `from`, and the ends of the 64-bit types. The generator writes none of them.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use guarded_tools::__private::{Arg, direct};
use guarded_tools::{Session, block_on};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::fixture::{Everything, ListsInput, Log, NumbersInput, OrderInput, TextsInput, call};
use crate::lenient::lenient;
use crate::real::{OpenInput, PlainInput, TypedInput, UnionsInput, UpdateInput};
use crate::schema::schema;

const CASES: usize = 3000;

/// Values at and around the fixture's bounds.
fn numbers() -> Vec<Value> {
    let text = format!(
        "[0, 1, 2, 5, 6, 9, 10, -1, -2, 100, 101, -100, -101, 255, 256, 65536, 3.0, 3.5, 0.05, 0.1,
          0.2, -1.5, -1.6, {}, {}, {}]",
        u64::from(u32::MAX) + 1,
        i64::MIN,
        i64::MAX,
    );
    serde_json::from_str(&text).unwrap()
}

const STRINGS: &[&str] = &[
    "",
    "a",
    "ab",
    "abc",
    "abcd",
    "abcde",
    "abcdef",
    "яя",
    "🦀",
    "🦀🦀🦀",
    "5",
    "{}",
    "AB-1",
    "CD-22",
    "EF-333",
    "GH-4444",
    "ab-1",
    "AB-1\n",
    "xAB-1",
    "low",
    "post",
    "pickup",
];

struct Generator {
    rng: Rng,
    numbers: Vec<Value>,
}

impl Generator {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn rarely(&mut self) -> bool {
        self.rng.u8(..25) == 0
    }

    fn any(&mut self) -> Value {
        let kind = self.pick(&["string", "number", "boolean", "array", "object"]);
        self.value(&json!({ "type": kind, "items": { "type": "number" }, "properties": {} }))
    }

    /// Mostly of the schema's type, and often valid.
    fn value(&mut self, schema: &Value) -> Value {
        if self.rarely() {
            return self.any();
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.pick(values);
        }
        match schema["type"].as_str() {
            None if schema.get("anyOf").is_none() => self.any(),
            None => {
                let branch = self.pick(schema["anyOf"].as_array().unwrap());
                self.value(&branch)
            }
            Some("null") => Value::Null,
            Some("boolean") => self.rng.bool().into(),
            Some("string") if schema.get("pattern").is_some() && self.rng.u8(..4) > 0 => {
                "AB-1".into()
            }
            Some("string") => self.pick(STRINGS).into(),
            Some("integer" | "number") if self.rng.bool() => self.rng.u8(..6).into(),
            Some("integer" | "number") => {
                self.numbers[self.rng.usize(..self.numbers.len())].clone()
            }
            Some("array") => (0..self.pick(&[0, 1, 1, 1, 2, 2, 3]))
                .map(|_| self.item(&schema["items"]))
                .collect(),
            Some(_) if schema.get("properties").is_none() => (0..self.rng.u8(..4))
                .map(|_| (self.pick(STRINGS), self.item(&schema["additionalProperties"])))
                .collect(),
            Some(_) => self.object(schema),
        }
    }

    fn item(&mut self, schema: &Value) -> Value {
        if self.rarely() { Value::Null } else { self.value(schema) }
    }

    fn object(&mut self, schema: &Value) -> Value {
        let mut entries = Vec::new();
        for (key, property) in schema["properties"].as_object().unwrap() {
            let required =
                schema["required"].as_array().is_some_and(|keys| keys.contains(&json!(key)));
            if required && !self.rarely() {
                entries.push((key.clone(), self.item(property)));
            } else if !required && self.rng.u8(..3) == 0 {
                entries.push((key.clone(), self.value(property)));
            }
        }
        if self.rarely() {
            entries.push(("extra".to_owned(), self.any()));
        }
        self.rng.shuffle(&mut entries);
        entries.into_iter().collect::<Map<_, _>>().into()
    }
}

#[test]
fn generated_values_get_the_same_verdict() {
    let mut generator = Generator { rng: Rng::with_seed(7), numbers: numbers() };
    for tool in ["order", "numbers", "lists", "nothing", "update", "plain", "unions", "open"] {
        let schema = schema(tool);
        let validator = jsonschema::draft202012::new(&schema).unwrap();
        let mut valid = 0;
        for _ in 0..CASES {
            let value = generator.value(&schema);
            let (outcome, received) = call(tool, &value.to_string());
            assert_eq!(
                received.is_some(),
                validator.is_valid(&value),
                "{tool} {value}: {outcome:?}"
            );
            valid += usize::from(received.is_some());
        }
        let both_verdicts_are_common = CASES / 20..CASES - CASES / 20;
        assert!(both_verdicts_are_common.contains(&valid), "{tool}: {valid} valid");
    }
}

/// Whether the checker takes `text`. The direct reader must not differ, and must not give up on
/// valid text either: a session would fall back on the checker, and hide that.
fn both_take<T: Arg + DeserializeOwned>(text: &str) -> bool {
    let checked = serde_json::from_str::<T>(text).ok().map(|input| input.to_json());
    assert_eq!(direct(text, |input: T| input.to_json()).map(|json| *json), checked, "{text}");
    checked.is_some()
}

/// A session reads valid arguments straight into their types, and `Deserialize` never does.
#[test]
fn both_readers_give_the_same_verdict_and_values() {
    let mut generator = Generator { rng: Rng::with_seed(11), numbers: numbers() };
    for (tool, checker_takes) in [
        ("order", both_take::<OrderInput> as fn(&str) -> bool),
        ("numbers", both_take::<NumbersInput>),
        ("lists", both_take::<ListsInput>),
        ("texts", both_take::<TextsInput>),
        ("update", both_take::<UpdateInput>),
        ("plain", both_take::<PlainInput>),
        ("unions", both_take::<UnionsInput>),
        ("open", both_take::<OpenInput>),
        ("typed", both_take::<TypedInput>),
    ] {
        let (schema, mut valid) = (schema(tool), 0);
        for _ in 0..CASES {
            let mut text = generator.value(&schema).to_string();
            let keys = "count priority items byte tags isOn title steps due ids cell payload wait";
            let entry = format!(r#""{}":null,"#, generator.pick(&Vec::from_iter(keys.split(' '))));
            let braces: Vec<_> = text.match_indices("{\"").map(|(at, _)| at + 1).collect();
            if !braces.is_empty() && generator.rng.bool() {
                text.insert_str(generator.pick(&braces), &entry);
            }
            let received = call(tool, &text).1;
            assert_eq!(received.is_some(), checker_takes(&text), "{tool} {text}");
            valid += usize::from(received.is_some());
        }
        assert!(valid > CASES / 50, "{tool}: {valid} valid");
    }
}

/// The arguments as requests and the audit show them, and what the function received with them.
fn shown(tool: &str, arguments: &Value) -> Option<(Value, Value)> {
    let (log, events) = (Arc::new(Log::default()), Arc::new(Mutex::new(Vec::new())));
    let observed = events.clone();
    let session = Session::builder(Everything(log.clone()))
        .observer(move |event| observed.lock().unwrap().extend(event.arguments().cloned()))
        .observe_values()
        .build();
    let _ = block_on(session.call(tool, &arguments.to_string()));
    let received = log.0.lock().unwrap().pop()?;
    Some((events.lock().unwrap().pop().unwrap(), received))
}

#[test]
fn what_is_shown_makes_the_very_values_that_run() {
    let mut generator = Generator { rng: Rng::with_seed(17), numbers: numbers() };
    for tool in "order numbers lists texts update plain unions open typed".split(' ') {
        let (schema, mut valid) = (schema(tool), 0);
        for _ in 0..CASES / 10 {
            let sent = generator.value(&schema);
            let Some((arguments, ran)) = shown(tool, &sent) else { continue };
            assert_eq!(call(tool, &sent.to_string()).1.as_ref(), Some(&ran), "{tool} {sent}");
            assert_eq!(shown(tool, &arguments), Some((arguments, ran)), "{tool} {sent}");
            valid += 1;
        }
        assert!(valid > 0, "{tool}");
    }
}

/// Each member as a server that loses types writes it: in a string, unless it is one.
fn in_strings(arguments: &Value) -> Value {
    let quoted = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let entries = arguments.as_object().into_iter().flatten();
    entries.map(|(key, value)| (key, quoted(value))).collect()
}

#[test]
fn leniency_changes_no_valid_call_and_restores_one_whose_types_were_lost() {
    let mut generator = Generator { rng: Rng::with_seed(13), numbers: numbers() };
    // In the others, some member takes both a string and another type.
    let restorable = ["order", "numbers", "lists", "plain"];
    for tool in restorable.into_iter().chain(["texts", "update", "unions", "open", "typed"]) {
        let (schema, mut valid) = (schema(tool), 0);
        for _ in 0..CASES / 10 {
            let value = generator.value(&schema);
            let relaxed = lenient(tool, &value.to_string()).1;
            let Some(strict) = call(tool, &value.to_string()).1 else { continue };
            assert_eq!(relaxed.as_ref(), Some(&strict), "{tool} {value}");
            if restorable.contains(&tool) {
                let lost = in_strings(&value).to_string();
                assert_eq!(lenient(tool, &lost).1, Some(strict), "{tool} {lost}");
            }
            valid += 1;
        }
        assert!(valid > 0, "{tool}");
    }
}

#[test]
fn the_exceptions() {
    let in_other_case = json!({ "order": { "items": [{ "sku": "AB-1" }], "priority": "LOW" } });
    for (exception, tool, value, runs) in [
        ("null for an optional field", "numbers", json!({ "byte": null }), true),
        ("null for the whole", "nothing", json!(null), true),
        ("an enum value's letter case", "order", in_other_case, true),
        ("a whole float only below 2^53", "numbers", json!({ "big": 1e18 }), false),
        ("trimmed to fit", "texts", json!({ "title": "  abc  " }), true),
        ("trimmed to nothing", "texts", json!({ "title": " " }), false),
        ("check", "texts", json!({ "steps": [2, 1] }), false),
        ("from", "typed", json!({ "wait": -1 }), false),
        ("the end of a 64-bit type", "numbers", json!({ "signed": u64::MAX }), false),
        ("parse", "texts", json!({ "hosts": ["x"] }), false),
    ] {
        assert_eq!(call(tool, &value.to_string()).1.is_some(), runs, "{exception}");
        assert_eq!(jsonschema::draft202012::is_valid(&schema(tool), &value), !runs, "{exception}");
    }
}
