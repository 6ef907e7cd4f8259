//! The part of a call that an "always" holds later calls to.

use serde_json::{Value, json};

use super::lookup::{is_scalar, is_within};
use super::model::Part;
use super::{Field, Shape};

/// Validated `arguments` without what is `free`, and without the arguments named in `except`.
///
/// All else keeps its structure, so two results are equal only if the calls agree in their variants,
/// the lengths of their lists and what they leave out.
pub(crate) fn pinned(shape: &Shape, arguments: &Value, except: &[String]) -> Value {
    match shape {
        Shape::Object(parameters) => Pins { except }.fields(parameters.fields, arguments, ""),
        _ => arguments.clone(),
    }
}

struct Pins<'a> {
    except: &'a [String],
}

impl Pins<'_> {
    fn fields(&self, fields: &[Field], object: &Value, prefix: &str) -> Value {
        let Some(entries) = object.as_object() else { return object.clone() };
        let kept = entries.iter().filter_map(|(key, value)| {
            let path = format!("{prefix}{key}");
            let value = match fields.iter().find(|field| field.name == key) {
                Some(field) => self.field(field, value, &path)?,
                None => value.clone(),
            };
            Some((key.clone(), value))
        });
        Value::Object(kept.collect())
    }

    fn field(&self, field: &Field, value: &Value, path: &str) -> Option<Value> {
        (!is_free(field) && !self.excepts(path)).then(|| self.value(field.shape, value, path))
    }

    fn value(&self, shape: &Shape, value: &Value, path: &str) -> Value {
        if !shape.has(Part::Free) && !self.except.iter().any(|name| is_within(name, path)) {
            return value.clone();
        }
        match (shape.content(), value) {
            (Shape::List(item) | Shape::Set(item, _), Value::Array(items)) => {
                items.iter().map(|value| self.value(item, value, path)).collect()
            }
            (Shape::Object(object), _) => self.fields(object.fields, value, &format!("{path}.")),
            (Shape::Tagged(tagged), _) if let Some(variant) = tagged.variant_of(value) => {
                let prefix = format!("{path}({}).", variant.name);
                let mut kept = self.fields(variant.fields, value, &prefix);
                if self.excepts(&format!("{path}.{}", tagged.tag)) {
                    kept[tagged.tag] = Value::Null;
                }
                kept
            }
            // What is left of two variants may look alike, so the variant's name is kept too.
            (Shape::Untagged(union), _) if let Some(variant) = union.variant_of(value) => {
                let path = match is_scalar(variant.shape) {
                    true => path.to_owned(),
                    false => format!("{path}({})", variant.name),
                };
                json!({ variant.name: self.field(variant, value, &path) })
            }
            _ => value.clone(),
        }
    }

    fn excepts(&self, path: &str) -> bool {
        self.except.iter().any(|name| is_within(path, name))
    }
}

/// A free newtype frees the options and lists of it too.
fn is_free(field: &Field) -> bool {
    let mut shape = field.shape;
    while let Shape::Optional(inner) | Shape::List(inner) | Shape::Set(inner, _) = shape {
        shape = inner;
    }
    field.rules.free || matches!(shape, Shape::Newtype(inner) if is_free(inner))
}
