//! Which rules a schema states as keywords, and the sentences for the others.

use serde_json::{Number, Value, json};

use crate::input::refusal::allowed::{self, between};
use crate::input::shape::model::Part;
use crate::input::shape::{Object, Rules, Shape, format};

/// A subset of JSON Schema. A rule whose flag is off moves into the description.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    /// Every field is `required`, and `null` stands for one that is left out.
    pub absent_is_null: bool,
    /// `minimum` and `maximum`.
    pub ranges: bool,
    /// Bounds from 2^53 on, which change on their way through a reader that has only doubles.
    pub large_bounds: bool,
    /// `minLength` and `maxLength`.
    pub lengths: bool,
    pub patterns: bool,
    /// Patterns with `\b` or `\B`. They look around, which a grammar for decoding cannot.
    pub word_boundaries: bool,
    /// `minItems` and `maxItems`. Every dialect has `minItems` up to 1.
    pub counts: bool,
    pub defaults: bool,
    /// `anyOf` beside `properties`, for `at_least_one`.
    pub object_unions: bool,
    /// `uniqueItems`, `minProperties`, `maxProperties` and `not`.
    pub rare_keywords: bool,
    /// A `format` beyond the nine that every strict mode takes.
    pub rare_formats: bool,
    /// Maps, and values of any type. No sentence can stand in for those.
    pub open_values: bool,
}

// Each method gives the values for a rule's keywords, and adds to `moved` what they leave unsaid.
impl Dialect {
    pub const FULL: Self = Self {
        absent_is_null: false,
        ranges: true,
        large_bounds: true,
        lengths: true,
        patterns: true,
        word_boundaries: true,
        counts: true,
        defaults: true,
        object_unions: true,
        rare_keywords: true,
        rare_formats: true,
        open_values: true,
    };

    /// Whether a model that is held to this dialect's schema can write every valid input.
    pub(crate) fn can_state(&self, shape: &Shape) -> bool {
        (self.open_values || !shape.has(Part::Open))
            && !(self.absent_is_null && shape.has(Part::SignificantNull))
    }

    /// The value of a rare keyword. `sentence` says the same.
    pub(crate) fn rare(
        &self,
        value: Value,
        sentence: &str,
        moved: &mut Vec<String>,
    ) -> Option<Value> {
        if !self.rare_keywords {
            moved.push(sentence.to_owned());
        }
        self.rare_keywords.then_some(value)
    }

    pub(crate) fn keys(&self, rules: &Rules, moved: &mut Vec<String>) -> [Option<usize>; 2] {
        if self.rare_keywords {
            return [rules.min_items, rules.max_items];
        }
        say(moved, "An object", &between(rules.min_items, rules.max_items, " keys"));
        [None, None]
    }

    pub(crate) fn format(&self, rules: &Rules, moved: &mut Vec<String>) -> Option<&'static str> {
        let name = rules.format?;
        if self.rare_formats || format::is_common(name) {
            return Some(name);
        }
        moved.push(format!("In the format {name}."));
        None
    }

    pub(crate) fn range(
        &self,
        shape: &Shape,
        rules: &Rules,
        moved: &mut Vec<String>,
    ) -> [Option<Number>; 2] {
        let below = |bound: &Number, bits: u8| {
            bound.as_f64().is_some_and(|bound| bound.abs() < (1_u64 << bits) as f64)
        };
        let [min, max] = rules.range(shape);
        let split = [(min, rules.min), (max, rules.max)].map(|(bound, declared)| match bound {
            Some(bound) if self.ranges && (self.large_bounds || below(&bound, 53)) => {
                (Some(bound), None)
            }
            // In words, the limits of a wide integer type would be noise on most fields.
            bound => (None, bound.filter(|bound| declared.is_some() || below(bound, 16))),
        });
        let [(min, worded_min), (max, worded_max)] = split;
        say(moved, "A number", &between(worded_min, worded_max, ""));
        [min, max]
    }

    pub(crate) fn length(&self, rules: &Rules, moved: &mut Vec<String>) -> [Option<usize>; 2] {
        if self.lengths {
            return [rules.min_len, rules.max_len];
        }
        say(moved, "A string", &between(rules.min_len, rules.max_len, " characters"));
        [None, None]
    }

    pub(crate) fn pattern(&self, rules: &Rules, moved: &mut Vec<String>) -> Option<String> {
        let pattern = (rules.pattern?)().exported();
        let looks_around = pattern.contains(r"\b") || pattern.contains(r"\B");
        if self.patterns && (self.word_boundaries || !looks_around) {
            return Some(pattern);
        }
        moved.push(format!("Must match the regular expression {pattern}"));
        None
    }

    pub(crate) fn count(&self, rules: &Rules, moved: &mut Vec<String>) -> [Option<usize>; 2] {
        if self.counts {
            return [rules.min_items, rules.max_items];
        }
        if rules.min_items > Some(1) || rules.max_items.is_some() {
            say(moved, "An array", &between(rules.min_items, rules.max_items, " items"));
        }
        [rules.min_items.map(|min| min.min(1)), None]
    }

    pub(crate) fn default(&self, value: Option<Value>, moved: &mut Vec<String>) -> Option<Value> {
        if self.defaults {
            return value;
        }
        moved.extend(value.map(|value| format!("Default: {value}")));
        None
    }

    pub(crate) fn at_least_one(&self, object: &Object, moved: &mut Vec<String>) -> Option<Value> {
        if object.at_least_one.is_empty() {
            return None;
        }
        if self.object_unions {
            let required = object.at_least_one_names().map(|name| json!({ "required": [name] }));
            return Some(required.collect());
        }
        moved.push(format!("Give {}.", allowed::at_least_one(object)));
        None
    }
}

pub(crate) fn say(moved: &mut Vec<String>, subject: &str, bounds: &str) {
    if !bounds.is_empty() {
        moved.push(format!("{subject}{bounds}."));
    }
}
