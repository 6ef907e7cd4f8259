//! A tool's input as a flat list, with one entry for each place where a model writes a value.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::input::{Field, Object, Rules, Shape, TAG};

pub type Names = BTreeSet<String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// A path: `order.lines[].sku`, `method(card).number` within a variant, or `labels.*` for a
    /// map's values.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub required: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parsed_as: Option<String>,
    /// The choices of an enum, or the variants of a union.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: Names,
    /// Limits count a string's characters or the items of a list or a map, and otherwise bound a
    /// number. They are text, because many JSON formatters round large numbers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pattern: Option<String>,
    /// JSON text, or [`COMPUTED`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub trim: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub check: bool,
    /// Also set on the parts of a marked argument.
    #[serde(default, skip_serializing_if = "is_default")]
    pub destination: bool,
    /// An "always" covers any value. It stands on the argument that declares it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub free: bool,
    /// Why a map or any value is taken. It stands on the argument that declares it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub open: Option<String>,
    /// The values that `one_of` allows, as JSON text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub one_of: Names,
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// The bounds of a `parse` type, which only that type can compare.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_value: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_value: Option<String>,
    /// A list that is a set.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nonzero: bool,
    /// The mirror of a `from` type, whose conversion can refuse more.
    #[serde(default, skip_serializing_if = "is_default")]
    pub converted: bool,
    /// The key that names a union's variant, if it is not `type`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tag: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Boolean,
    Integer,
    Number,
    #[default]
    String,
    List,
    Object,
    Enum,
    Union,
    Untagged,
    Map,
    Any,
    Null,
}

/// A default that can differ from call to call.
pub const COMPUTED: &str = "computed";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The arguments, each before its parts, and the groups of which at least one must be given.
pub fn of(input: &Shape) -> (Vec<Argument>, BTreeSet<Names>) {
    let mut walk = Walk::default();
    if let Shape::Object(parameters) = input {
        walk.fields(parameters, "", false);
    }
    (walk.arguments, walk.at_least_one)
}

/// Leaves out each argument that is part of an earlier one.
pub fn outermost<'a>(
    arguments: impl Iterator<Item = &'a Argument>,
) -> impl Iterator<Item = &'a Argument> {
    let mut outer: Option<&Argument> = None;
    arguments.filter(move |argument| {
        let rest = outer.and_then(|outer| argument.name.strip_prefix(&outer.name));
        let is_part = rest.is_some_and(|rest| rest.starts_with(['.', '[', '(']));
        if !is_part {
            outer = Some(argument);
        }
        !is_part
    })
}

#[derive(Default)]
struct Walk {
    arguments: Vec<Argument>,
    at_least_one: BTreeSet<Names>,
}

impl Walk {
    fn fields(&mut self, object: &Object, prefix: &str, destination: bool) {
        let path = |name| format!("{prefix}{name}");
        for field in object.fields {
            self.field(field, path(field.name), destination);
        }
        if !object.at_least_one.is_empty() {
            self.at_least_one.insert(object.at_least_one_names().map(path).collect());
        }
    }

    fn field(&mut self, field: &Field, name: String, destination: bool) {
        let argument = Argument {
            name,
            required: field.is_required(),
            default: default(field.rules),
            check: field.rules.check.is_some(),
            destination: destination || field.rules.destination,
            free: field.rules.free,
            open: field.rules.open.map(str::to_owned),
            ..Argument::default()
        };
        self.value(argument, field.shape, field.rules, true);
    }

