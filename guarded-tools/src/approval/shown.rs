//! A model's text in the form that is safe for a screen, beside the form that it has.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::text::{Revealed, RevealedLines};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Shown {
    raw: String,
    safe: String,
}

impl Shown {
    pub fn line(raw: String) -> Self {
        Self { safe: Revealed(&raw).to_string(), raw }
    }

    pub fn lines(raw: String) -> Self {
        Self { safe: RevealedLines(&raw).to_string(), raw }
    }

    pub fn raw(&self) -> &str {
        &self.raw
    }

    pub fn safe(&self) -> &str {
        &self.safe
    }
}

impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.safe)
    }
}

/// Serializes `value` with each string and key made safe.
pub(super) fn revealed<S: Serializer>(
    value: impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    fn reveal(value: Value) -> Value {
        let text = |text: String| RevealedLines(&text).to_string();
        match value {
            Value::String(string) => text(string).into(),
            Value::Array(items) => items.into_iter().map(reveal).collect(),
            Value::Object(entries) => {
                entries.into_iter().map(|(k, v)| (text(k), reveal(v))).collect()
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => value,
        }
    }
    reveal(serde_json::to_value(value).map_err(serde::ser::Error::custom)?).serialize(serializer)
}
