//! `.lenient()`: rewrites values that have lost their type, where the declaration leaves one reading.
//!
//! It works on the text, so numbers keep their digits, and repeated and unknown keys stay for the
//! checker to refuse. It goes only as deep as the declaration does, and reads each byte once at each
//! of those levels.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::input::shape::json_type::JsonType;
use crate::input::shape::{Field, Shape};

/// The arguments with every lenient rule applied, or `None` if none applies.
pub(crate) fn relax(shape: &Shape, arguments: &str) -> Option<String> {
    value(shape, one_value(arguments)?)
}

/// `text` without the white space around it, if it is one JSON value.
fn one_value(text: &str) -> Option<&str> {
    serde_json::from_str::<&RawValue>(text).ok().map(RawValue::get)
}

fn json_type(json: &str) -> JsonType {
    match json.as_bytes().first() {
        Some(b'n') => JsonType::Null,
        Some(b't' | b'f') => JsonType::Bool,
        Some(b'"') => JsonType::String,
        Some(b'[') => JsonType::Array,
        Some(b'{') => JsonType::Object,
        _ => JsonType::Number,
    }
}

/// A field's value or an item, which `optional` says may be `null`.
fn member(shape: &Shape, optional: bool, json: &str) -> Option<String> {
    // Where `null` clears something, an empty string might or might not mean it.
    let means_null = json == r#""null""# || json == r#""""# && !shape.keeps_null();
    if means_null && (optional || shape.keeps_null()) && !shape.takes(JsonType::String) {
        return Some("null".to_owned());
    }
    value(shape, json)
}

fn value(shape: &Shape, json: &str) -> Option<String> {
    let (shape, sent) = (shape.content(), json_type(json));
    match (shape, sent) {
        (_, JsonType::Null) => None,
        _ if shape.takes(sent) => inside(shape, json),
        (Shape::Untagged(union), _) => quoted_object(shape, json).or_else(|| {
            let mut readings = union.variants.iter().filter_map(|of| value(of.shape, json));
            readings.next().filter(|_| readings.next().is_none())
        }),
        (Shape::Parsed(_), JsonType::Number) => Some(format!("\"{json}\"")),
        (_, JsonType::String) => {
            let text: String = serde_json::from_str(json).ok()?;
            let text = text.trim();
            unquoted(shape, text).or_else(|| one_item(shape, json).filter(|_| is_plain_item(text)))
        }
        _ => one_item(shape, json),
    }
}

/// The number, boolean, list or object that a string holds, if the shape takes it.
fn unquoted(shape: &Shape, text: &str) -> Option<String> {
    let boolean = ["true", "false"].into_iter().find(|word| text.eq_ignore_ascii_case(word));
    let json = boolean.or_else(|| one_value(text)).filter(|json| shape.takes(json_type(json)))?;
    Some(inside(shape, json).unwrap_or_else(|| json.to_owned()))
}

/// The object that a string holds. Its keys tell its variant, however many of them are objects.
fn quoted_object(union: &Shape, json: &str) -> Option<String> {
    let text: String = serde_json::from_str(json).ok()?;
    unquoted(union, Some(text.trim()).filter(|text| json_type(text) == JsonType::Object)?)
}

fn one_item(shape: &Shape, json: &str) -> Option<String> {
    let (Shape::List(item) | Shape::Set(item, _)) = shape else { return None };
    let relaxed = value(item, json);
    (relaxed.is_some() || item.takes(json_type(json)))
        .then(|| format!("[{}]", relaxed.as_deref().unwrap_or(json)))
}

/// Whether a string can only be one item: it is neither empty nor a list that was cut off, lost its
/// quotes or was written in another language. `[draft] Notes` is plain.
fn is_plain_item(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('[') else { return !matches!(text, "" | "null") };
    let is_unquoted_list = rest.ends_with(']') && rest.contains(',');
    rest.contains(']') && !is_unquoted_list && !rest.trim_start().starts_with(['"', '\'', '{', '['])
}

/// Relaxes the parts of a value that has the right type.
fn inside(shape: &Shape, json: &str) -> Option<String> {
    match (shape, json_type(json)) {
        (Shape::List(item) | Shape::Set(item, _), _) => {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            let items = items.iter().map(|raw| (String::new(), raw.get(), Some((*item, false))));
            Some(format!("[{}]", rewritten(items)?))
        }
        (Shape::Object(_) | Shape::Tagged(_) | Shape::Map(_), _) => {
            object(shape, &serde_json::from_str::<Entries>(json).ok()?.0)
        }
        (Shape::Untagged(union), JsonType::Object) => {
            let Entries(entries) = serde_json::from_str(json).ok()?;
            let keys: Vec<&str> = entries.iter().map(|(key, _)| key.as_str()).collect();
            value(union.variant_with(JsonType::Object, &keys)?.shape, json)
        }
        (Shape::Untagged(union), sent) => value(union.variant_with(sent, &[])?.shape, json),
        _ => None,
    }
}

fn object(shape: &Shape, entries: &[(String, &RawValue)]) -> Option<String> {
    let fields: &[Field] = match shape {
        Shape::Object(object) => object.fields,
        Shape::Tagged(tagged) => {
            let (_, tag) = entries.iter().find(|(key, _)| key == tagged.tag)?;
            let name: String = serde_json::from_str(tag.get()).ok()?;
            tagged.variants[tagged.position(&name)?].fields
        }
        _ => &[],
    };
    let entries = entries.iter().map(|(key, raw)| {
        let field = fields.iter().find(|field| field.name == key);
        let declared = field.map(|field| (field.shape, field.rules.default.is_some()));
        let declared = declared.or(shape.item().map(|item| (item, false)));
        (format!("{}:", Value::from(key.as_str())), raw.get(), declared)
    });
    Some(format!("{{{}}}", rewritten(entries)?))
}

/// Joins the parts of a list or an object, unless none of them changes. Each is the text before a
/// value, the value, and if it is declared, its shape and whether it has a default.
fn rewritten<'a>(
    parts: impl Iterator<Item = (String, &'a str, Option<(&'a Shape, bool)>)>,
) -> Option<String> {
    let (mut text, mut changed) = (String::new(), false);
    for (before, json, declared) in parts {
        let relaxed = declared.and_then(|(shape, has_default)| {
            member(shape, has_default || shape.is_optional(), json)
        });
        changed |= relaxed.is_some();
        let separator = if text.is_empty() { "" } else { "," };
        text.extend([separator, &before, relaxed.as_deref().unwrap_or(json)]);
    }
    changed.then_some(text)
}

/// An object with its repeated keys, and its values as they were written.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