    /// Completes `argument` and adds it, then its parts.
    fn value(&mut self, mut argument: Argument, shape: &Shape, rules: &Rules, outermost: bool) {
        let counts = |min: Option<usize>, max: Option<usize>| {
            [min.filter(|&min| min > 0), max].map(|count| count.map(|count| count.to_string()))
        };
        let items = if outermost { counts(rules.min_items, rules.max_items) } else { [None, None] };
        (argument.kind, [argument.min, argument.max]) = match shape {
            Shape::Optional(inner) => return self.value(argument, inner, rules, outermost),
            Shape::Newtype(inner) => {
                argument.check |= inner.rules.check.is_some();
                argument.destination |= inner.rules.destination;
                argument.free |= inner.rules.free;
                argument.converted |= inner.rules.convert.is_some();
                argument.open = argument.open.or(inner.rules.open.map(str::to_owned));
                return self.value(argument, inner.shape, inner.rules, true);
            }
            Shape::Bool => (Kind::Boolean, [None, None]),
            Shape::Integer { nonzero, .. } => {
                argument.nonzero = *nonzero;
                (Kind::Integer, range(shape, rules))
            }
            Shape::Float { .. } => (Kind::Number, range(shape, rules)),
            Shape::Text | Shape::Parsed(_) => {
                argument.trim = rules.trim;
                argument.pattern = rules.pattern.map(|pattern| pattern().as_str().to_owned());
                if let Shape::Parsed(parser) = shape {
                    argument.parsed_as = Some(parser.name().to_owned());
                }
                argument.format = rules.format.map(str::to_owned);
                if let Some(bounds) = &rules.text_bounds {
                    argument.min_value = bounds.min.map(str::to_owned);
                    argument.max_value = bounds.max.map(str::to_owned);
                }
                (Kind::String, counts(rules.min_len, rules.max_len))
            }
            Shape::List(_) | Shape::Set(..) => {
                argument.unique = matches!(shape, Shape::Set(..));
                (Kind::List, items)
            }
            Shape::Map(_) => (Kind::Map, items),
            Shape::Any => (Kind::Any, [None, None]),
            Shape::Null => (Kind::Null, [None, None]),
            Shape::Untagged(union) => {
                argument.values = union.variants.iter().map(|of| of.name.to_owned()).collect();
                (Kind::Untagged, [None, None])
            }
            Shape::Object(_) => (Kind::Object, [None, None]),
            Shape::Choice(variants) | Shape::Tagged(variants) => {
                argument.values = variants.names().map(str::to_owned).collect();
                argument.tag = (variants.tag != TAG).then(|| variants.tag.to_owned());
                let is_choice = matches!(shape, Shape::Choice(_));
                (if is_choice { Kind::Enum } else { Kind::Union }, [None, None])
            }
        };
        if shape.item().is_none() {
            argument.one_of = rules.one_of().iter().map(canonical).collect();
        }
        let (path, destination) = (argument.name.clone(), argument.destination);
        self.arguments.push(argument);
        match shape {
            Shape::List(item) | Shape::Set(item, _) | Shape::Map(item) => {
                let each = if matches!(shape, Shape::Map(_)) { ".*" } else { "[]" };
                let (name, required) = (format!("{path}{each}"), !item.is_optional());
                let part = Argument { name, required, destination, ..Argument::default() };
                self.value(part, item, rules, false);
            }
            Shape::Object(object) => self.fields(object, &format!("{path}."), destination),
            Shape::Tagged(tagged) => {
                for variant in tagged.variants {
                    self.fields(variant, &format!("{path}({}).", variant.name), destination);
                }
            }
            Shape::Untagged(union) => {
                for variant in union.variants {
                    self.field(variant, format!("{path}({})", variant.name), destination);
                }
            }
            _ => {}
        }
    }
}

/// The ends of the 64-bit types limit nothing that a reviewer cares about.
fn range(shape: &Shape, rules: &Rules) -> [Option<String>; 2] {
    let ends = [i64::MIN.into(), i64::MAX.into(), u64::MAX.into()];
    let limits = |bound: &Number| !bound.as_i128().is_some_and(|bound| ends.contains(&bound));
    rules.range(shape).map(|bound| bound.filter(limits).as_ref().map(number))
}

fn default(rules: &Rules) -> Option<String> {
    match rules.default.as_ref()?.recorded {
        true => rules.recorded_default().as_ref().map(canonical),
        false => Some(COMPUTED.to_owned()),
    }
}

/// JSON text that no feature or release of serde_json changes.
fn canonical(value: &Value) -> String {
    match value {
        Value::Number(value) => number(value),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(", "))
        }
        Value::Object(entries) => {
            let sorted: BTreeMap<_, _> = entries.iter().collect();
            let entries = sorted
                .iter()
                .map(|(key, value)| format!("{}: {}", Value::from(key.as_str()), canonical(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Value::Null | Value::Bool(_) | Value::String(_) => value.to_string(),
    }
}

fn number(number: &Number) -> String {
    match number.as_f64() {
        Some(real) if number.is_f64() => real.to_string(),
        _ => number.to_string(),
    }
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Boolean => "true or false",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::String => "text",
            Self::List => "list",
            Self::Object => "object",
            Self::Enum => "choice",
            Self::Union => "choice of objects",
            Self::Untagged => "choice of forms",
            Self::Map => "map",
            Self::Any => "any JSON value",
            Self::Null => "null",
        }
    }
}
