//! Whether a rule fits its field. Expansions assert these in constants, since a macro cannot tell
//! what type an alias stands for, or what value a constant has.

use super::model::Part;
use super::scalar::{integer_fits, real_fits};
use super::{Bound, Field, Rules, Shape};

pub const fn text(field: &Field) -> bool {
    matches!(field.shape.leaf(), Shape::Text | Shape::Parsed(_))
}

pub const fn number(field: &Field) -> bool {
    matches!(field.shape.leaf(), Shape::Integer { .. } | Shape::Float { .. })
}

pub const fn list(field: &Field) -> bool {
    field.shape.present().item().is_some()
}

/// Whether the field has `open` exactly if its own type is a map or any value. An `#[input]` type
/// says so on its own fields.
pub const fn open(field: &Field) -> bool {
    const fn is_open(shape: &Shape) -> bool {
        match shape {
            Shape::Map(_) | Shape::Any => true,
            Shape::Optional(inner) | Shape::List(inner) | Shape::Set(inner, _) => is_open(inner),
            Shape::Newtype(mirror) if mirror.rules.convert.is_some() => is_open(mirror.shape),
            _ => false,
        }
    }
    is_open(field.shape) == field.rules.open.is_some()
}

/// Whether no destination is open, or within something open.
pub const fn destinations_are_closed(field: &Field) -> bool {
    let Field { shape, rules, .. } = field;
    !(rules.destination && shape.has(Part::Open) || rules.open.is_some() && shape.has_destination())
}

/// Whether no destination is free, within something free, or has a free part.
pub const fn destinations_are_pinned(field: &Field) -> bool {
    let Field { shape, rules, .. } = field;
    !(rules.destination && (rules.free || shape.has(Part::Free))
        || rules.free && shape.has_destination())
}

pub const fn has_nothing_free(shape: &Shape) -> bool {
    !shape.has(Part::Free)
}

/// Whether no item of a set has a default that could differ between two readings of one call.
pub const fn set_items_are_fixed(field: &Field) -> bool {
    !field.shape.has(Part::ComputedDefault)
}

/// Whether a Rust value of the field's type can be written as JSON, which a `from` type cannot.
pub const fn has_no_conversion(field: &Field) -> bool {
    !field.shape.has(Part::Conversion)
}

/// Whether no JSON value fits both this variant of an untagged enum and an earlier one.
pub const fn distinct(shape: &Shape, position: usize) -> bool {
    let Shape::Untagged(union) = shape else { return true };
    const_for!(earlier in union.variants.split_at(position).0 => {
        if !earlier.shape.excludes(union.variants[position].shape) {
            return false;
        }
    });
    true
}

/// Whether each value of `one_of` has the field's type and is within its bounds.
pub const fn listed(field: &Field, literals: &[Literal]) -> bool {
    let rules =
        &Rules { texts: &[], numbers: &[], default: None, text_bounds: None, ..*field.rules };
    const_for!(literal in literals => {
        if !(text(field) || number(field)) || !fits(field.shape.leaf(), rules, *literal) {
            return false;
        }
    });
    true
}

pub const fn optional(field: &Field) -> bool {
    !field.is_required()
}

/// Whether the field's type can hold `bound`.
pub const fn bound(field: &Field, bound: Bound) -> bool {
    // A field that is no number has that error already.
    !number(field) || bound_fits(field.shape.leaf(), &Rules::NONE, bound)
}

pub const fn range(field: &Field) -> bool {
    match (field.rules.min, field.rules.max) {
        (Some(min), Some(max)) => min.whole <= max.whole && min.real <= max.real,
        _ => true,
    }
}

pub const fn lengths(field: &Field) -> bool {
    ordered(field.rules.min_len, field.rules.max_len)
}

pub const fn items(field: &Field) -> bool {
    ordered(field.rules.min_items, field.rules.max_items)
}

const fn ordered(low: Option<usize>, high: Option<usize>) -> bool {
    !matches!((low, high), (Some(low), Some(high)) if low > high)
}

const fn bound_fits(shape: &Shape, rules: &Rules, value: Bound) -> bool {
    match *shape {
        Shape::Integer { .. } => value.is_whole() && integer_fits(value.whole, shape, rules),
        Shape::Float { single } => real_fits(value.real, single, rules),
        _ => false,
    }
}

/// A default or an allowed value that is known at compile time.
#[derive(Clone, Copy)]
pub enum Literal {
    /// A bare `default`.
    Empty,
    Bool,
    Number(Bound),
    Text(&'static str),
}

/// Whether the default has the field's type and is within its bounds.
pub const fn default(field: &Field, literal: Literal) -> bool {
    fits(field.shape, field.rules, literal)
}

const fn fits(shape: &Shape, rules: &Rules, literal: Literal) -> bool {
    match (literal, shape) {
        (Literal::Empty, Shape::Text) => fits(shape, rules, Literal::Text("")),
        (Literal::Empty, Shape::List(_) | Shape::Set(..) | Shape::Map(_)) => {
            ordered(rules.min_items, Some(0))
        }
        (
            Literal::Empty,
            Shape::Newtype(_) | Shape::Object(_) | Shape::Tagged(_) | Shape::Untagged(_),
        ) => !shape.has(Part::Conversion),
        (Literal::Empty, Shape::Integer { .. } | Shape::Float { .. }) => {
            bound_fits(shape, rules, Bound::whole(0))
        }
        (Literal::Empty, _) | (Literal::Bool, Shape::Bool) | (_, Shape::Any) => true,
        (_, Shape::Optional(shape)) => fits(shape, rules, literal),
        (_, Shape::Newtype(inner)) => default(inner, literal),
        (_, Shape::Untagged(union)) => {
            let mut any = false;
            const_for!(variant in union.variants => { any |= default(variant, literal) });
            any
        }
        (Literal::Number(value), shape) => bound_fits(shape, rules, value),
        (Literal::Text(text), Shape::Text | Shape::Parsed(_)) => {
            let text = if rules.trim { text.trim_ascii() } else { text };
            let (length, mut is_listed) = (Some(characters(text)), rules.texts.is_empty());
            const_for!(listed in rules.texts => { is_listed |= listed.eq_ignore_ascii_case(text) });
            is_listed && ordered(rules.min_len, length) && ordered(length, rules.max_len)
        }
        (Literal::Text(text), Shape::Choice(choice)) => {
            const_for!(variant in choice.variants => {
                if variant.name.eq_ignore_ascii_case(text) {
                    return true;
                }
            });
            false
        }
        _ => false,
    }
}

const fn characters(text: &str) -> usize {
    let mut count = 0;
    const_for!(byte in text.as_bytes() => {
        // All but UTF-8's continuation bytes.
        count += (*byte & 0xc0 != 0x80) as usize;
    });
    count
}
