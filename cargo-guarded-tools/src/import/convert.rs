//! From the cases of a schema to a form.

use guarded_tools::__private::looks_like_destination;
use serde_json::Value;

use super::form::{Field, Form, Inexact, Object, Open, Type};
use super::schema::{Case, Kind, Part, Reader, is_true};
use super::{names, scalar, union};

/// Deeper values become `open`. At 16, optional unions exceed the compiler's recursion limit.
const MAX_DEPTH: usize = 8;
/// A longer schema is not copied into the description of an `open` argument.
const MAX_SHOWN_BYTES: usize = 2000;

const OF_ANY: &[&str] = &["not", "if", "$dynamicRef", "$recursiveRef"];
const OF_LISTS: &[&str] = &["prefixItems", "contains", "unevaluatedItems"];
pub const OF_MAPS: &[&str] = &["minProperties", "maxProperties"];
const OF_OBJECTS: &[&str] =
    &["patternProperties", "dependentRequired", "dependentSchemas", "dependencies"];

pub struct Converter<'a> {
    pub reader: Reader<'a>,
    /// Whether the tool does more than read, which makes more names look like destinations.
    pub acts: bool,
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// The key of the nearest field.
    key: &'a str,
    depth: usize,
    /// Within a map, which is `open` and so holds no destination.
    in_map: bool,
}

impl<'a> Place<'a> {
    pub fn argument(key: &'a str) -> Self {
        Self { key, depth: 0, in_map: false }
    }

    fn below(self, key: &'a str) -> Self {
        Self { key, depth: self.depth + 1, ..self }
    }
}

/// A form, apart from what its place decides: how it takes `null`, and whether it may be left out.
struct Found {
    form: Form,
    is_nullable: bool,
    default: Option<Value>,
}

