//! What kind of value arrived, and how to mend it. A hint never quotes the value.

use super::allowed;
use crate::Reason;
use crate::input::shape::json_type::JsonType;
use crate::input::shape::scalar::{EXACT_BELOW, Scalar};
use crate::input::shape::{Field, Rules, Shape, Variants, format};

/// What stood where a problem was found.
#[derive(Clone, Copy)]
pub(crate) enum Got<'a> {
    Nothing,
    Scalar(Scalar<'a>),
    Array,
    Object,
    /// A list, a set or a map with this many items.
    Items(usize),
    RepeatedItem,
}

/// `shape` is the value's own, with no `Option` or newtype around it.
pub(crate) fn words(
    reason: Reason,
    got: Got,
    shape: &Shape,
    rules: &Rules,
    field: Option<&Field>,
) -> String {
    let arrived = match reason {
        Reason::WrongType => Some(format!("You sent {}.{}", kind(got), repair(got, shape))),
        _ => fault(reason, got, shape, rules).map(|fault| format!("You sent {fault}.")),
    };
    let needs_form = matches!(reason, Reason::WrongType | Reason::MissingField)
        || matches!(shape, Shape::Parsed(_));
    let sentences = [
        arrived,
        form(shape, rules, field).filter(|_| needs_form),
        field.and_then(|field| way_out(reason, got, field)).map(str::to_owned),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// For text that is no JSON.
pub(crate) fn syntax(text: &str, error: &serde_json::Error) -> &'static str {
    if text.trim_start().starts_with("```") {
        "You sent a code fence. Send the JSON alone."
    } else if error.is_eof() {
        "The text ends early. Send all of it, and close each string and bracket."
    } else {
        "JSON has double quotes, and true, false and null in lower case. It has no comments, NaN or \
         trailing commas, and a string writes a line break as \\n and a backslash as \\\\."
    }
}

fn kind(got: Got) -> &'static str {
    match got {
        Got::Nothing => "nothing",
        Got::Scalar(Scalar::Null) => "null",
        Got::Scalar(Scalar::Bool(_)) => "a boolean",
        Got::Scalar(Scalar::Integer(_) | Scalar::Real(_)) => "a number",
        Got::Scalar(Scalar::Text("")) => "an empty string",
        Got::Scalar(Scalar::Text(_)) => "a string",
        Got::Array | Got::Items(_) | Got::RepeatedItem => "an array",
        Got::Object => "an object",
    }
}

/// How to write the same value in the right type, where there is a way.
fn repair(got: Got, shape: &Shape) -> &'static str {
    let text = if let Got::Scalar(Scalar::Text(text)) = got { text.trim() } else { "" };
    let is_boolean = ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word));
    match got {
        _ if stands_for_nothing(got) => "",
        _ if shape.takes(JsonType::Number) && text.parse().is_ok_and(f64::is_finite) => {
            " Write the number without quotes."
        }
        _ if shape.takes(JsonType::Bool) && is_boolean => " Write true or false without quotes.",
        _ if shape.takes(JsonType::Array) && text.starts_with('[')
            || shape.takes(JsonType::Object) && text.starts_with('{') =>
        {
            " Send the JSON itself, not inside a string."
        }
        Got::Scalar(_) if matches!(shape, Shape::Text | Shape::Parsed(_)) => " Put it in quotes.",
        Got::Array => " Send one value, not an array.",
        _ if shape.takes(JsonType::Array) => " Put even one value in [ ].",
        _ => "",
    }
}

/// What is wrong with a value of the right type, where `allowed` does not make it plain.
fn fault(reason: Reason, got: Got, shape: &Shape, rules: &Rules) -> Option<&'static str> {
    let is_integer = matches!(shape, Shape::Integer { .. });
    let is_huge = |number: f64| number.abs() >= EXACT_BELOW;
    Some(match got {
        Got::Scalar(Scalar::Text(text)) => match if rules.trim { text.trim() } else { text } {
            "" => "an empty string",
            _ if reason != Reason::InvalidLength => return None,
            text if rules.min_len > Some(text.chars().count()) => "a string that is too short",
            _ => "a string that is too long",
        },
        Got::Scalar(Scalar::Real(real)) if is_integer && real.fract() != 0.0 => {
            "a number with a fraction"
        }
        Got::Scalar(Scalar::Real(real)) if is_huge(real) => "a number with too many digits",
        Got::Scalar(Scalar::Integer(whole)) if is_huge(whole as f64) => {
            "a number with too many digits"
        }
        Got::Items(count) if rules.min_items > Some(count) => "too few items",
        Got::Items(_) => "too many items",
        Got::RepeatedItem => "the same item twice",
        Got::Object => "an object that lacks a required key of each form",
        _ => return None,
    })
}

/// What `allowed` leaves out of the value's form, so that the next try need not fail on it.
fn form(shape: &Shape, rules: &Rules, field: Option<&Field>) -> Option<String> {
    match shape {
        Shape::List(item) | Shape::Set(item, _) | Shape::Map(item) => {
            let rules = if item.present().item().is_some() { &Rules::NONE } else { rules };
            let noun = if matches!(shape, Shape::Map(_)) { "value" } else { "item" };
            Some(format!("Each {noun} is {}.", allowed::value(item, rules)))
        }
        Shape::Object(_) => {
            let required = allowed::list(shape.required_keys());
            (!required.is_empty()).then(|| format!("It needs: {required}."))
        }
        Shape::Tagged(tagged) => Some(keys_of_variants(tagged)),
        Shape::Parsed(_) if rules.texts.is_empty() => {
            let sample =
                format::sample(shape, rules).map(|text| format!("The form is \"{text}\"."));
            // A type's name alone says little, and its author's description may say more.
            let doc = field.and_then(|field| field.doc.trim().split("\n\n").next());
            sample.or(doc.filter(|doc| !doc.is_empty()).map(|doc| doc.replace('\n', " ")))
        }
        _ => None,
    }
}

pub(crate) fn keys_of_variants(tagged: &Variants) -> String {
    let variants = tagged.variants.iter().map(|variant| {
        let keys = allowed::list(variant.fields.iter().map(|field| field.name));
        format!("{} has {}", variant.name, if keys.is_empty() { "no other key" } else { &keys })
    });
    format!("Beside {}: {}.", tagged.tag, variants.collect::<Vec<_>>().join("; "))
}

/// What to do with no value. It is not offered for a value that only breaks a rule, since leaving
/// out an amount or a path often means "all".
fn way_out(reason: Reason, got: Got, field: &Field) -> Option<&'static str> {
    if field.is_required() {
        return stands_for_nothing(got).then_some("A value is required.");
    }
    (stands_for_nothing(got) || reason == Reason::WrongType).then_some(if field.shape.clears() {
        "It is optional: leave the key out to change nothing, or write null without quotes to clear it."
    } else {
        "It is optional: if you have no value, leave the key out."
    })
}

fn stands_for_nothing(got: Got) -> bool {
    const WORDS: [&str; 6] = ["", "null", "none", "nil", "undefined", "n/a"];
    match got {
        Got::Scalar(Scalar::Null) | Got::Items(0) => true,
        Got::Scalar(Scalar::Text(text)) => {
            WORDS.iter().any(|word| text.trim().eq_ignore_ascii_case(word))
        }
        _ => false,
    }
}
