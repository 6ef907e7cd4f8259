//! What `#[arg(…)]` says.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use regex_lite::Regex;
use serde_json::{Number, Value};

use super::{Node, Shape};

/// What a user's `check` function returns.
pub type Checked = Result<(), &'static str>;

#[derive(Debug)]
pub struct Rules {
    pub trim: bool,
    pub min_len: Option<usize>,
    pub max_len: Option<usize>,
    /// A function, because the compiled pattern is cached in a `static`.
    pub pattern: Option<fn() -> &'static Pattern>,
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    /// The item rules apply to the outermost list.
    pub min_items: Option<usize>,
    pub max_items: Option<usize>,
    pub default: Option<Fallback>,
    /// Given the whole field, once it has passed every other rule.
    pub check: Option<fn(Node) -> Checked>,
    pub destination: bool,
}

/// A field's default. It is checked like a value that the model sent.
#[derive(Debug)]
pub struct Fallback {
    pub value: fn() -> Value,
    /// False for the likes of `today()`, which must stay out of a schema that is to be stable.
    pub constant: bool,
}

/// A `min` or `max` in both forms, since only the type checker knows which one the field needs.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub whole: i128,
    pub real: f64,
}

#[derive(Debug)]
pub struct Pattern {
    anchored: &'static str,
    compiled: OnceLock<Regex>,
}

impl Rules {
    pub const NONE: Self = Self {
        trim: false,
        min_len: None,
        max_len: None,
        pattern: None,
        min: None,
        max: None,
        min_items: None,
        max_items: None,
        default: None,
        check: None,
        destination: false,
    };

    /// How many items a list may have.
    #[inline]
    pub(super) fn items(&self) -> RangeInclusive<usize> {
        self.min_items.unwrap_or(0)..=self.max_items.unwrap_or(usize::MAX)
    }

    /// The default to show in a schema.
    pub(crate) fn constant_default(&self) -> Option<Value> {
        let fallback = self.default.as_ref().filter(|fallback| fallback.constant)?;
        Some((fallback.value)()).filter(|value| !value.is_null())
    }

    /// The least and greatest number allowed: the declared ones, else an integer type's own.
    pub(crate) fn range(&self, shape: &Shape) -> [Option<Number>; 2] {
        match *shape {
            Shape::Integer { min, max } => [(self.min, min), (self.max, max)]
                .map(|(bound, own)| Number::from_i128(bound.map_or(own, |bound| bound.whole))),
            Shape::Float { single } => {
                [self.min, self.max].map(|bound| Number::from_f64(rounded(bound?.real, single)))
            }
            _ => [None, None],
        }
    }
}

/// For an `f32`, the number that it prints as: 0.1, not 0.10000000149011612.
pub(super) fn rounded(real: f64, single: bool) -> f64 {
    if single { (real as f32).to_string().parse().unwrap_or(real) } else { real }
}

impl Bound {
    pub const fn whole(whole: i128) -> Self {
        Self { whole, real: whole as f64 }
    }

    pub(super) const fn is_whole(self) -> bool {
        self.whole as f64 == self.real
    }

    pub fn to_json(self) -> Value {
        let whole = Number::from_i128(self.whole).filter(|_| self.is_whole());
        whole.map_or(self.real.into(), Value::Number)
    }
}

impl Pattern {
    pub const fn new(anchored: &'static str) -> Self {
        Self { anchored, compiled: OnceLock::new() }
    }

    /// With `^` and `$`, so that it means the same in JSON Schema.
    pub(crate) fn as_str(&self) -> &'static str {
        self.anchored
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        let compile = || Regex::new(self.anchored).expect("the macro has compiled this pattern");
        self.compiled.get_or_init(compile).is_match(text)
    }
}
