//! The keys of `#[arg(…)]`, as far as their tokens alone can be judged.

use proc_macro2::Ident;
use syn::{Expr, LitStr, Path};

use super::default::Fallback;
use super::number::number;
use super::pattern;
use crate::errors::Errors;
use crate::options::{Entry, Options, Value};
use crate::{names, syntax};

pub const KEYS: &[&str] = &[
    "trim",
    "min_len",
    "max_len",
    "pattern",
    "min",
    "max",
    "one_of",
    "min_items",
    "max_items",
    "default",
    "rename",
    "description",
    "check",
    "parse",
    "format",
    "from",
    "open",
    "destination",
    "free",
];

/// JSON Schema's formats. The library has a sample of each.
const FORMATS: &[&str] = &[
    "date-time",
    "date",
    "time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
    "uri",
    "uri-reference",
    "uri-template",
    "iri",
    "iri-reference",
    "idn-email",
    "idn-hostname",
    "json-pointer",
    "relative-json-pointer",
    "regex",
];

/// A rule's value beside its key, for errors to underline.
pub type Keyed<T> = Option<(Ident, T)>;

pub struct Rules {
    pub trim: Option<Ident>,
    pub min_len: Keyed<Expr>,
    pub max_len: Keyed<Expr>,
    /// Anchored.
    pub pattern: Keyed<String>,
    /// Text with `parse`, and numbers without.
    pub min: Keyed<Expr>,
    pub max: Keyed<Expr>,
    /// All string literals, or all numbers.
    pub one_of: Vec<Expr>,
    pub min_items: Keyed<Expr>,
    pub max_items: Keyed<Expr>,
    pub default: Option<Fallback>,
    pub check: Option<Path>,
    pub parse: bool,
    pub format: Option<LitStr>,
    pub from: Option<Path>,
    /// The reason, or `None` after a mistake in it.
    pub open: Keyed<Option<LitStr>>,
    pub destination: Option<Ident>,
    pub free: Option<Ident>,
}

impl Rules {
    pub fn parse(options: &Options, errors: &mut Errors) -> Self {
        let [trim, parse, destination, free] =
            ["trim", "parse", "destination", "free"].map(|key| {
                options.get(key).filter(|entry| entry.flag(errors)).map(|entry| entry.key.clone())
            });
        let parse = parse.is_some();
        let [min, max] = ["min", "max"].map(|key| {
            let entry = options.get(key)?;
            let bound = if parse { text_bound(entry, errors) } else { number_bound(entry, errors) };
            Some((entry.key.clone(), bound?))
        });
        let [min_len, max_len, min_items, max_items] =
            ["min_len", "max_len", "min_items", "max_items"].map(|key| {
                let entry = options.get(key)?;
                Some((entry.key.clone(), entry.number(true, errors)?))
            });
        let pattern = options.get("pattern").and_then(|entry| {
            Some((entry.key.clone(), pattern::anchored(&entry.string(errors)?, errors)?))
        });
        let rules = Self {
            trim,
            min_len,
            max_len,
            pattern,
            min,
            max,
            one_of: options
                .get("one_of")
                .and_then(|entry| one_of(entry, errors))
                .unwrap_or_default(),
            min_items,
            max_items,
            default: options.get("default").and_then(|entry| Fallback::parse(entry, errors)),
            check: options.get("check").and_then(|entry| entry.path(errors)),
            parse,
            format: options.get("format").and_then(|entry| format(entry, parse, errors)),
            from: options.get("from").and_then(|entry| mirror(entry, parse, errors)),
            open: options.get("open").map(|entry| (entry.key.clone(), reason(entry, errors))),
            destination,
            free,
        };
        rules.texts_match_the_pattern(errors);
        rules
    }

    fn texts_match_the_pattern(&self, errors: &mut Errors) {
        let Some((_, pattern)) = &self.pattern else { return };
        if let Some(text) = self.default.as_ref().and_then(Fallback::text) {
            pattern::check_text(pattern, text, "default", errors);
        }
        for text in self.one_of.iter().filter_map(syntax::string) {
            pattern::check_text(pattern, text, "value", errors);
        }
    }
}

fn number_bound(entry: &Entry, errors: &mut Errors) -> Option<Expr> {
    if matches!(&entry.value, Value::Expr(bound) if syntax::string(bound).is_some()) {
        return entry.expected(" = 10`; a bound in quotes is for a type with `parse", errors);
    }
    entry.number(false, errors)
}

fn text_bound(entry: &Entry, errors: &mut Errors) -> Option<Expr> {
    match &entry.value {
        Value::Expr(bound) if number(bound).is_some() => {
            let (key, digits) = (&entry.key, names::written(bound).replace(' ', ""));
            let message = format_args!(
                "a `parse` type reads its bounds from text; write `{key} = \"{digits}\"`"
            );
            errors.at(bound, message);
            None
        }
        _ => entry.text(errors),
    }
}

fn one_of(entry: &Entry, errors: &mut Errors) -> Option<Vec<Expr>> {
    const FORM: &str = "(\"EUR\", \"USD\")` or `one_of(1, 7)";
    let values: Vec<Expr> = entry.list(FORM, errors)?;
    let all = |test: fn(&Expr) -> bool| values.iter().all(test);
    let is_uniform =
        all(|value| syntax::string(value).is_some()) || all(|value| number(value).is_some());
    if values.is_empty() || !is_uniform {
        return entry.expected(FORM, errors);
    }
    let mut seen = std::collections::BTreeSet::new();
    for value in &values {
        if !seen.insert(syntax::string(value).map_or_else(|| names::written(value), LitStr::value))
        {
            errors.at(value, "`one_of` has this value twice; remove one");
        }
    }
    Some(values)
}

fn format(entry: &Entry, parse: bool, errors: &mut Errors) -> Option<LitStr> {
    let format = entry.string(errors)?;
    if !parse {
        let message = "nothing would hold a value to its `format`; take a type whose `FromStr` \
                       does, and add `parse`";
        errors.at(&entry.key, message);
    } else if !FORMATS.contains(&format.value().as_str()) {
        let known = names::quoted(FORMATS);
        errors.at(&format, format_args!("JSON Schema has no such format; write one of {known}"));
    }
    Some(format)
}

fn mirror(entry: &Entry, parse: bool, errors: &mut Errors) -> Option<Path> {
    if parse {
        errors.at(&entry.key, "`parse` and `from` are two ways to read one value; remove one");
        return None;
    }
    entry.path(errors)
}

fn reason(entry: &Entry, errors: &mut Errors) -> Option<LitStr> {
    let reason = match &entry.value {
        Value::Expr(reason) => {
            syntax::string(reason).filter(|text| !text.value().trim().is_empty())
        }
        _ => None,
    };
    reason.cloned().or_else(|| entry.expected(" = \"why no exact type will do\"", errors))
}
