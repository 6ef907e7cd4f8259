//! What `#[arg(…)]` says.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde_json::{Number, Value};

use super::{Node, Pattern};

/// What a user's `check` function returns.
pub type Checked = Result<(), &'static str>;

/// Whether a mirror converts. The error is for the host.
type Convert = fn(Node) -> Result<(), String>;

#[derive(Debug)]
pub struct Rules {
    pub trim: bool,
    pub min_len: Option<usize>,
    pub max_len: Option<usize>,
    /// A function, because the compiled pattern is cached in a `static`.
    pub pattern: Option<fn() -> &'static Pattern>,
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    pub text_bounds: Option<TextBounds>,
    /// `one_of` for strings. Empty allows all.
    pub texts: &'static [&'static str],
    /// `one_of` for numbers. Empty allows all.
    pub numbers: &'static [Bound],
    pub format: Option<&'static str>,
    /// The item rules apply to the outermost list, set or map.
    pub min_items: Option<usize>,
    pub max_items: Option<usize>,
    pub default: Option<Fallback>,
    /// Given the whole field, once it has passed every other rule.
    pub check: Option<fn(Node) -> Checked>,
    /// Set on the newtype that stands for a `from` type.
    pub convert: Option<Convert>,
    pub destination: bool,
    /// Whether `Permit::like` leaves the value open.
    pub free: bool,
    /// Why the field takes a map or any value.
    pub open: Option<&'static str>,
}

/// A field's default. It is checked like a value that the model sent.
#[derive(Debug)]
pub struct Fallback {
    /// `None` leaves the field absent.
    pub value: fn(Spelling) -> Option<Value>,
    /// False for the likes of `today()`, which must stay out of a schema that is to be stable.
    pub constant: bool,
    /// Whether digests and threat models hold the value. They count a constant that is built from
    /// parts, such as `vec![1]`, as computed, and stored ones must keep matching.
    pub recorded: bool,
}

/// How a Rust value of a `parse` type is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// By its `Display`, as digests and threat models have it.
    Displayed,
    /// By its `Debug` if only that parses again, as for chrono's `NaiveDateTime`.
    Parsable,
}

/// A `min` or `max` in both forms, since only the type checker knows which one the field needs.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub whole: i128,
    pub real: f64,
}

/// The `min` and `max` of a `parse` type.
#[derive(Debug)]
pub struct TextBounds {
    pub min: Option<&'static str>,
    pub max: Option<&'static str>,
    pub compare: fn(&str, &str) -> Option<Ordering>,
}

/// A `parse` type that can have bounds.
#[diagnostic::on_unimplemented(
    message = "`min` and `max` need a type with `PartialOrd`, not `{Self}`",
    label = "has no order",
    note = "implement `PartialOrd`, or test the value in a `check` function"
)]
pub trait Comparable {
    /// `None` if a text does not parse, or the values have no order.
    fn compare(a: &str, b: &str) -> Option<Ordering>;
}

#[diagnostic::do_not_recommend]
impl<T: FromStr + PartialOrd> Comparable for T {
    fn compare(a: &str, b: &str) -> Option<Ordering> {
        a.parse::<T>().ok()?.partial_cmp(&b.parse().ok()?)
    }
}

impl TextBounds {
    pub(crate) fn contains(&self, text: &str) -> bool {
        let in_order = |low, high| (self.compare)(low, high).is_some_and(Ordering::is_le);
        self.min.is_none_or(|min| in_order(min, text))
            && self.max.is_none_or(|max| in_order(text, max))
    }
}

impl Rules {
    pub const NONE: Self = Self {
        trim: false,
        min_len: None,
        max_len: None,
        pattern: None,
        min: None,
        max: None,
        text_bounds: None,
        texts: &[],
        numbers: &[],
        format: None,
        min_items: None,
        max_items: None,
        default: None,
        check: None,
        convert: None,
        destination: false,
        free: false,
        open: None,
    };

    /// How many items a list may have.
    #[inline]
    pub(crate) fn items(&self) -> RangeInclusive<usize> {
        self.min_items.unwrap_or(0)..=self.max_items.unwrap_or(usize::MAX)
    }

    /// The default to show in a schema.
    pub(crate) fn constant_default(&self) -> Option<Value> {
        let fallback = self.default.as_ref().filter(|fallback| fallback.constant)?;
        (fallback.value)(Spelling::Parsable)
    }

    /// The default to put in a digest or a threat model.
    pub(crate) fn recorded_default(&self) -> Option<Value> {
        let fallback = self.default.as_ref().filter(|fallback| fallback.recorded)?;
        (fallback.value)(Spelling::Displayed).filter(|value| !value.is_null())
    }

    /// The values of `one_of`.
    pub(crate) fn one_of(&self) -> Vec<Value> {
        let numbers = self.numbers.iter().map(|number| number.to_json());
        self.texts.iter().map(|&text| text.into()).chain(numbers).collect()
    }
}

/// For an `f32`, the number that it prints as: 0.1, not 0.10000000149011612.
pub(crate) fn rounded(real: f64, single: bool) -> f64 {
    if !single {
        return real;
    }
    let exact = real as f32;
    // The digits are read as an `f64` first, and rounding twice can reach a neighbour.
    let short = exact.to_string().parse().ok().filter(|&short: &f64| short as f32 == exact);
    short.unwrap_or(exact.into())
}

impl Bound {
    pub const fn whole(whole: i128) -> Self {
        Self { whole, real: whole as f64 }
    }

    pub(crate) const fn is_whole(self) -> bool {
        self.whole as f64 == self.real
    }

    pub fn to_json(self) -> Value {
        let whole = Number::from_i128(self.whole).filter(|_| self.is_whole());
        whole.map_or(self.real.into(), Value::Number)
    }
}
