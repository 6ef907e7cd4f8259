//! A tool's leaf arguments by path, for the conditions of permits and plans.

use serde_json::Value;

use super::{Field, Shape, TAG};

/// A place where a model writes one string, number, boolean or open value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Argument {
    /// As in the threat model: `order.lines[].sku`, or `method(card).number` within a variant.
    pub path: String,
    pub kind: ArgumentKind,
    /// Also set on the parts of a marked argument.
    pub destination: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ArgumentKind {
    Bool,
    Integer,
    Float,
    /// A string, also one for a `parse` type.
    Text,
    /// An enum of unit variants, or the tag of a data enum.
    Choice(Vec<&'static str>),
    Open,
    /// A union of several scalar types.
    Mixed,
}

/// Every leaf argument, in declaration order.
pub(crate) fn arguments(shape: &Shape) -> Vec<Argument> {
    let mut found = Vec::new();
    if let Shape::Object(parameters) = shape {
        list_fields(parameters.fields, "", false, &mut found);
    }
    found
}

fn list_fields(fields: &[Field], prefix: &str, destination: bool, found: &mut Vec<Argument>) {
    for field in fields {
        let path = format!("{prefix}{}", field.name);
        list(field.shape, path, destination || field.rules.destination, found);
    }
}

fn list(shape: &Shape, path: String, destination: bool, found: &mut Vec<Argument>) {
    let kind = match shape {
        Shape::Bool => ArgumentKind::Bool,
        Shape::Integer { .. } => ArgumentKind::Integer,
        Shape::Float { .. } => ArgumentKind::Float,
        Shape::Text | Shape::Parsed(_) => ArgumentKind::Text,
        Shape::Choice(choice) => ArgumentKind::Choice(choice.names().collect()),
        Shape::Optional(inner) => return list(inner, path, destination, found),
        Shape::Newtype(inner) => {
            return list(inner.shape, path, destination || inner.rules.destination, found);
        }
        Shape::List(item) => return list(item, path + "[]", destination, found),
        Shape::Object(object) => {
            return list_fields(object.fields, &(path + "."), destination, found);
        }
        Shape::Tagged(tagged) => {
            let kind = ArgumentKind::Choice(tagged.names().collect());
            found.push(Argument { path: format!("{path}.{TAG}"), kind, destination });
            for variant in tagged.variants {
                let prefix = format!("{path}({}).", variant.name);
                list_fields(variant.fields, &prefix, destination, found);
            }
            return;
        }
    };
    found.push(Argument { path, kind, destination });
}

/// The values of the leaf at `path` in validated `arguments`: one for each item of any list around
/// it, and `None` for each place where it has no value. The result is never empty.
pub(crate) fn values_at<'v>(
    shape: &Shape,
    arguments: &'v Value,
    path: &str,
) -> Vec<Option<&'v Value>> {
    let mut found = Vec::new();
    follow(shape, Some(arguments), &format!(".{path}"), &mut found);
    found
}

/// `rest` is the part of the path below `value`.
fn follow<'v>(
    shape: &Shape,
    value: Option<&'v Value>,
    rest: &str,
    found: &mut Vec<Option<&'v Value>>,
) {
    let Some(value) = value.filter(|value| !value.is_null()) else { return found.push(None) };
    match shape {
        Shape::Optional(shape) | Shape::Newtype(Field { shape, .. }) => {
            follow(shape, Some(value), rest, found);
        }
        Shape::List(shape) => match (rest.strip_prefix("[]"), value.as_array()) {
            (Some(rest), Some(items)) if !items.is_empty() => {
                items.iter().for_each(|item| follow(shape, Some(item), rest, found));
            }
            _ => found.push(None),
        },
        Shape::Object(object) => follow_field(object.fields, value, rest, found),
        Shape::Tagged(_) if rest.strip_prefix('.') == Some(TAG) => found.push(value.get(TAG)),
        Shape::Tagged(tagged) => {
            let position = value[TAG].as_str().and_then(|name| tagged.position(name));
            let variant = position.map(|position| &tagged.variants[position]);
            match variant.and_then(|variant| Some((variant, within(rest, variant.name)?))) {
                Some((variant, rest)) => follow_field(variant.fields, value, rest, found),
                None => found.push(None),
            }
        }
        _ => found.push(rest.is_empty().then_some(value)),
    }
}

fn follow_field<'v>(
    fields: &[Field],
    object: &'v Value,
    rest: &str,
    found: &mut Vec<Option<&'v Value>>,
) {
    let rest = rest.strip_prefix('.').unwrap_or_default();
    let (key, rest) = rest.split_at(rest.find(['.', '[', '(']).unwrap_or(rest.len()));
    match fields.iter().find(|field| field.name == key) {
        Some(field) => follow(field.shape, object.get(key), rest, found),
        None => found.push(None),
    }
}

/// What follows `(variant)` at the start of a path.
fn within<'p>(path: &'p str, variant: &str) -> Option<&'p str> {
    path.strip_prefix('(')?.strip_prefix(variant)?.strip_prefix(')')
}
