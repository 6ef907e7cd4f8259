//! What is allowed at one place of an input, in words.

use std::fmt::Display;

use serde_json::Value;

use crate::input::shape::{Object, Rules, Shape, Variants};

pub(crate) fn value(shape: &Shape, rules: &Rules) -> String {
    let [min, max] = rules.range(shape);
    let count = |unit| between(rules.min_items, rules.max_items, unit);
    match shape {
        Shape::Optional(inner) => value(inner, rules),
        Shape::Newtype(inner) => value(inner.shape, inner.rules),
        Shape::List(_) => format!("an array{}", count(" items")),
        Shape::Set(..) => format!("an array{} with no item twice", count(" items")),
        Shape::Map(_) => format!("an object{}", count(" keys")),
        _ if !rules.texts.is_empty() || !rules.numbers.is_empty() => {
            let values: Vec<_> = rules.one_of().iter().map(Value::to_string).collect();
            format!("one of: {}", values.join(", "))
        }
        Shape::Bool => "true or false".to_owned(),
        Shape::Integer { nonzero, .. } => {
            let but = if *nonzero { ", other than 0" } else { "" };
            format!("an integer{}{but}", between(min, max, ""))
        }
        Shape::Float { .. } => format!("a number{}", between(min, max, "")),
        Shape::Text => text(rules),
        Shape::Parsed(parser) => {
            let name = rules.format.unwrap_or_else(|| parser.name());
            format!("{} that is a valid {name}{}", text(rules), text_bounds(rules))
        }
        Shape::Any => "any JSON value".to_owned(),
        Shape::Null => "null".to_owned(),
        Shape::Object(object) => format!("an object with {}", keys(object, None)),
        Shape::Choice(choice) => one_of(choice),
        Shape::Tagged(tagged) => format!("an object whose {} is {}", tagged.tag, one_of(tagged)),
        Shape::Untagged(union) => {
            let forms = union.variants.iter().map(|variant| value(variant.shape, variant.rules));
            forms.collect::<Vec<_>>().join("; or ")
        }
    }
}

pub(crate) fn text_bounds(rules: &Rules) -> String {
    rules
        .text_bounds
        .as_ref()
        .map_or_else(String::new, |bounds| between(bounds.min, bounds.max, ""))
}

/// `tag` is the key that names the variant, if the object is one of a data enum.
pub(crate) fn keys(object: &Object, tag: Option<&str>) -> String {
    let names = object.fields.iter().map(|field| field.name);
    match list(tag.into_iter().chain(names)) {
        names if names.is_empty() => "no keys".to_owned(),
        names => format!("only these keys: {names}"),
    }
}

pub(crate) fn one_of(variants: &Variants) -> String {
    format!("one of: {}", list(variants.names()))
}

pub(crate) fn at_least_one(object: &Object) -> String {
    format!("a value for at least one of: {}", list(object.at_least_one_names()))
}

fn text(rules: &Rules) -> String {
    let length = between(rules.min_len, rules.max_len, " characters");
    let trimmed = if rules.trim && !length.is_empty() { " after trimming" } else { "" };
    let pattern = rules.pattern.map(|pattern| format!(" matching {}", pattern().as_str()));
    format!("a string{length}{trimmed}{}", pattern.unwrap_or_default())
}

pub(crate) fn between<N: Display + PartialEq>(
    min: Option<N>,
    max: Option<N>,
    unit: &str,
) -> String {
    match (min, max) {
        (Some(min), Some(max)) if min == max => format!(" of exactly {min}{unit}"),
        (Some(min), Some(max)) if unit.is_empty() => format!(" from {min} to {max}"),
        (Some(min), Some(max)) => format!(" of {min} to {max}{unit}"),
        (Some(min), None) => format!(" of at least {min}{unit}"),
        (None, Some(max)) => format!(" of at most {max}{unit}"),
        (None, None) => String::new(),
    }
}

pub(crate) fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<Vec<_>>().join(", ")
}
