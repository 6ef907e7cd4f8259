//! The rules that run a user's code: `check`, `from`, and the bounds of a `parse` type.

use crate::Reason;
use crate::input::refusal::problem::{Path, Refusal};
use crate::input::shape::{Field, Node, Object, Shape, TextBounds, Union};

/// Runs the field's own `check`, and says whether the value passed.
pub(crate) fn run_check(field: &Field, node: &Node, path: &Path, refusal: &mut Refusal) -> bool {
    let Some(Err(allowed)) = field.rules.check.map(|check| check(node.clone())) else {
        return true;
    };
    refusal.add(path, Reason::InvalidValue, || allowed.to_owned());
    false
}

/// Runs the checks of the newtypes that `shape` is made of, from the inside out.
pub(crate) fn within(shape: &Shape, node: &Node, path: &Path, refusal: &mut Refusal) -> bool {
    match (shape, node) {
        (Shape::Optional(_), Node::Null) => true,
        (Shape::Optional(inner), Node::ExplicitNull) if inner.is_optional() => {
            within(inner, &Node::Null, path, refusal)
        }
        (Shape::Optional(inner), _) => within(inner, node, path, refusal),
        (Shape::Newtype(inner), _) => content(inner, node, path, refusal),
        _ => true,
    }
}

/// Runs every check on the content of a newtype or of an untagged variant.
pub(crate) fn content(field: &Field, node: &Node, path: &Path, refusal: &mut Refusal) -> bool {
    within(field.shape, node, path, refusal)
        && (node.is_absent() || run_check(field, node, path, refusal))
        && converts(field, node, path, refusal)
}

fn converts(mirror: &Field, node: &Node, path: &Path, refusal: &mut Refusal) -> bool {
    let Some(Err(error)) = mirror.rules.convert.map(|convert| convert(node.clone())) else {
        return true;
    };
    // The error may quote the value, so the model does not get it.
    refusal.cause.get_or_insert_with(|| format!("`{path}` does not convert: {error}"));
    let allowed =
        || "another value: this one has the right form, and the tool cannot use it".into();
    refusal.add(path, Reason::InvalidValue, allowed);
    false
}

/// Fails if the bounds of a `parse` type make no sense, which no compiler can tell.
pub(crate) fn declaration(shape: &Shape) -> Result<(), Refusal> {
    let Some(cause) = mistake_in(shape) else { return Ok(()) };
    let mut refusal = Refusal::default();
    let allowed = || "nothing, until the tool's author mends its declaration".to_owned();
    refusal.add(&Path::Root, Reason::ToolFailed, allowed);
    refusal.cause = Some(cause);
    Err(refusal)
}

fn mistake_in(shape: &Shape) -> Option<String> {
    match shape.leaf() {
        Shape::Newtype(inner) => mistake(inner),
        Shape::Object(Object { fields, .. }) | Shape::Untagged(Union { variants: fields, .. }) => {
            fields.iter().find_map(mistake)
        }
        Shape::Tagged(tagged) => {
            tagged.variants.iter().flat_map(|variant| variant.fields).find_map(mistake)
        }
        _ => None,
    }
}

fn mistake(field: &Field) -> Option<String> {
    let (Some(bounds), Shape::Parsed(parser)) = (&field.rules.text_bounds, field.shape.leaf())
    else {
        return mistake_in(field.shape);
    };
    let (TextBounds { min, max, .. }, name) = (bounds, field.name);
    for (key, bound) in [("min", min), ("max", max)] {
        if let Some(bound) = bound.filter(|bound| !(parser.accepts)(bound)) {
            return Some(format!("`{key} = {bound:?}` of `{name}` is no valid {}", parser.name()));
        }
    }
    let unreachable = min.or(*max).is_some_and(|bound| !bounds.contains(bound));
    unreachable.then(|| format!("no `{name}` lies between its `min` and its `max`"))
}
