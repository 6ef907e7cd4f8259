//! A JSON Schema as a list of cases, each of one JSON type and free of `$ref`, `allOf`, `anyOf` and
//! `oneOf`.

use std::collections::HashSet;
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::form::Inexact;

/// The schema of one argument may come to about this many bytes with every `$ref` written out.
/// A few lines of references can stand for gigabytes.
const MAX_EXPANSION: usize = 256 << 10;
/// How many `$ref`s and combinations may stand around one value.
const MAX_INDIRECTION: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Integer,
    Number,
    Text,
    List,
    Object,
    /// The schema says nothing of the type.
    Any,
}

/// Each kind's `type`, and the keywords that imply it where there is no `type`.
const KINDS: [(Kind, &str, &[&str]); 7] = [
    (Kind::Text, "string", &["minLength", "maxLength", "pattern"]),
    (
        Kind::Number,
        "number",
        &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
    ),
    (Kind::Integer, "integer", &[]),
    (Kind::Bool, "boolean", &[]),
    (
        Kind::List,
        "array",
        &["items", "prefixItems", "minItems", "maxItems", "uniqueItems", "contains"],
    ),
    (
        Kind::Object,
        "object",
        &["properties", "required", "additionalProperties", "patternProperties"],
    ),
    (Kind::Null, "null", &[]),
];

/// A schema, and the references that led to it.
#[derive(Clone)]
pub struct Part<'a> {
    pub schema: &'a Value,
    references: Rc<Vec<&'a str>>,
}

impl<'a> Part<'a> {
    pub fn child(&self, schema: &'a Value) -> Self {
        Self { schema, references: Rc::clone(&self.references) }
    }
}

/// The values of one kind that pass every one of `parts`.
#[derive(Clone)]
pub struct Case<'a> {
    pub kind: Kind,
    /// What `enum` and `const` leave.
    pub values: Option<Vec<&'a Value>>,
    pub parts: Vec<Part<'a>>,
}

impl<'a> Case<'a> {
    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.schema.get(keyword))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.all(keyword).next().is_some()
    }

    /// The tightest of the lower bounds and of the upper ones.
    pub fn counts(&self, min: &str, max: &str) -> (Option<u64>, Option<u64>) {
        // Rust's lengths have 32 bits on some targets, and no input is that long.
        let count = |value: &Value| Some(value.as_f64()?.min(u32::MAX.into()) as u64);
        let min = self.all(min).filter_map(count).max().filter(|&min| min > 0);
        (min, self.all(max).filter_map(count).min())
    }

    /// Fails if a part has one of these keywords.
    pub fn lacks(&self, keywords: &[&'static str]) -> Result<(), Inexact> {
        let found = keywords.iter().find(|keyword| self.has(keyword));
        found.map_or(Ok(()), |keyword| Err(Inexact::Keyword(keyword)))
    }

    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        self.all("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str)
    }

    /// The keys that are described or required, each once.
    pub fn keys(&self) -> Vec<&'a str> {
        let described = self.all("properties").filter_map(Value::as_object).flat_map(Map::keys);
        let mut seen = HashSet::new();
        described
            .map(String::as_str)
            .chain(self.required())
            .filter(|key| seen.insert(*key))
            .collect()
    }

    /// The schemas that the value under `key` must pass. `None` stands for an unknown key.
    pub fn property(&self, key: Option<&str>) -> Vec<Part<'a>> {
        let of = |part: &Part<'a>| {
            let described = key.and_then(|key| part.schema.get("properties")?.get(key));
            let other = || part.schema.get("additionalProperties");
            Some(part.child(described.or_else(other)?))
        };
        self.parts.iter().filter_map(of).collect()
    }
}

/// Reads the schemas of one tool.
pub struct Reader<'a> {
    root: &'a Value,
    /// What the current argument has cost.
    spent: usize,
    /// What all arguments have cost.
    pub total: usize,
}

type Conjunction<'a> = Vec<Part<'a>>;

