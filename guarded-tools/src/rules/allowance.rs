//! The calls that a permit, or a step of a plan, covers.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::Value;

use super::amount::Amount;
use super::prefix::Prefix;
use crate::input::{self, Argument, Shape};
use crate::text::Revealed;

/// Conditions on one tool's arguments, and what is left of a budget.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    pub tool: String,
    /// If set, what [`input::pinned`] leaves of the arguments must be this.
    pub exactly: Option<Arc<Value>>,
    /// The arguments that have a condition, a total or `any`, which `exactly` and
    /// `no_other_destination` pass over.
    pub except: Arc<[String]>,
    /// Whether every other destination must be left out, also one that a deploy has added since.
    pub no_other_destination: bool,
    /// If set, the call's preview must be this.
    pub preview: Option<Arc<str>>,
    pub conditions: Arc<[Condition]>,
    pub uses_left: Option<u32>,
    pub totals: Vec<Total>,
}

#[derive(Clone, Debug)]
pub(crate) struct Condition {
    /// The path of a leaf argument.
    pub path: String,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub(crate) enum Test {
    OneOf(Vec<Value>),
    Under(Prefix),
    AtMost(Amount),
    Absent,
    /// Exactly these values, in this order. Only stored permits and steps have this.
    Same(Vec<Value>),
}

/// What the values of one argument may still add up to.
#[derive(Clone, Debug)]
pub(crate) struct Total {
    pub path: String,
    pub left: Amount,
}

/// A call's validated arguments.
#[derive(Clone)]
pub(crate) struct Arguments {
    pub shape: &'static Shape,
    pub json: Arc<Value>,
}

/// Why a call is not covered.
pub(crate) enum Misfit {
    UsedUp,
    Argument(String),
    /// The arguments as a whole.
    Differs,
}

impl Arguments {
    pub fn at(&self, path: &str) -> Vec<Option<&Value>> {
        input::values_at(self.shape, &self.json, path)
    }
}

impl Allowance {
    /// What would be left after a call with these arguments. An absent value meets no condition on
    /// a value, since leaving out an amount or a path often means "all".
    pub fn after(&self, arguments: &Arguments) -> Result<Self, Misfit> {
        let pinned = || input::pinned(arguments.shape, &arguments.json, &self.except);
        if self.exactly.as_ref().is_some_and(|exactly| **exactly != pinned()) {
            return Err(Misfit::Differs);
        }
        for Condition { path, test } in self.conditions.iter() {
            if !test.passes(&arguments.at(path)) {
                return Err(Misfit::Argument(path.clone()));
            }
        }
        if let Some(path) = self.other_destination(arguments) {
            return Err(Misfit::Argument(path));
        }
        let mut rest = self.clone();
        if let Some(uses) = &mut rest.uses_left {
            *uses = uses.checked_sub(1).ok_or(Misfit::UsedUp)?;
        }
        for Total { path, left } in &mut rest.totals {
            let spend = |left: Amount, value: Option<&Value>| left.checked_sub(Amount::of(value?)?);
            let spent = arguments.at(path).into_iter().try_fold(*left, spend);
            *left = spent.ok_or_else(|| Misfit::Argument(path.clone()))?;
        }
        Ok(rest)
    }

    fn other_destination(&self, arguments: &Arguments) -> Option<String> {
        let leaves = self.no_other_destination.then(|| input::arguments(arguments.shape))?;
        let is_used = |leaf: &Argument| arguments.at(&leaf.path).iter().any(Option::is_some);
        let other =
            leaves.into_iter().find(|leaf| self.is_other_destination(leaf) && is_used(leaf));
        other.map(|leaf| leaf.path)
    }

    /// Whether `leaf` is a destination of which nothing is said. A condition within a variant
    /// settles the tag too.
    pub fn is_other_destination(&self, leaf: &Argument) -> bool {
        let variants = leaf.path.rsplit_once('.').map(|(owner, _)| format!("{owner}("));
        let is_settled =
            |path: &str| variants.as_ref().is_some_and(|start| path.starts_with(start));
        leaf.destination
            && !self.except.iter().any(|name| input::is_within(&leaf.path, name))
            && !self.needed().any(is_settled)
    }

