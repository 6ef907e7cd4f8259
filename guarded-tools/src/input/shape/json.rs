//! A checked value as JSON again.

use std::cmp::Ordering;

use serde_json::{Map, Value};

use super::json_type::JsonType;
use super::rules::rounded;
use super::{Field, Node, Shape};

impl Node {
    /// The form in which arguments are shown and stored: JSON that checks to the same values again.
    ///
    /// Defaults are written out and absent fields are not. A `parse` value is the text that was
    /// sent, since its `Display` may round or mask it. Sets are sorted.
    pub(crate) fn to_json(&self, shape: &Shape) -> Value {
        match (self, shape.content()) {
            (Self::Null | Self::ExplicitNull, _) => Value::Null,
            (Self::Bool(value), _) => (*value).into(),
            (Self::Unsigned(value), _) => (*value).into(),
            (Self::Negative(value), _) => (*value).into(),
            (Self::Float(value), Shape::Float { single }) => rounded(*value, *single).into(),
            (Self::Float(value), _) => (*value).into(),
            (Self::Text(value), _) => value.as_str().into(),
            (Self::List(items), Shape::Set(item, _)) => {
                sorted(items.iter().map(|node| node.to_json(item)).collect())
            }
            (Self::List(items), shape) => {
                items.iter().map(|node| node.to_json(shape.item().unwrap_or(shape))).collect()
            }
            (Self::Map(entries), shape) => {
                let item = shape.item().unwrap_or(shape);
                entries.iter().map(|(key, node)| (key.as_str(), node.to_json(item))).collect()
            }
            (Self::Variant(at, content), Shape::Untagged(of)) => {
                content.to_json(of.variants[*at as usize].shape)
            }
            (Self::Object(at, _), Shape::Choice(of)) => of.variants[*at as usize].name.into(),
            (Self::Object(at, values), Shape::Tagged(of)) => {
                let variant = &of.variants[*at as usize];
                fields_json(Some((of.tag, variant.name)), variant.fields, values)
            }
            (Self::Object(_, values), Shape::Object(of)) => fields_json(None, of.fields, values),
            _ => self.mismatch(),
        }
    }
}

fn fields_json(tag: Option<(&str, &str)>, fields: &[Field], values: &[Node]) -> Value {
    let present = fields.iter().zip(values).filter(|(_, value)| !value.is_absent());
    entries_json(tag, present.map(|(field, value)| (field.name, value.to_json(field.shape))))
}

/// The JSON of a struct, or of a variant with its tag's key and its name.
pub fn object_json(tag: Option<(&str, &str)>, entries: &mut [(&str, Option<Value>)]) -> Value {
    entries_json(tag, entries.iter_mut().filter_map(|(key, value)| Some((*key, value.take()?))))
}

/// An object that starts with `tag`, a key and a variant's name.
fn entries_json<'a>(
    tag: Option<(&'a str, &str)>,
    entries: impl Iterator<Item = (&'a str, Value)>,
) -> Value {
    let entries = tag.map(|(key, name)| (key, name.into())).into_iter().chain(entries);
    entries.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
}

/// A set's items in one order, however they came.
pub(crate) fn sorted(mut items: Vec<Value>) -> Value {
    items.sort_by(order);
    items.into()
}

fn order(a: &Value, b: &Value) -> Ordering {
    fn entries(object: &Map<String, Value>) -> Vec<(&String, &Value)> {
        let mut entries: Vec<_> = object.iter().collect();
        entries.sort_unstable_by_key(|(key, _)| *key);
        entries
    }
    fn first(mut orders: impl Iterator<Item = Ordering>) -> Ordering {
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Number(a), Value::Number(b)) => {
            let [real_a, real_b] = [a, b].map(|number| number.as_f64().unwrap_or_default());
            real_a.total_cmp(&real_b).then(a.as_i128().cmp(&b.as_i128()))
        }
        (Value::String(a), Value::String(b)) => a.cmp(b),
        (Value::Array(a), Value::Array(b)) => {
            first(a.iter().zip(b).map(|(a, b)| order(a, b))).then(a.len().cmp(&b.len()))
        }
        (Value::Object(a), Value::Object(b)) => {
            let pairs = entries(a).into_iter().zip(entries(b));
            let orders = pairs.map(|(a, b)| a.0.cmp(b.0).then_with(|| order(a.1, b.1)));
            first(orders).then(a.len().cmp(&b.len()))
        }
        _ => JsonType::of(a).cmp(&JsonType::of(b)),
    }
}