impl<'a> Reader<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, spent: 0, total: 0 }
    }

    pub fn root(&self) -> Part<'a> {
        Part { schema: self.root, references: Rc::new(vec!["#"]) }
    }

    pub fn begin_argument(&mut self) {
        self.spent = 0;
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Inexact> {
        self.spent += bytes;
        self.total += bytes;
        if self.spent > MAX_EXPANSION { Err(Inexact::TooLarge) } else { Ok(()) }
    }

    /// The cases of the values that pass all of `parts`. There are none if no value does.
    pub fn cases(&mut self, parts: &[Part<'a>]) -> Result<Vec<Case<'a>>, Inexact> {
        let mut conjunctions = vec![Vec::new()];
        for part in parts {
            conjunctions = self.add(conjunctions, part, 0)?;
        }
        let mut cases = Vec::new();
        for parts in conjunctions {
            self.spend(parts.iter().map(|part| weight(part.schema)).sum())?;
            cases.extend(by_kind(parts)?);
        }
        Ok(cases)
    }

    fn add(
        &mut self,
        mut found: Vec<Conjunction<'a>>,
        part: &Part<'a>,
        depth: usize,
    ) -> Result<Vec<Conjunction<'a>>, Inexact> {
        self.spend(1 + found.iter().map(|parts| 1 + parts.len()).sum::<usize>())?;
        if depth > MAX_INDIRECTION {
            return Err(Inexact::TooLarge);
        }
        if part.schema == false || part.schema.get("not").is_some_and(is_true) {
            return Ok(Vec::new());
        }
        found.iter_mut().for_each(|parts| parts.push(part.clone()));
        if let Some(reference) = part.schema.get("$ref") {
            found = self.add(found, &self.follow(part, reference)?, depth + 1)?;
        }
        let branches = |keyword| part.schema.get(keyword).and_then(Value::as_array);
        for schema in branches("allOf").into_iter().flatten() {
            found = self.add(found, &part.child(schema), depth + 1)?;
        }
        for schemas in ["anyOf", "oneOf"].into_iter().filter_map(branches) {
            let before = std::mem::take(&mut found);
            for schema in schemas {
                found.extend(self.add(before.clone(), &part.child(schema), depth + 1)?);
            }
        }
        Ok(found)
    }

    /// What `part` refers to, or else itself.
    pub fn resolved(&self, part: &Part<'a>) -> &'a Value {
        let target = part.schema.get("$ref").and_then(|to| self.follow(part, to).ok());
        target.map_or(part.schema, |target| target.schema)
    }

    /// Follows only a pointer into the tool's own schema. Nothing is fetched.
    fn follow(&self, from: &Part<'a>, reference: &'a Value) -> Result<Part<'a>, Inexact> {
        let reference = reference.as_str().ok_or(Inexact::Reference)?;
        if from.references.contains(&reference) {
            return Err(Inexact::Recursive);
        }
        let pointer = reference.strip_prefix('#').ok_or(Inexact::Reference)?;
        let schema = self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        let references = Rc::new([&from.references[..], &[reference]].concat());
        Ok(Part { schema: schema.ok_or(Inexact::Reference)?, references })
    }
}

/// Whether every value passes `schema`.
pub fn is_true(schema: &Value) -> bool {
    schema == true || schema.as_object().is_some_and(Map::is_empty)
}

/// About what `schema` adds to a module, without the schemas within it.
fn weight(schema: &Value) -> usize {
    let copied =
        ["description", "enum", "const", "pattern", "format", "required", "type", "default"];
    let copied = copied.iter().filter_map(|keyword| schema.get(keyword));
    let keys = schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    32 + copied.map(|value| value.to_string().len()).sum::<usize>()
        + keys.map(|key| 32 + key.len()).sum::<usize>()
}

fn by_kind(parts: Conjunction) -> Result<Vec<Case>, Inexact> {
    let any = Case { kind: Kind::Any, values: None, parts };
    let types: Vec<&[Value]> = any.all("type").map(one_or_many).collect();
    let is_known = |name: &Value| KINDS.iter().any(|(_, known, _)| name == known);
    if !types.iter().copied().flatten().all(is_known) {
        return Err(Inexact::Keyword("type"));
    }
    let values = values(&any);
    let is_stated = !types.is_empty() || values.is_some();
    let mut cases: Vec<Case> = Vec::new();
    for (kind, name, keywords) in KINDS {
        let covers = |stated: &Value| stated == name || kind == Kind::Integer && stated == "number";
        let is_allowed = match is_stated {
            true => types.iter().all(|names| names.iter().any(covers)),
            false => keywords.iter().any(|keyword| any.has(keyword)),
        };
        let values: Option<Vec<_>> = (values.as_ref())
            .map(|values| values.iter().copied().filter(|value| is_of(kind, value)).collect());
        let is_covered =
            kind == Kind::Integer && cases.iter().any(|case| case.kind == Kind::Number);
        let is_whole =
            |values: &Vec<&Value>| values.iter().all(|value| is_of(Kind::Integer, value));
        let is_narrower = kind == Kind::Number && values.as_ref().is_some_and(is_whole);
        if is_allowed && !is_covered && !is_narrower && !values.as_ref().is_some_and(Vec::is_empty)
        {
            cases.push(Case { kind, values, parts: any.parts.clone() });
        }
    }
    Ok(if cases.is_empty() && !is_stated { vec![any] } else { cases })
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The values that every `enum` and `const` has, each once.
fn values<'a>(case: &Case<'a>) -> Option<Vec<&'a Value>> {
    let lists = case.all("enum").map(one_or_many);
    let mut lists = lists.chain(case.all("const").map(std::slice::from_ref));
    let first = lists.next()?;
    let others: Vec<HashSet<&Value>> = lists.map(|list| list.iter().collect()).collect();
    let mut seen = HashSet::new();
    let shared = first.iter().filter(|value| others.iter().all(|list| list.contains(value)));
    Some(shared.filter(|value| seen.insert(*value)).collect())
}

fn is_of(kind: Kind, value: &Value) -> bool {
    match value {
        Value::Null => kind == Kind::Null,
        Value::Bool(_) => kind == Kind::Bool,
        Value::Number(number) => {
            let is_whole = number.as_f64().is_some_and(|real| real.fract() == 0.0);
            kind == Kind::Number || kind == Kind::Integer && is_whole
        }
        Value::String(_) => kind == Kind::Text,
        Value::Array(_) => kind == Kind::List,
        Value::Object(_) => kind == Kind::Object,
    }
}
