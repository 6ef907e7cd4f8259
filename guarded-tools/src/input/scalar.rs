//! The verdict on one string, number or boolean.

use super::{Node, Rules, Shape};
use crate::Reason;

/// From here on, an `f64` no longer tells neighbouring integers apart.
const EXACT_BELOW: f64 = (1u64 << 53) as f64;

#[inline]
pub(super) fn boolean(value: bool, shape: &Shape) -> Result<Node, Reason> {
    if matches!(shape, Shape::Bool) { Ok(Node::Bool(value)) } else { Err(Reason::WrongType) }
}

#[inline]
pub(super) fn integer(value: i128, shape: &Shape, rules: &Rules) -> Result<Node, Reason> {
    match *shape {
        Shape::Integer { min, max } if !integer_fits(value, min, max, rules) => {
            Err(Reason::InvalidValue)
        }
        Shape::Integer { .. } if value < 0 => Ok(Node::Negative(value as i64)),
        Shape::Integer { .. } => Ok(Node::Unsigned(value as u64)),
        Shape::Float { .. } => real(value as f64, shape, rules),
        _ => Err(Reason::WrongType),
    }
}

pub(super) fn real(value: f64, shape: &Shape, rules: &Rules) -> Result<Node, Reason> {
    match *shape {
        Shape::Float { single } if real_fits(value, single, rules) => Ok(Node::Float(value)),
        Shape::Integer { .. } if value.fract() == 0.0 && value.abs() < EXACT_BELOW => {
            integer(value as i128, shape, rules)
        }
        Shape::Float { .. } | Shape::Integer { .. } => Err(Reason::InvalidValue),
        _ => Err(Reason::WrongType),
    }
}

#[inline(always)]
pub(super) fn text(value: &str, shape: &Shape, rules: &Rules) -> Result<Node, Reason> {
    let parser = match shape {
        Shape::Text => None,
        Shape::Parsed(parser) => Some(parser),
        Shape::Choice(choice) => {
            let position = choice.position(value).ok_or(Reason::InvalidValue)?;
            return Ok(Node::Object(position as u32, Vec::new()));
        }
        _ => return Err(Reason::WrongType),
    };
    let value = if rules.trim { value.trim() } else { value };
    if !length_fits(value, rules) {
        return Err(Reason::InvalidLength);
    }
    if rules.pattern.is_some_and(|pattern| !pattern().matches(value))
        || parser.is_some_and(|parser| !(parser.accepts)(value))
    {
        return Err(Reason::InvalidValue);
    }
    Ok(Node::Text(value.to_owned()))
}

#[inline]
fn length_fits(value: &str, rules: &Rules) -> bool {
    let allowed = rules.min_len.unwrap_or(0)..=rules.max_len.unwrap_or(usize::MAX);
    // A character takes one to four bytes, which mostly settles it without counting.
    allowed.contains(&value.len()) && allowed.contains(&value.len().div_ceil(4))
        || allowed.contains(&value.chars().count())
}

#[inline]
pub(super) const fn integer_fits(value: i128, min: i128, max: i128, rules: &Rules) -> bool {
    min <= value
        && value <= max
        && !matches!(rules.min, Some(min) if value < min.whole)
        && !matches!(rules.max, Some(max) if value > max.whole)
}

/// Judges the number that the function will get, so an `f32` is rounded first.
pub(super) const fn real_fits(value: f64, single: bool, rules: &Rules) -> bool {
    const fn round(value: f64, single: bool) -> f64 {
        if single { value as f32 as f64 } else { value }
    }
    let value = round(value, single);
    value.is_finite()
        && !matches!(rules.min, Some(min) if value < round(min.real, single))
        && !matches!(rules.max, Some(max) if value > round(max.real, single))
}