impl<'a> Converter<'a> {
    /// A field whose value passes one of `choices`. `None` if the server takes no value there.
    pub fn field(
        &mut self,
        choices: &[Vec<Part<'a>>],
        is_required: bool,
        place: Place<'a>,
    ) -> Result<Option<Field>, Inexact> {
        let Found { mut form, is_nullable, default } = self.value(choices, place)?;
        if !is_required && form.open == Some(Open::Inexact(Inexact::Unsatisfiable)) {
            return Ok(None);
        }
        // The default stays the server's to apply, so that what the model left out is not sent.
        let shown = default.as_ref().filter(|default| !default.is_null() && !is_required);
        // `mcp::server_defaults` reads this line.
        form.has_default = shown.is_some();
        form.text.extend(shown.map(|default| format!("Default: {default}.")));
        let null_is_absent = default == Some(Value::Null);
        let form = match (is_required, is_nullable) {
            (true, true) => or_null(form),
            (true, _) => form,
            (false, true) if !null_is_absent => form.optional().optional(),
            (false, _) => form.optional(),
        };
        Ok(Some(Field { key: place.key.to_owned(), is_required, form }))
    }

    /// An item of a list, or a value of a map.
    fn member(&mut self, parts: Vec<Part<'a>>, place: Place<'a>) -> Result<Form, Inexact> {
        let Found { form, is_nullable, .. } = self.value(&[parts], place.below(place.key))?;
        Ok(if is_nullable { form.optional() } else { form })
    }

    /// Falls back on an `open` form. Only an argument that is too large fails, as a whole.
    fn value(&mut self, choices: &[Vec<Part<'a>>], place: Place<'a>) -> Result<Found, Inexact> {
        let cases: Result<Vec<_>, _> =
            choices.iter().map(|parts| self.reader.cases(parts)).collect();
        let (cases, unread) = match cases {
            Ok(cases) => (cases.concat(), None),
            Err(why) => (Vec::new(), Some(why)),
        };
        let is_nullable = unread.is_some()
            || cases.iter().any(|case| matches!(case.kind, Kind::Null | Kind::Any));
        let default = cases.iter().find_map(|case| case.all("default").next()).cloned();
        let takes_nothing_else = is_nullable && unread.is_none() && cases.iter().all(is_null);
        let present: Vec<_> = cases.iter().filter(|case| !is_null(case)).collect();

        let parts = choices.concat();
        let shared = shared_description(&parts, &present);
        let exact = match unread {
            Some(why) => Err(why),
            None if takes_nothing_else => Err(Inexact::Keyword("type")),
            None => self.union(&present, shared, choices.len() == 1, place),
        };
        let mut form = match exact {
            Ok(form) => form,
            Err(Inexact::TooLarge) if place.depth > 0 && self.reader.spend(0).is_err() => {
                return Err(Inexact::TooLarge);
            }
            Err(why) => self.inexact(&parts, &present, why),
        };
        let description = shared.and_then(Value::as_str).map(str::trim);
        form.text.splice(..0, description.filter(|text| !text.is_empty()).map(str::to_owned));
        // A `Value` holds `null` itself.
        Ok(Found { is_nullable: is_nullable && form.ty != Type::Value, form, default })
    }

    fn union(
        &mut self,
        cases: &[&Case<'a>],
        shared: Option<&Value>,
        is_one_schema: bool,
        place: Place<'a>,
    ) -> Result<Form, Inexact> {
        if cases.is_empty() {
            return Err(Inexact::Unsatisfiable);
        }
        let mut forms = Vec::new();
        for case in cases {
            let mut form = self.case(case, place)?;
            let own = case.all("description").filter(|text| Some(*text) != shared).last();
            let own = own.filter(|_| cases.len() > 1).and_then(Value::as_str);
            form.text.splice(..0, own.map(str::to_owned));
            forms.push(form);
        }
        union::of(forms, is_one_schema && cases.iter().any(|case| case.has("oneOf")))
    }

    fn case(&mut self, case: &Case<'a>, place: Place<'a>) -> Result<Form, Inexact> {
        let format = case.all("format").find_map(Value::as_str).filter(|_| case.kind == Kind::Text);
        let is_destination = matches!(case.kind, Kind::Text | Kind::Integer)
            && !place.in_map
            && looks_like_destination(place.key, case.kind == Kind::Integer, format, self.acts);
        let mut form = match case.kind {
            Kind::Text => scalar::text(case)?,
            Kind::Integer => scalar::integer(case)?,
            Kind::Number => scalar::float(case)?,
            Kind::Bool => scalar::boolean(case),
            Kind::Null | Kind::Any => Form::open(Type::Value, Open::FreeForm),
            _ if place.depth >= MAX_DEPTH => return Err(Inexact::TooLarge),
            _ if case.values.is_some() => return Err(Inexact::Keyword("enum")),
            Kind::List => self.list(case, place)?,
            Kind::Object => self.object(case, place)?,
        };
        form.text.extend(format.map(|format| format!("Format: {format}.")));
        form.destination = is_destination;
        form.unchecked = form.unchecked.or(case.lacks(OF_ANY).err());
        match form.unchecked {
            // An `open` argument cannot be a destination, and the mark guards more than the rule.
            Some(why) if !is_destination => Err(why),
            _ => Ok(form),
        }
    }

    fn list(&mut self, case: &Case<'a>, place: Place<'a>) -> Result<Form, Inexact> {
        case.lacks(OF_LISTS)?;
        if case.all("items").any(Value::is_array) {
            return Err(Inexact::Keyword("items"));
        }
        let items =
            case.parts.iter().filter_map(|part| Some(part.child(part.schema.get("items")?)));
        let item = self.member(items.collect(), place)?;
        // A set would send the items in another order than the model's.
        let is_unique = case.all("uniqueItems").any(|flag| flag == true);
        let distinct = match item.ty {
            _ if !is_unique => None,
            Type::Text => Some("[String]".to_owned()),
            Type::Integer(name) if item.check.is_none() => Some(format!("[{name}]")),
            _ => return Err(Inexact::Keyword("uniqueItems")),
        };
        let mut form = Form::of(Type::List(Box::new(item)));
        let (min, max) = case.counts("minItems", "maxItems");
        form.rules = scalar::counts(["min_items", "max_items"], min, max)?;
        if let Some(takes) = distinct {
            let condition = "std::collections::BTreeSet::from_iter(value).len() == value.len()";
            let allowed = "a list without repeated items";
            scalar::constrain(&mut form, &takes, vec![(condition.to_owned(), allowed.to_owned())]);
        }
        Ok(form)
    }

    fn object(&mut self, case: &Case<'a>, place: Place<'a>) -> Result<Form, Inexact> {
        plain_object(case)?;
        let keys = case.keys();
        let others = case.property(None);
        let is_closed = others.iter().any(|part| part.schema == false)
            || case.all("unevaluatedProperties").any(|schema| schema == false);
        if !is_closed && !has_fields(case) {
            if !keys.is_empty() {
                return Err(Inexact::Keyword("required"));
            }
            let value = self.member(others, Place { in_map: true, ..place })?;
            let (min, max) = case.counts("minProperties", "maxProperties");
            let rules = scalar::counts(["min_items", "max_items"], min, max)?;
            return Ok(Form { rules, ..Form::open(Type::Map(Box::new(value)), Open::FreeForm) });
        }
        case.lacks(OF_MAPS)?;
        let mut fields = Vec::new();
        for key in keys {
            names::is_key(key).then_some(()).ok_or(Inexact::Key)?;
            let is_required = case.required().any(|required| required == key);
            fields.extend(self.field(
                &[case.property(Some(key))],
                is_required,
                place.below(key),
            )?);
        }
        Ok(Form::of(Type::Struct(Object { fields, is_closed })))
    }

    /// The narrowest `open` form for the cases. Its description shows the model the schema.
    fn inexact(&self, parts: &[Part<'a>], cases: &[&Case<'a>], why: Inexact) -> Form {
        let value = || Box::new(Form::open(Type::Value, Open::Inexact(why)));
        let all_are = |kind| !cases.is_empty() && cases.iter().all(|case| case.kind == kind);
        let ty = match (all_are(Kind::Object), all_are(Kind::List)) {
            (true, _) => Type::Map(value()),
            (_, true) => Type::List(value()),
            _ => Type::Value,
        };
        let text = match why {
            Inexact::Recursive => vec!["It has the form of an enclosing value.".to_owned()],
            _ => parts.iter().filter_map(|part| shown(self.reader.resolved(part))).collect(),
        };
        Form { text, ..Form::open(ty, Open::Inexact(why)) }
    }
}

/// Fails if the object has a rule beyond its keys and their values.
pub fn plain_object(case: &Case) -> Result<(), Inexact> {
    case.lacks(OF_ANY)?;
    case.lacks(OF_OBJECTS)?;
    let says_more = |schema: &Value| !schema.is_boolean() && !is_true(schema);
    let any_key = serde_json::json!({ "type": "string" });
    if case.all("propertyNames").any(|names| !is_true(names) && *names != any_key) {
        return Err(Inexact::Keyword("propertyNames"));
    }
    if case.all("unevaluatedProperties").any(says_more) {
        return Err(Inexact::Keyword("unevaluatedProperties"));
    }
    if has_fields(case) && case.all("additionalProperties").any(says_more) {
        return Err(Inexact::Keyword("additionalProperties"));
    }
    Ok(())
}

fn has_fields(case: &Case) -> bool {
    case.all("properties").filter_map(Value::as_object).any(|listed| !listed.is_empty())
}

fn is_null(case: &Case) -> bool {
    case.kind == Kind::Null
}

/// `Option` would also let the key be left out.
fn or_null(mut form: Form) -> Form {
    let text = std::mem::take(&mut form.text);
    let mut variants = if let Type::Untagged(variants) = form.ty { variants } else { vec![form] };
    variants.push(Form::of(Type::Null));
    Form { text, ..Form::of(Type::Untagged(variants)) }
}

/// The outermost description that stands over all of the cases.
fn shared_description<'a>(parts: &[Part<'a>], cases: &[&Case<'a>]) -> Option<&'a Value> {
    let outer = parts.iter().find_map(|part| part.schema.get("description"));
    outer.or_else(|| {
        let first = cases.first()?.all("description").next()?;
        cases.iter().all(|case| case.all("description").any(|text| text == first)).then_some(first)
    })
}

fn shown(schema: &Value) -> Option<String> {
    // A full buffer ends the writing, so a huge schema costs no more than a small one.
    serde_json::to_writer(&mut [0; MAX_SHOWN_BYTES][..], schema).ok()?;
    let mut schema = schema.as_object()?.clone();
    schema.retain(|keyword, _| !["description", "title", "default"].contains(&keyword.as_str()));
    (!schema.is_empty()).then(|| format!("JSON Schema: {}", Value::Object(schema)))
}
