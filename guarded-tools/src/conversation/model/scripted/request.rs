//! A request as a test reads it.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::reading::{Part, Reading};
use crate::Provider;

/// A request that a [`ScriptedModel`](crate::ScriptedModel) got. Every method except
/// [`body`](Self::body) gives the same result for every provider.
#[derive(Clone, Debug)]
pub struct ScriptedRequest {
    provider: Provider,
    json: Arc<str>,
    /// A long test keeps many requests and reads few, and a `Value` is many times its text.
    body: OnceLock<Value>,
}

impl ScriptedRequest {
    pub(super) fn new(provider: Provider, json: &str) -> Self {
        Self { provider, json: json.into(), body: OnceLock::new() }
    }

    /// The body, in the provider's format.
    pub fn body(&self) -> &Value {
        self.body.get_or_init(|| self.json.parse().unwrap_or_default())
    }

    /// Whether `text` is in any string of the request.
    pub fn contains(&self, text: &str) -> bool {
        fn has(value: &Value, text: &str) -> bool {
            match value {
                Value::String(string) => string.contains(text),
                Value::Array(items) => items.iter().any(|item| has(item, text)),
                Value::Object(fields) => fields.values().any(|field| has(field, text)),
                _ => false,
            }
        }
        has(self.body(), text)
    }

    /// The system text, which may be empty.
    pub fn system(&self) -> &str {
        self.read().system
    }

    /// The texts in the user's role, oldest first. Consecutive texts are joined.
    pub fn user_texts(&self) -> Vec<&str> {
        let text = |part| if let Part::User(text) = part { Some(text) } else { None };
        self.read().parts.into_iter().filter_map(text).collect()
    }

    /// The text of each call's result, oldest first.
    pub fn results(&self) -> Vec<&str> {
        self.read().parts.iter().filter_map(Part::result).collect()
    }

    /// The results at the end of the request. Empty if the request ends with the user's text.
    pub fn last_results(&self) -> Vec<&str> {
        let mut results: Vec<_> = self.read().parts.iter().rev().map_while(Part::result).collect();
        results.reverse();
        results
    }

    pub(super) fn read(&self) -> Reading<'_> {
        Reading::of(self.provider, self.body())
    }
}
