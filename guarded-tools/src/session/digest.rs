//! Digests that are the same in every build, since a store keeps them across deploys.
//!
//! They are not cryptographic, and need not be. A model can aim only at [`Digest::of_call`], where a
//! collision refuses a call and never approves one.

use std::fmt::{Display, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::hex;
use crate::input::{Field, Object, Rules, Shape};
use crate::policy::Authority;
use crate::tool::{ToolDecl, ToolInfo};

/// FNV-1a, 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Digest(#[serde(with = "hex")] u128);

impl Digest {
    const START: Self = Self(0x6c62272e_07bb0142_62b82175_6295c58d);

    pub fn of_call(tool: &str, arguments: &Value) -> Self {
        let mut digest = Self::START;
        digest.add(tool).json(arguments);
        digest
    }

    /// Descriptions count: "in cents" can become "in euros" with no other change.
    pub fn of_declaration(tool: ToolInfo) -> Self {
        let ToolDecl {
            name,
            description,
            notes: _,
            authority,
            data_scope: _,
            timeout,
            capabilities,
            input,
            has_authorize,
            has_preview,
        } = tool.decl;
        let mut digest = Self::START;
        digest.add(name).add(description).add(tool.data_scope().as_str()).authority(authority);
        digest.maybe(timeout.map(|limit| limit.as_nanos())).add(has_authorize).add(has_preview);
        digest.add(capabilities.len());
        for capability in *capabilities {
            digest.add(capability.name).authority(&capability.authority);
        }
        digest.shape(input);
        digest
    }

    fn authority(&mut self, authority: &Authority) {
        self.add(authority.irreversible).add(authority.external_data).list(authority.permissions);
    }

    fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Bool => _ = self.add("bool"),
            Shape::Integer { min, max } => _ = self.add("integer").add(min).add(max),
            Shape::Float { single } => _ = self.add("float").add(single),
            Shape::Text => _ = self.add("text"),
            Shape::Parsed(parser) => _ = self.add("parsed").add(parser.name()),
            Shape::Optional(inner) => self.add("optional").shape(inner),
            Shape::List(inner) => self.add("list").shape(inner),
            Shape::Object(object) => self.add("object").object(object),
            Shape::Newtype(inner) => self.add("newtype").field(inner),
            Shape::Choice(of) | Shape::Tagged(of) => {
                self.add("enum").add(of.doc).add(of.variants.len());
                of.variants.iter().for_each(|variant| self.add(variant.name).object(variant));
            }
        }
    }

    fn object(&mut self, object: &Object) {
        self.add(object.doc).list(object.at_least_one).add(object.fields.len());
        object.fields.iter().for_each(|field| self.add(field.name).field(field));
    }

    fn field(&mut self, field: &Field) {
        let Rules {
            trim,
            min_len,
            max_len,
            pattern,
            min,
            max,
            min_items,
            max_items,
            default,
            check,
            destination,
        } = field.rules;
        self.add(field.doc).add(trim).add(destination).add(check.is_some());
        self.maybe(*min_len).maybe(*max_len).maybe(*min_items).maybe(*max_items);
        self.maybe(pattern.map(|pattern| pattern().as_str()));
        for bound in [min, max] {
            self.maybe(bound.map(|bound| bound.whole));
            self.maybe(bound.map(|bound| bound.real.to_bits()));
        }
        self.add(default.is_some()).json(&field.rules.constant_default().unwrap_or_default());
        self.shape(field.shape);
    }

    /// Neither the order of keys nor the spelling of a float counts: serde_json's features decide
    /// those.
    fn json(&mut self, value: &Value) {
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

    fn list(&mut self, items: &[impl Display]) -> &mut Self {
        items.iter().fold(self.add(items.len()), |digest, item| digest.add(item))
    }

    fn maybe(&mut self, item: Option<impl Display>) -> &mut Self {
        self.list(item.as_slice())
    }

    fn add(&mut self, item: impl Display) -> &mut Self {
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
