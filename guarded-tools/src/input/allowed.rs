//! What is allowed at one place of an input, in words.

use std::fmt::Display;

use super::{Object, Rules, Shape, TAG, Variants};

pub(super) fn value(shape: &Shape, rules: &Rules) -> String {
    let [min, max] = rules.range(shape);
    match shape {
        Shape::Bool => "true or false".to_owned(),
        Shape::Integer { .. } => format!("an integer{}", between(min, max, "")),
        Shape::Float { .. } => format!("a number{}", between(min, max, "")),
        Shape::Text => text(rules),
        Shape::Parsed(parser) => format!("{} that is a valid {}", text(rules), parser.name()),
        Shape::Optional(inner) => value(inner, rules),
        Shape::List(_) => {
            format!("an array{}", between(rules.min_items, rules.max_items, " items"))
        }
        Shape::Object(object) => format!("an object with {}", keys(object, false)),
        Shape::Choice(choice) => one_of(choice),
        Shape::Tagged(tagged) => format!("an object whose {TAG} is {}", one_of(tagged)),
        Shape::Newtype(inner) => value(inner.shape, inner.rules),
    }
}

pub(super) fn keys(object: &Object, tagged: bool) -> String {
    let names = object.fields.iter().map(|field| field.name);
    match list(tagged.then_some(TAG).into_iter().chain(names)) {
        names if names.is_empty() => "no keys".to_owned(),
        names => format!("only these keys: {names}"),
    }
}

pub(super) fn one_of(variants: &Variants) -> String {
    format!("one of: {}", list(variants.names()))
}

pub(super) fn at_least_one(object: &Object) -> String {
    format!("a value for at least one of: {}", list(object.at_least_one_names()))
}

fn text(rules: &Rules) -> String {
    let length = between(rules.min_len, rules.max_len, " characters");
    let trimmed = if rules.trim && !length.is_empty() { " after trimming" } else { "" };
    let pattern = rules.pattern.map(|pattern| format!(" matching {}", pattern().as_str()));
    format!("a string{length}{trimmed}{}", pattern.unwrap_or_default())
}

pub(super) fn between<N: Display + PartialEq>(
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

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<Vec<_>>().join(", ")
}