    /// The path of every argument that a call must have a value for.
    pub fn needed(&self) -> impl Iterator<Item = &str> {
        let conditions = self.conditions.iter().filter(|each| !matches!(each.test, Test::Absent));
        conditions.map(|each| &*each.path).chain(self.totals.iter().map(|total| &*total.path))
    }

    /// The path of every argument that it has a condition or a total for.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let totals = self.totals.iter().map(|total| &*total.path);
        self.conditions.iter().map(|condition| &*condition.path).chain(totals)
    }

    /// One line for a person. Without `with_values`, it has no value, amount or preview.
    pub fn describe(&self, with_values: bool) -> String {
        let show = |text: String| if with_values { text } else { "…".to_owned() };
        let list = |values: &[Value]| show(Value::from(values).to_string());
        let mut line = self.tool.clone();
        let _ = match self.uses_left {
            Some(1) => write!(line, ", once"),
            Some(uses) => write!(line, ", {uses} times"),
            None => Ok(()),
        };
        if let Some(exactly) = &self.exactly {
            let _ = write!(line, ", with exactly {}", show(exactly.to_string()));
        }
        if let Some(preview) = &self.preview {
            let _ = write!(line, ", previewed as {}", show(Value::from(&**preview).to_string()));
        }
        for Condition { path, test } in self.conditions.iter() {
            let _ = match test {
                Test::OneOf(values) => write!(line, ", `{path}` one of {}", list(values)),
                Test::Under(prefix) => {
                    write!(line, ", `{path}` under {}", show(prefix.as_str().into()))
                }
                Test::AtMost(limit) => {
                    write!(line, ", `{path}` at most {}", show(limit.to_string()))
                }
                Test::Absent => write!(line, ", `{path}` absent"),
                Test::Same(values) => write!(line, ", `{path}` exactly {}", list(values)),
            };
        }
        for Total { path, left } in &self.totals {
            let _ = write!(line, ", `{path}` {} in total", show(left.to_string()));
        }
        if self.no_other_destination {
            line.push_str(", no other destination");
        }
        Revealed(&line).to_string()
    }
}

/// Stands for an absent value. `null` cannot, since it may clear a field, and no leaf is a list.
static NOTHING: Value = Value::Array(Vec::new());

impl Test {
    fn passes(&self, values: &[Option<&Value>]) -> bool {
        let each = |fits: &dyn Fn(&Value) -> bool| values.iter().all(|v| v.is_some_and(fits));
        match self {
            Self::OneOf(allowed) => {
                // A float argument has the same value whether its condition says `5` or `5.0`.
                let floats = allowed.iter().filter_map(Value::as_f64).map(Key::float);
                let allowed: HashSet<_> =
                    allowed.iter().filter_map(Key::of).chain(floats).collect();
                each(&|value| Key::of(value).is_some_and(|key| allowed.contains(&key)))
            }
            Self::Under(prefix) => each(&|value| value.as_str().is_some_and(|v| prefix.holds(v))),
            Self::AtMost(limit) => each(&|value| Amount::of(value).is_some_and(|v| v <= *limit)),
            Self::Absent => values.iter().all(Option::is_none),
            Self::Same(same) => values.iter().map(|value| value.unwrap_or(&NOTHING)).eq(same),
        }
    }
}

/// A scalar, in a form that can be hashed.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Bool(bool),
    Integer(i128),
    Float(u64),
    Text(&'a str),
}

impl<'a> Key<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::Bool(flag) => Some(Self::Bool(*flag)),
            Value::Number(number) if number.is_f64() => number.as_f64().map(Self::float),
            Value::Number(number) => number.as_i128().map(Self::Integer),
            Value::String(text) => Some(Self::Text(text)),
            Value::Null | Value::Array(_) | Value::Object(_) => None,
        }
    }

    /// Adding zero takes the sign off `-0.0`.
    fn float(number: f64) -> Self {
        Self::Float((number + 0.0).to_bits())
    }
}
