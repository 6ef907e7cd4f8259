//! Whether a rule fits its field. Expansions assert these in constants, since a macro cannot tell
//! what type an alias stands for, or what value a constant has.

use super::scalar::{integer_fits, real_fits};
use super::{Bound, Field, Rules, Shape};
use crate::policy::const_for;

pub const fn text(field: &Field) -> bool {
    matches!(field.shape.leaf(), Shape::Text | Shape::Parsed(_))
}

pub const fn number(field: &Field) -> bool {
    matches!(field.shape.leaf(), Shape::Integer { .. } | Shape::Float { .. })
}

pub const fn list(field: &Field) -> bool {
    matches!(field.shape.present(), Shape::List(_))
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
        Shape::Integer { min, max } => {
            value.is_whole() && integer_fits(value.whole, min, max, rules)
        }
        Shape::Float { single } => real_fits(value.real, single, rules),
        _ => false,
    }
}

/// A default whose value is known at compile time.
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
    let rules = field.rules;
    match (literal, field.shape) {
        (Literal::Empty, Shape::Text) => ordered(rules.min_len, Some(0)),
        (Literal::Empty, Shape::List(_)) => ordered(rules.min_items, Some(0)),
        (Literal::Empty, Shape::Integer { .. } | Shape::Float { .. }) => {
            bound_fits(field.shape, rules, Bound::whole(0))
        }
        (Literal::Empty, _) | (Literal::Bool, Shape::Bool) => true,
        (_, Shape::Optional(shape)) => default(&Field { shape, ..*field }, literal),
        (_, Shape::Newtype(inner)) => default(inner, literal),
        (Literal::Number(value), shape) => bound_fits(shape, rules, value),
        (Literal::Text(text), Shape::Text | Shape::Parsed(_)) => {
            let length = Some(characters(if rules.trim { text.trim_ascii() } else { text }));
            ordered(rules.min_len, length) && ordered(length, rules.max_len)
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
