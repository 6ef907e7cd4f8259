//! The calls that a permit, or a step of a plan, covers.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::Value;

use super::amount::Amount;
use super::prefix::Prefix;
use crate::input::{self, Shape};
use crate::text::Revealed;

/// Conditions on one tool's arguments, and what is left of a budget.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    pub tool: String,
    /// If set, the whole arguments must be these.
    pub exactly: Option<Arc<Value>>,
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
    /// What [`Test::same`] makes of one call's values.
    Same(Vec<Value>),
}

/// What the values of one argument may still add up to.
#[derive(Clone, Debug)]
pub(crate) struct Total {
    pub path: String,
    pub left: Amount,
}

/// What an absent value means for a condition.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Absent {
    /// For a step, which allows nothing by itself.
    Fits,
    /// For a permit, since leaving out an amount or a path often means "all".
    Fails,
}

/// A call's validated arguments.
#[derive(Clone)]
pub(crate) struct Arguments {
    pub shape: &'static Shape,
    pub json: Arc<Value>,
}

/// Why a call is not covered.
pub(crate) enum Misfit<'a> {
    UsedUp,
    Argument(&'a str),
    /// The arguments as a whole.
    Differs,
}

impl Arguments {
    pub fn at(&self, path: &str) -> Vec<Option<&Value>> {
        input::values_at(self.shape, &self.json, path)
    }
}

impl Allowance {
    /// What would be left after a call with these arguments.
    pub fn after(&self, arguments: &Arguments, absent: Absent) -> Result<Self, Misfit<'_>> {
        if self.exactly.as_ref().is_some_and(|exactly| *exactly != arguments.json) {
            return Err(Misfit::Differs);
        }
        for Condition { path, test } in self.conditions.iter() {
            if !test.passes(&arguments.at(path), absent) {
                return Err(Misfit::Argument(path));
            }
        }
        let mut rest = self.clone();
        if let Some(uses) = &mut rest.uses_left {
            *uses = uses.checked_sub(1).ok_or(Misfit::UsedUp)?;
        }
        for (Total { path, left }, rest) in self.totals.iter().zip(&mut rest.totals) {
            let spend = |left: Amount, value: Option<&Value>| match value {
                Some(value) => left.checked_sub(Amount::of(value)?),
                None => (absent == Absent::Fits).then_some(left),
            };
            let left = arguments.at(path).into_iter().try_fold(*left, spend);
            rest.left = left.ok_or(Misfit::Argument(path))?;
        }
        Ok(rest)
    }

    /// The path of every argument that it has a condition or a total for.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let totals = self.totals.iter().map(|total| &*total.path);
        self.conditions.iter().map(|condition| &*condition.path).chain(totals)
    }

    /// One line for a person. Without `with_values`, strings and whole arguments are left out.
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
        for Condition { path, test } in self.conditions.iter() {
            let _ = match test {
                Test::OneOf(values) => write!(line, ", `{path}` one of {}", list(values)),
                Test::Under(prefix) => {
                    write!(line, ", `{path}` under {}", show(prefix.as_str().into()))
                }
                Test::AtMost(limit) => write!(line, ", `{path}` at most {limit}"),
                Test::Absent => write!(line, ", `{path}` absent"),
                Test::Same(values) => write!(line, ", `{path}` exactly {}", list(values)),
            };
        }
        for Total { path, left } in &self.totals {
            let _ = write!(line, ", `{path}` {left} in total");
        }
        Revealed(&line).to_string()
    }
}

/// Stands for an absent value. `null` cannot, since it may clear a field, and no leaf is a list.
static NOTHING: Value = Value::Array(Vec::new());

impl Test {
    /// The test for exactly these values, in this order.
    pub fn same(values: &[Option<&Value>]) -> Self {
        Self::Same(values.iter().map(|value| value.unwrap_or(&NOTHING).clone()).collect())
    }

    fn passes(&self, values: &[Option<&Value>], absent: Absent) -> bool {
        let each = |fits: &dyn Fn(&Value) -> bool| {
            values.iter().all(|value| value.map_or(absent == Absent::Fits, fits))
        };
        match self {
            Self::OneOf(allowed) => each(&|value| allowed.iter().any(|one| is_same(one, value))),
            Self::Under(prefix) => each(&|value| value.as_str().is_some_and(|v| prefix.holds(v))),
            Self::AtMost(limit) => each(&|value| Amount::of(value).is_some_and(|v| v <= *limit)),
            Self::Absent => values.iter().all(Option::is_none),
            Self::Same(same) => values.iter().map(|value| value.unwrap_or(&NOTHING)).eq(same),
        }
    }
}

/// A float argument has the same value whether its condition was written as `5` or as `5.0`.
fn is_same(allowed: &Value, value: &Value) -> bool {
    allowed == value || value.is_f64() && allowed.as_f64() == value.as_f64()
}
