//! The verdict on one string, number or boolean.

use serde_json::Number;

use super::json_type::JsonType;
use super::rules::rounded;
use super::{Node, Parser, Rules, Shape, Variants};
use crate::Reason;

/// From here on, an `f64` no longer tells neighbouring integers apart.
pub(crate) const EXACT_BELOW: f64 = (1u64 << 53) as f64;

/// A JSON value that has no parts.
#[derive(Clone, Copy)]
pub(crate) enum Scalar<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Real(f64),
    Text(&'a str),
}

impl Scalar<'_> {
    pub fn json_type(self) -> JsonType {
        match self {
            Self::Null => JsonType::Null,
            Self::Bool(_) => JsonType::Bool,
            Self::Integer(_) | Self::Real(_) => JsonType::Number,
            Self::Text(_) => JsonType::String,
        }
    }

    pub fn judge(self, shape: &Shape, rules: &Rules) -> Result<Node, Reason> {
        match self {
            Self::Null if matches!(shape, Shape::Null | Shape::Any) => Ok(Node::ExplicitNull),
            Self::Null => Err(Reason::WrongType),
            Self::Bool(value) => boolean(value, shape),
            Self::Integer(value) => integer(value, shape, rules),
            Self::Real(value) => real(value, shape, rules),
            Self::Text(value) => text(value, shape, rules),
        }
    }
}

#[inline]
pub(crate) fn boolean(value: bool, shape: &Shape) -> Result<Node, Reason> {
    match shape {
        Shape::Bool | Shape::Any => Ok(Node::Bool(value)),
        _ => Err(Reason::WrongType),
    }
}

#[inline]
pub(crate) fn integer(value: i128, shape: &Shape, rules: &Rules) -> Result<Node, Reason> {
    match shape {
        Shape::Integer { .. } if !integer_fits(value, shape, rules) => Err(Reason::InvalidValue),
        Shape::Integer { .. } | Shape::Any if value < 0 => Ok(Node::Negative(value as i64)),
        Shape::Integer { .. } | Shape::Any => Ok(Node::Unsigned(value as u64)),
        Shape::Float { .. } => real(value as f64, shape, rules),
        _ => Err(Reason::WrongType),
    }
}

pub(crate) fn real(value: f64, shape: &Shape, rules: &Rules) -> Result<Node, Reason> {
    match *shape {
        Shape::Float { single } if real_fits(value, single, rules) => Ok(Node::Float(value)),
        Shape::Any if value.is_finite() => Ok(Node::Float(value)),
        Shape::Integer { .. } if value.fract() == 0.0 && value.abs() < EXACT_BELOW => {
            integer(value as i128, shape, rules)
        }
        Shape::Float { .. } | Shape::Integer { .. } | Shape::Any => Err(Reason::InvalidValue),
        _ => Err(Reason::WrongType),
    }
}

pub(crate) fn text(value: &str, shape: &Shape, rules: &Rules) -> Result<Node, Reason> {
    match shape {
        Shape::Text | Shape::Any => Ok(Node::Text(string(value, rules)?.to_owned())),
        Shape::Parsed(parser) => parsed(value, parser, rules),
        Shape::Choice(variants) => choice(value, variants),
        _ => Err(Reason::WrongType),
    }
}

#[inline]
pub(crate) fn choice(value: &str, variants: &Variants) -> Result<Node, Reason> {
    let position = variants.position(value).ok_or(Reason::InvalidValue)?;
    Ok(Node::Object(position as u32, Vec::new()))
}

/// The text that the function gets, if it passes the string rules.
#[inline(always)]
pub(crate) fn string<'a>(value: &'a str, rules: &Rules) -> Result<&'a str, Reason> {
    let mut value = if rules.trim { value.trim() } else { value };
    if !rules.texts.is_empty() {
        value = listed(value, rules.texts).ok_or(Reason::InvalidValue)?;
    }
    if !length_fits(value, rules) {
        return Err(Reason::InvalidLength);
    }
    if rules.pattern.is_some_and(|pattern| !pattern().matches(value)) {
        return Err(Reason::InvalidValue);
    }
    Ok(value)
}

fn parsed(value: &str, parser: &Parser, rules: &Rules) -> Result<Node, Reason> {
    let value = string(value, rules)?;
    let in_bounds = || rules.text_bounds.as_ref().is_none_or(|bounds| bounds.contains(value));
    let fits = (parser.accepts)(value) && in_bounds();
    if fits { Ok(Node::Text(value.to_owned())) } else { Err(Reason::InvalidValue) }
}

/// As with an enum, another letter case counts, unless it leaves a choice between two values.
fn listed(value: &str, allowed: &[&'static str]) -> Option<&'static str> {
    let alike = || allowed.iter().copied().filter(|text| text.eq_ignore_ascii_case(value));
    alike().find(|text| *text == value).or_else(|| alike().next().filter(|_| alike().count() == 1))
}

#[inline]
fn length_fits(value: &str, rules: &Rules) -> bool {
    let (min, max) = (rules.min_len.unwrap_or(0), rules.max_len.unwrap_or(usize::MAX));
    // A character takes one to four bytes, which mostly settles it without counting.
    min <= value.len().div_ceil(4) && value.len() <= max
        || (min..=max).contains(&value.chars().count())
}

#[inline]
pub(crate) const fn integer_fits(value: i128, shape: &Shape, rules: &Rules) -> bool {
    let Shape::Integer { min, max, nonzero } = *shape else { return false };
    let mut is_listed = rules.numbers.is_empty();
    const_for!(number in rules.numbers => { is_listed |= number.whole == value });
    is_listed
        && min <= value
        && value <= max
        && !(nonzero && value == 0)
        && !matches!(rules.min, Some(min) if value < min.whole)
        && !matches!(rules.max, Some(max) if value > max.whole)
}

/// Judges the number that the function will get, so an `f32` is rounded first.
pub(crate) const fn real_fits(value: f64, single: bool, rules: &Rules) -> bool {
    const fn round(value: f64, single: bool) -> f64 {
        if single { value as f32 as f64 } else { value }
    }
    let value = round(value, single);
    let mut is_listed = rules.numbers.is_empty();
    const_for!(number in rules.numbers => { is_listed |= round(number.real, single) == value });
    is_listed
        && value.is_finite()
        && !matches!(rules.min, Some(min) if value < round(min.real, single))
        && !matches!(rules.max, Some(max) if value > round(max.real, single))
}

impl Rules {
    /// The least and greatest number allowed: the declared ones, else an integer type's own.
    /// The ends of the 64-bit types are left out: they are noise to a model, and change on their
    /// way through a reader that has only doubles.
    pub(crate) fn range(&self, shape: &Shape) -> [Option<Number>; 2] {
        match *shape {
            Shape::Integer { min, max, .. } => {
                [(self.min, min), (self.max, max)].map(|(declared, own)| {
                    let own = Some(own).filter(|own| own.unsigned_abs() <= u32::MAX.into());
                    Number::from_i128(declared.map(|bound| bound.whole).or(own)?)
                })
            }
            Shape::Float { single } => {
                [self.min, self.max].map(|bound| Number::from_f64(rounded(bound?.real, single)))
            }
            _ => [None, None],
        }
    }
}
