//! One tool of the module: its names, its authority and its parameters.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::convert::{Converter, OF_MAPS, Place, plain_object};
use super::form::{Field, Inexact, Open, Rule};
use super::listing::{Hints, Listed, quoted};
use super::names::{self, Scope};
use super::schema::{Case, Kind, Reader, is_true};

/// The limit on all schemas together, with every `$ref` written out.
const MAX_EXPANSION: usize = 16 << 20;

const RESERVED_METHODS: &[&str] = &["new", "clone", "fmt"];

pub struct Tool {
    /// The server's name for it.
    pub listed: String,
    /// The name for the model.
    pub name: String,
    pub method: String,
    pub description: Option<String>,
    pub verb: Verb,
    pub parameters: Parameters,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Read,
    Write,
    Execute,
}

#[derive(Default)]
pub struct Parameters {
    pub fields: Vec<Field>,
    /// Keys of which one must be given.
    pub at_least_one: Vec<String>,
    /// What the schema asks of the arguments together, and only the server checks.
    pub unchecked: Option<Inexact>,
}

pub fn all(listed: &[&Listed], trust_hints: bool) -> Result<Vec<Tool>> {
    let names: Vec<_> = listed.iter().map(|tool| tool.name.as_str()).collect();
    let names = names::for_the_model(&names, names::is_tool, "tool");
    let mut methods = Scope::without(RESERVED_METHODS);
    let (mut tools, mut spent) = (Vec::new(), 0);
    for (tool, name) in listed.iter().zip(names) {
        let verb = Verb::of(tool.annotations.filter(|_| trust_hints).unwrap_or_default());
        let schema = Value::Object(tool.input_schema.clone());
        let mut converter = Converter { reader: Reader::new(&schema), acts: verb != Verb::Read };
        let parameters = match parameters(&mut converter, MAX_EXPANSION - spent) {
            Ok(parameters) => parameters,
            Err(why) => {
                bail!("cannot import {}: {why}; leave it out with --only", quoted(&tool.name))
            }
        };
        spent += converter.reader.total;
        let limit = MAX_EXPANSION >> 20;
        ensure!(
            spent <= MAX_EXPANSION,
            "the schemas come to more than {limit} MiB; pick tools with --only"
        );
        let description =
            [&tool.description, &tool.title].into_iter().flatten().map(|text| text.trim());
        tools.push(Tool {
            listed: tool.name.clone(),
            method: methods.identifier(&name, "tool"),
            name,
            description: description.into_iter().find(|text| !text.is_empty()).map(str::to_owned),
            verb,
            parameters,
        });
    }
    Ok(tools)
}

impl Tool {
    pub fn has_free_form(&self) -> bool {
        let mut fields = self.parameters.fields.iter();
        fields.any(|field| field.form.any(&|form| form.open == Some(Open::FreeForm)))
    }

    pub fn has_default(&self) -> bool {
        self.parameters.fields.iter().any(|field| field.form.any(&|form| form.has_default))
    }

    /// Whether a rule has a number such as 3.14, which clippy takes for a slip.
    pub fn has_long_fraction(&self) -> bool {
        let is_long = |number: &str| number.split_once('.').is_some_and(|(_, rest)| rest.len() > 1);
        let has_one = |rule: &Rule| match rule {
            Rule::Bound(_, number) => is_long(number),
            Rule::OneOf(values) => values.iter().any(|v| v.is_f64() && is_long(&v.to_string())),
            Rule::Pattern(_) => false,
        };
        let mut fields = self.parameters.fields.iter();
        fields.any(|field| field.form.any(&|form| form.rules.iter().any(has_one)))
    }

    /// Whether it takes arguments that the server's schema refuses.
    pub fn is_looser(&self) -> bool {
        self.parameters.unchecked.is_some()
            || self.parameters.fields.iter().any(|field| {
                field.form.any(&|form| {
                    form.unchecked.is_some() || matches!(form.open, Some(Open::Inexact(_)))
                })
            })
    }
}

impl Verb {
    /// The protocol's defaults are that a tool writes and destroys.
    fn of(hints: Hints) -> Self {
        match (hints.read_only_hint, hints.destructive_hint) {
            (Some(true), None | Some(false)) => Self::Read,
            (_, Some(false)) => Self::Write,
            _ => Self::Execute,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Execute => "execute",
        }
    }
}

/// A tool has one list of parameters, so the cases of its schema are merged. It stops early once
/// it has spent `allowance`.
fn parameters(converter: &mut Converter, allowance: usize) -> Result<Parameters, Inexact> {
    let root = converter.reader.root();
    let mut cases = converter.reader.cases(&[root])?;
    cases.retain(|case| matches!(case.kind, Kind::Object | Kind::Any));
    let Some(first) = cases.first() else { return Err(Inexact::Unsatisfiable) };
    let merged =
        Case { parts: cases.iter().flat_map(|case| case.parts.clone()).collect(), ..first.clone() };

    let mut parameters = Parameters::default();
    let mut differs = false;
    for key in merged.keys() {
        let is_required = cases.iter().all(|case| case.required().any(|required| required == key));
        let mut choices: Vec<_> = cases.iter().map(|case| case.property(Some(key))).collect();
        choices
            .dedup_by(|a, b| a.iter().map(|part| part.schema).eq(b.iter().map(|part| part.schema)));
        if choices.len() > 1 {
            differs = true;
            choices.retain(|parts| !parts.is_empty());
        }
        converter.reader.begin_argument();
        parameters.fields.extend(converter.field(&choices, is_required, Place::argument(key))?);
        if converter.reader.total > allowance {
            break;
        }
    }

    let takes_other_keys = merged.all("additionalProperties").any(|s| s.is_object() && !is_true(s));
    parameters.unchecked =
        (cases.iter().find_map(|case| plain_object(case).and(case.lacks(OF_MAPS)).err()))
            .or(takes_other_keys.then_some(Inexact::Keyword("additionalProperties")));
    if cases.len() > 1 {
        match one_key_each(&cases, &parameters.fields).filter(|_| !differs) {
            Some(keys) => parameters.at_least_one = keys,
            None => parameters.unchecked = Some(Inexact::Keyword("anyOf")),
        }
        if merged.has("oneOf") {
            parameters.unchecked = Some(Inexact::Keyword("oneOf"));
        }
    }
    Ok(parameters)
}

/// The optional key that each case requires, if each requires exactly one.
fn one_key_each(cases: &[Case], fields: &[Field]) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    for case in cases {
        let optional = fields.iter().filter(|field| !field.is_required);
        let mut own = optional.filter(|field| case.required().any(|key| key == field.key));
        let (Some(field), None) = (own.next(), own.next()) else { return None };
        if !keys.contains(&field.key) {
            keys.push(field.key.clone());
        }
    }
    Some(keys)
}
