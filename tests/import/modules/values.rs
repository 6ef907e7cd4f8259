//! Random values that mostly fit a JSON Schema, and otherwise just miss it.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub struct Values<'a> {
    pub root: &'a Value,
    pub rng: Rng,
}

impl Values<'_> {
    pub fn of(&mut self, schema: &Value, depth: usize) -> Value {
        if depth > 0 && self.rng.u8(..14) == 0 || depth > 6 {
            return self.any();
        }
        let schema = self.flat(schema);
        let listed = ["enum", "examples"].iter().find_map(|keyword| schema[keyword].as_array());
        if let Some(value) = schema.get("const").or_else(|| self.rng.choice(listed?)) {
            return value.clone();
        }
        let types = schema["type"].as_array().and_then(|types| self.rng.choice(types));
        match types.unwrap_or(&schema["type"]).as_str() {
            Some("null") => Value::Null,
            Some("boolean") => self.rng.bool().into(),
            Some("integer" | "number") => self.number(&schema),
            Some("string") => "é".repeat(self.count(&schema, ["minLength", "maxLength"])).into(),
            Some("array") => {
                let count = self.count(&schema, ["minItems", "maxItems"]);
                (0..count).map(|_| self.of(&schema["items"], depth + 1)).collect()
            }
            Some(_) => self.object(&schema, depth),
            None => self.any(),
        }
    }

    /// The schema with its reference, all of `allOf` and one of its alternatives merged in.
    fn flat(&mut self, schema: &Value) -> Value {
        let mut flat = if schema.is_object() { schema.clone() } else { json!({}) };
        let pointer = schema["$ref"].as_str().map(|to| to[1..].replace("%20", " "));
        let mut parts = Vec::from_iter(pointer.and_then(|pointer| self.root.pointer(&pointer)));
        parts.extend(schema["allOf"].as_array().into_iter().flatten());
        for keyword in ["anyOf", "oneOf"] {
            parts.extend(schema[keyword].as_array().and_then(|all| self.rng.choice(all)));
        }
        for part in parts {
            merge(&mut flat, self.flat(part));
        }
        flat
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let Some(properties) = schema["properties"].as_object().filter(|all| !all.is_empty())
        else {
            let count = if depth == 0 { 0 } else { self.rng.usize(..3) };
            let values = &schema["additionalProperties"];
            return (0..count).map(|n| (format!("k.{n}"), self.of(values, depth + 1))).collect();
        };
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let mut object = Map::new();
        for (key, schema) in properties {
            let in_twenty = if required.contains(&json!(key)) { 19 } else { 7 };
            if self.rng.u8(..20) < in_twenty {
                object.insert(key.clone(), self.of(schema, depth + 1));
            }
        }
        object.into()
    }

    fn number(&mut self, schema: &Value) -> Value {
        let keywords = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
        let bounds = keywords.iter().filter_map(|keyword| schema[keyword].as_f64());
        let near: Vec<_> = bounds.filter(|bound| bound.abs() < 1e15).chain([1.0, 5.0]).collect();
        let step = self.rng.choice([0.0, 0.0, 0.0, 1.0, 1.0, -1.0, 0.5]).unwrap();
        let number = self.rng.choice(near).unwrap() + step;
        if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
    }

    fn count(&mut self, schema: &Value, keywords: [&str; 2]) -> usize {
        let bounds = keywords.iter().filter_map(|keyword| schema[keyword].as_u64());
        let near = bounds.flat_map(|bound| [bound.saturating_sub(1), bound, bound + 1]);
        self.rng.choice(near.chain([0, 1, 1, 2, 2]).collect::<Vec<_>>()).unwrap() as usize
    }

    fn any(&mut self) -> Value {
        let all = json!([null, true, -3, 2.5, "", "word", [], [1], ["a", null], {}]);
        self.rng.choice(all.as_array().unwrap()).unwrap().clone()
    }
}

fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            for (key, value) in from {
                let is_required = key == "required";
                match (into.entry(key).or_insert(Value::Null), value) {
                    (Value::Array(keys), Value::Array(more)) if is_required => keys.extend(more),
                    (into, value) => merge(into, value),
                }
            }
        }
        (into, from) => *into = from,
    }
}
