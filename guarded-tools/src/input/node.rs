//! Input that has passed every check.

use std::vec;

use serde_json::{Map, Value};

use super::problem::Path;
use super::{Field, Shape, TAG};

/// A checked value. It only has meaning beside the [`Shape`] that it was checked against.
#[derive(Clone, Debug, Default)]
pub enum Node {
    #[default]
    Null,
    /// A field whose key has not come yet. None is left once its object has been read.
    Unset,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    /// A variant's position, 0 for a struct, and one value for each of its fields.
    Object(u32, Vec<Node>),
}

/// The fields of an object, in declaration order.
pub struct Values(vec::IntoIter<Node>);

impl Values {
    #[inline]
    pub fn take(&mut self) -> Node {
        self.0.next().unwrap_or_default()
    }
}

impl Node {
    #[inline]
    pub(super) fn is_absent(&self) -> bool {
        matches!(self, Self::Null | Self::Unset)
    }

    #[inline]
    pub fn into_object(self) -> (u32, Values) {
        match self {
            Self::Object(variant, values) => (variant, Values(values.into_iter())),
            other => other.mismatch(),
        }
    }

    #[cold]
    pub fn mismatch(&self) -> ! {
        unreachable!("an input is built from the shape that it was checked against")
    }

    /// JSON that checks to this same node again. Defaults are written out, but for a `null` one.
    pub(crate) fn to_json(&self, shape: &Shape) -> Value {
        match (self, shape) {
            (Self::Null, _) => Value::Null,
            (_, Shape::Optional(shape) | Shape::Newtype(Field { shape, .. })) => {
                self.to_json(shape)
            }
            (Self::Bool(value), _) => (*value).into(),
            (Self::Unsigned(value), _) => (*value).into(),
            (Self::Negative(value), _) => (*value).into(),
            (Self::Float(value), _) => (*value).into(),
            (Self::Text(value), _) => value.as_str().into(),
            (Self::List(items), Shape::List(shape)) => {
                items.iter().map(|item| item.to_json(shape)).collect()
            }
            (Self::Object(at, _), Shape::Choice(of)) => of.variants[*at as usize].name.into(),
            (Self::Object(at, values), Shape::Tagged(of)) => {
                let variant = &of.variants[*at as usize];
                fields_json(Some(variant.name), variant.fields, values)
            }
            (Self::Object(_, values), Shape::Object(of)) => fields_json(None, of.fields, values),
            _ => self.mismatch(),
        }
    }
}

fn fields_json(tag: Option<&str>, fields: &[Field], values: &[Node]) -> Value {
    let entries = fields.iter().zip(values);
    entries_json(tag, entries.map(|(field, value)| (field.name, value.to_json(field.shape))))
}

/// An object without its absent fields.
pub(super) fn entries_json<'a>(
    tag: Option<&str>,
    entries: impl Iterator<Item = (&'a str, Value)>,
) -> Value {
    let entries = tag.map(|tag| (TAG, tag.into())).into_iter().chain(entries);
    let present = entries.filter(|(_, value)| !value.is_null());
    present.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
}

/// The path and the text of each `destination` in validated `arguments`, in declaration order.
///
/// A list or an object that is marked as a whole gives each string and number in it.
pub(crate) fn destinations(shape: &Shape, arguments: &Value) -> Vec<(String, String)> {
    let mut found = Vec::new();
    collect(shape, arguments, &Path::Root, false, &mut found);
    found
}

fn collect(
    shape: &Shape,
    value: &Value,
    path: &Path,
    marked: bool,
    found: &mut Vec<(String, String)>,
) {
    let fields = match (shape, value) {
        (_, Value::Null) => return,
        (Shape::Optional(inner), _) => return collect(inner, value, path, marked, found),
        (Shape::Newtype(inner), _) => {
            return collect(inner.shape, value, path, marked || inner.rules.destination, found);
        }
        (Shape::List(inner), Value::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                collect(inner, item, &Path::Index(path, index), marked, found);
            }
            return;
        }
        (Shape::Object(object), _) => object.fields,
        (Shape::Tagged(of), _) => {
            let position = value[TAG].as_str().and_then(|name| of.position(name));
            let fields = position.map_or(&[][..], |position| of.variants[position].fields);
            if fields.is_empty() {
                // Nothing but the variant's name says where this goes.
                return collect(&Shape::Text, &value[TAG], path, marked, found);
            }
            fields
        }
        _ => {
            if marked {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                found.push((path.to_string(), text));
            }
            return;
        }
    };
    for field in fields {
        let marked = marked || field.rules.destination;
        collect(field.shape, &value[field.name], &Path::Key(path, field.name), marked, found);
    }
}
