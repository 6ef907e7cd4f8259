//! The destinations in a call, for the human who approves it.

use serde_json::Value;

use crate::input::refusal::problem::Path;
use crate::input::shape::{Field, Object, Shape, Variants};

/// The path and the text of each `destination` in validated `arguments`, in declaration order.
///
/// A list or an object that is marked as a whole gives each string and number in it. Where an
/// enum's variant is part of the destination, the path names it: `to(group).id`.
pub(crate) fn destinations(shape: &Shape, arguments: &Value) -> Vec<(String, String)> {
    let mut found = Found::default();
    found.value(shape, arguments, &Path::Root, false);
    found.0
}

#[derive(Default)]
struct Found(Vec<(String, String)>);

impl Found {
    fn value(&mut self, shape: &Shape, value: &Value, path: &Path, marked: bool) {
        match (shape, value) {
            (Shape::Optional(inner), _) => self.value(inner, value, path, marked),
            (Shape::Newtype(inner), _) => self.field(inner, value, path, marked),
            (Shape::List(inner) | Shape::Set(inner, _), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    if !(item.is_null() && inner.is_optional()) {
                        self.value(inner, item, &Path::Index(path, index), marked);
                    }
                }
            }
            (Shape::Object(object), _) => self.fields(object, value, path, marked),
            (Shape::Tagged(tagged), _) => {
                let Some(variant) = tagged.variant_of(value) else { return };
                let named = Path::Variant(path, variant.name);
                let inner = if marked || shares_a_key(tagged, variant) { &named } else { path };
                self.variant(variant.name, path, marked, |found| {
                    found.fields(variant, value, inner, marked);
                });
            }
            (Shape::Untagged(union), _) => {
                let Some(variant) = union.variant_of(value) else { return };
                let named = Path::Variant(path, variant.name);
                self.variant(variant.name, path, marked, |found| {
                    found.field(variant, value, &named, marked);
                });
            }
            _ if marked && !value.is_null() => {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                self.0.push((path.to_string(), text));
            }
            _ => {}
        }
    }

    fn field(&mut self, field: &Field, value: &Value, path: &Path, marked: bool) {
        self.value(field.shape, value, path, marked || field.rules.destination);
    }

    fn fields(&mut self, object: &Object, value: &Value, path: &Path, marked: bool) {
        for field in object.fields {
            // Any other `null` is the unit variant of an untagged enum, and has a name.
            let is_none = |value: &&Value| value.is_null() && field.shape.clears();
            if let Some(value) = value.get(field.name).filter(|value| !is_none(value)) {
                self.field(field, value, &Path::Key(path, field.name), marked);
            }
        }
    }

    /// If `content` finds nothing in a marked variant, only its name says where the call goes.
    fn variant(&mut self, name: &str, path: &Path, marked: bool, content: impl FnOnce(&mut Self)) {
        let before = self.0.len();
        content(self);
        if marked && self.0.len() == before {
            self.0.push((path.to_string(), name.to_owned()));
        }
    }
}

/// Whether a path into `variant` could also be one into another variant.
fn shares_a_key(tagged: &Variants, variant: &Object) -> bool {
    let others = tagged.variants.iter().filter(|other| other.name != variant.name);
    let mut keys = others.flat_map(|other| other.fields).map(|field| field.name);
    keys.any(|key| variant.fields.iter().any(|field| field.name == key))
}
