//! Digests that are the same in every build, since a store keeps them across deploys.
//!
//! They are not cryptographic, and need not be. A model can aim only at [`Digest::of_call`], where a
//! collision refuses a call and never approves one.

use std::fmt::{Display, Write};

use serde_json::Value;

/// FNV-1a, 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest(pub u128);

impl Digest {
    pub const START: Self = Self(0x6c62272e_07bb0142_62b82175_6295c58d);

    pub fn of_call(tool: &str, arguments: &Value) -> Self {
        let mut digest = Self::START;
        digest.add(tool).json(arguments);
        digest
    }

    /// Neither the order of keys nor the spelling of a float counts: serde_json's features decide
    /// those.
    pub fn json(&mut self, value: &Value) {
        match value {
            Value::Array(items) => {
                self.add("array").add(items.len());
                items.iter().for_each(|item| self.json(item));
            }
            Value::Object(entries) => {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_unstable_by_key(|(key, _)| *key);
                self.add("object").add(entries.len());
                entries.into_iter().for_each(|(key, value)| self.add(key).json(value));
            }
            Value::String(text) => _ = self.add("string").add(text),
            Value::Number(number) if number.is_f64() => {
                self.add("float").maybe(number.as_f64().map(f64::to_bits));
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => _ = self.add(value),
        }
    }

    pub fn list(&mut self, items: &[impl Display]) -> &mut Self {
        items.iter().fold(self.add(items.len()), |digest, item| digest.add(item))
    }

    pub fn maybe(&mut self, item: Option<impl Display>) -> &mut Self {
        self.list(item.as_slice())
    }

    pub fn add(&mut self, item: impl Display) -> &mut Self {
        let _ = write!(self, "{item}");
        // No UTF-8 text has this byte, so it keeps neighbours apart.
        self.byte(0xff);
        self
    }

    fn byte(&mut self, byte: u8) {
        self.0 = (self.0 ^ u128::from(byte)).wrapping_mul((1 << 88) + 0x13b);
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        text.bytes().for_each(|byte| self.byte(byte));
        Ok(())
    }
}
