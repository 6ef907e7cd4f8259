//! A tool's leaf arguments by path, for the conditions of permits and plans.

use serde_json::Value;

use super::{Field, Shape};

/// A place where a model writes one string, number, boolean or open value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Argument {
    /// As in the threat model: `order.lines[].sku`, or `method(card).number` within a variant.
    pub path: String,
    pub kind: ArgumentKind,
    /// Also set on the parts of a marked argument.
    pub destination: bool,
    /// Also set on the parts of a marked argument.
    pub free: bool,
    /// The path of the innermost option, list or variant around it. Without one, every call has it.
    pub omitted_with: Option<String>,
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

/// What a leaf takes from the fields around it.
#[derive(Clone, Copy, Default)]
struct Around<'a> {
    destination: bool,
    free: bool,
    omitted_with: Option<&'a str>,
}

impl<'a> Around<'a> {
    fn field(self, field: &Field) -> Self {
        let (destination, free) = (field.rules.destination, field.rules.free);
        Self { destination: self.destination || destination, free: self.free || free, ..self }
    }

    fn omittable(self, path: &'a str) -> Self {
        Self { omitted_with: Some(path), ..self }
    }

    fn leaf(self, path: &str, kind: ArgumentKind) -> Argument {
        let Self { destination, free, omitted_with } = self;
        let omitted_with = omitted_with.map(str::to_owned);
        Argument { path: path.to_owned(), kind, destination, free, omitted_with }
    }
}

/// Every leaf argument, in declaration order.
pub(crate) fn arguments(shape: &Shape) -> Vec<Argument> {
    let mut found = Vec::new();
    if let Shape::Object(parameters) = shape {
        list_fields(parameters.fields, "", Around::default(), &mut found);
    }
    found
}

/// Whether `path` is the argument `name` or a part of it. Either may leave out its `[]`.
pub(crate) fn is_within(path: &str, name: &str) -> bool {
    let (path, name) = (path.replace("[]", ""), name.replace("[]", ""));
    path.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '(']))
}

fn list_fields(fields: &[Field], prefix: &str, around: Around, found: &mut Vec<Argument>) {
    for field in fields {
        list(field.shape, &format!("{prefix}{}", field.name), around.field(field), found);
    }
}

fn list(shape: &Shape, path: &str, around: Around, found: &mut Vec<Argument>) {
    let kind = match shape {
        Shape::Bool => ArgumentKind::Bool,
        Shape::Integer { .. } => ArgumentKind::Integer,
        Shape::Float { .. } => ArgumentKind::Float,
        Shape::Text | Shape::Parsed(_) => ArgumentKind::Text,
        Shape::Choice(choice) => ArgumentKind::Choice(choice.names().collect()),
        Shape::Optional(inner) => return list(inner, path, around.omittable(path), found),
        Shape::Newtype(inner) => return list(inner.shape, path, around.field(inner), found),
        Shape::Map(_) | Shape::Any => ArgumentKind::Open,
        Shape::Null => return,
        Shape::Untagged(union) => return list_union(union.variants, path, around, found),
        Shape::List(item) | Shape::Set(item, _) => {
            return list(item, &format!("{path}[]"), around.omittable(path), found);
        }
        Shape::Object(object) => {
            return list_fields(object.fields, &format!("{path}."), around, found);
        }
        Shape::Tagged(tagged) => {
            let kind = ArgumentKind::Choice(tagged.names().collect());
            found.push(around.leaf(&format!("{path}.{}", tagged.tag), kind));
            for variant in tagged.variants {
                let path = format!("{path}({})", variant.name);
                list_fields(variant.fields, &format!("{path}."), around.omittable(&path), found);
            }
            return;
        }
    };
    found.push(around.leaf(path, kind));
}

/// The scalar variants share the union's own path. Each of the others has a path under its name.
fn list_union(variants: &[Field], path: &str, around: Around, found: &mut Vec<Argument>) {
    let (mut scalars, mut others) = (Vec::new(), Vec::new());
    for variant in variants {
        let (path, found) = match is_scalar(variant.shape) {
            true => (path.to_owned(), &mut scalars),
            false => (format!("{path}({})", variant.name), &mut others),
        };
        list(variant.shape, &path, around.field(variant).omittable(&path), found);
    }
    if scalars.len() > 1 {
        let destination = scalars.iter().any(|scalar| scalar.destination);
        let free = scalars.iter().any(|scalar| scalar.free);
        let around = Around { destination, free, omitted_with: Some(path) };
        scalars = vec![around.leaf(path, ArgumentKind::Mixed)];
    }
    found.extend(scalars.into_iter().chain(others));
}

pub(super) fn is_scalar(shape: &Shape) -> bool {
    use Shape::{Bool, Choice, Float, Integer, Parsed, Text};
    matches!(shape.content(), Bool | Integer { .. } | Float { .. } | Text | Parsed(_) | Choice(_))
}

/// The values of the leaf at `path` in validated `arguments`: one for each item of any list around
/// it, and `None` for each place where it has no value. The result is never empty.
///
/// A field that holds `null` in validated arguments is not absent: it clears something. Each leaf
/// in it has the value `null`.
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
    let Some(value) = value.filter(|value| !value.is_null()) else { return found.push(value) };
    match shape {
        Shape::Optional(shape) | Shape::Newtype(Field { shape, .. }) => {
            follow(shape, Some(value), rest, found);
        }
        Shape::List(shape) | Shape::Set(shape, _) => {
            match (rest.strip_prefix("[]"), value.as_array()) {
                (Some(rest), Some(items)) if !items.is_empty() => {
                    for item in items {
                        follow(shape, Some(item).filter(|item| !item.is_null()), rest, found);
                    }
                }
                _ => found.push(None),
            }
        }
        Shape::Object(object) => follow_field(object.fields, value, rest, found),
        Shape::Tagged(tagged) if rest.strip_prefix('.') == Some(tagged.tag) => {
            found.push(value.get(tagged.tag));
        }
        Shape::Tagged(tagged) => {
            let variant = tagged.variant_of(value);
            match variant.and_then(|variant| Some((variant, within(rest, variant.name)?))) {
                Some((variant, rest)) => follow_field(variant.fields, value, rest, found),
                None => found.push(None),
            }
        }
        Shape::Untagged(union) => match union.variant_of(value) {
            Some(variant) if is_scalar(variant.shape) => {
                found.push(rest.is_empty().then_some(value))
            }
            Some(variant) if let Some(rest) = within(rest, variant.name) => {
                follow(variant.shape, Some(value), rest, found);
            }
            _ => found.push(None),
        },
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
