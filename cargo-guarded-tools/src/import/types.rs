//! Writes fields, and names and declares the types and checks that their forms need.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::attribute::{Key, attribute, keep_apart};
use super::form::{Check, Field, Form, Inexact, Object, Open, Rule, Type, Variant};
use super::names::{self, Scope};
use super::tool::Tool;
use super::{literal, scalar};

/// The items of a module beside its toolset.
pub struct Items {
    pub code: Vec<String>,
    /// The names that need a `use`.
    pub uses: BTreeSet<&'static str>,
    types: Scope,
    functions: Scope,
    /// The current tool's method, which begins the names of its items.
    tool: String,
    /// Tools share no item, so that tightening or deleting one leaves the others alone.
    declared: HashMap<Type, String>,
    has_fraction: bool,
}

/// A type and what `#[arg]` says of it.
#[derive(Default)]
struct Slot {
    ty: String,
    rules: Vec<Rule>,
    check: Option<String>,
    open: Option<Open>,
    destination: bool,
    unchecked: Option<Inexact>,
    text: Vec<String>,
}

/// Lints about the sizes and names of variants, which are the server's choice.
const ENUM_LINTS: &str = "#[allow(clippy::enum_variant_names, clippy::large_enum_variant, clippy::upper_case_acronyms)]\n";

impl Items {
    pub fn new(taken: Vec<String>) -> Self {
        let types = Scope::without(
            taken.iter().map(String::as_str).chain(names::USED_TYPES.iter().copied()),
        );
        let (code, uses, functions, tool, declared) = Default::default();
        Self { code, uses, types, functions, tool, declared, has_fraction: false }
    }

    pub fn begin_tool(&mut self, tool: &Tool) {
        self.tool.clone_from(&tool.method);
        self.has_fraction = tool.has_long_fraction();
        self.declared.clear();
    }

    /// The lines of a parameter or a field. `name` is its key for the model.
    pub fn field(&mut self, form: &Form, name: &str, declaration: &str, indent: usize) -> String {
        let slot = self.slot(form, &names::snake(name, "arg"));
        let is_public = declaration.starts_with("pub ");
        let is_renamed = declaration.trim_start_matches("pub ") != name;
        let mut attribute = slot.attribute(is_renamed.then_some(name), indent);
        let line = format!("{declaration}: {},", slot.ty);
        let ends_in_words = slot.text.last().map_or(slot.open.is_some(), |text| text.contains(' '));
        if !is_public && ends_in_words && attribute.ends_with("\")]\n") {
            keep_apart(&mut attribute, &line, indent);
        }
        format!("{attribute}{:indent$}{line}\n", "")
    }

    /// `noun` is what the value is called, in snake case.
    fn slot(&mut self, form: &Form, noun: &str) -> Slot {
        let plain = |ty: &str| Slot { ty: ty.to_owned(), ..Slot::default() };
        let mut slot = match &form.ty {
            Type::Bool => plain("bool"),
            Type::Integer(name) => plain(name),
            Type::Float => plain("f64"),
            Type::Text => plain("String"),
            Type::Value | Type::Null => plain(self.used("Value")),
            Type::Optional(inner) => {
                let inner = self.slot(inner, noun);
                Slot { ty: format!("Option<{}>", inner.ty), ..inner }
            }
            Type::List(item) => {
                let item = self.member(item, &singular(noun), "Each item");
                Slot { ty: format!("Vec<{}>", item.ty), ..item }
            }
            Type::Map(value) => {
                let noun = format!("{noun}_value");
                let value = self.member(value, &noun, "Each value");
                Slot { ty: format!("{}<String, {}>", self.used("BTreeMap"), value.ty), ..value }
            }
            Type::Struct(_) | Type::Tagged { .. } | Type::Untagged(_) => {
                plain(&self.declare(&form.ty, noun))
            }
        };
        slot.rules.extend(form.rules.iter().cloned());
        slot.check = slot.check.or_else(|| Some(self.check(form.check.as_ref()?, noun)));
        slot.open = slot.open.or(form.open);
        slot.destination |= form.destination;
        slot.unchecked = slot.unchecked.or(form.unchecked);
        slot.text.splice(..0, form.text.iter().cloned());
        slot
    }

    /// What a list or a map holds. Rules that would not reach it from outside go on a newtype.
    fn member(&mut self, form: &Form, noun: &str, label: &str) -> Slot {
        let mut slot = self.slot(form, noun);
        if slot.check.is_none() && !slot.counts_items() {
            if let Some(first) = slot.text.first_mut() {
                *first = format!("{label}: {first}");
            }
            return slot;
        }
        let name = self.name(noun);
        let content = format!("{}    pub {},\n", slot.attribute(None, 4), slot.ty);
        self.item(format!("pub struct {name}(\n{content});\n"));
        Slot { ty: name, ..Slot::default() }
    }

    fn declare(&mut self, ty: &Type, noun: &str) -> String {
        if let Some(name) = self.declared.get(ty) {
            return name.clone();
        }
        let name = self.name(noun);
        let code = match ty {
            Type::Struct(object) => {
                format!("pub struct {name} {{\n{}}}\n", self.fields(&object.fields, "pub ", 4))
            }
            Type::Tagged { tag, variants } => {
                let tag = attribute("serde", &[Key::Text("tag", tag.clone())], 0);
                format!("{tag}{ENUM_LINTS}pub enum {name} {{\n{}}}\n", self.tagged(variants))
            }
            Type::Untagged(variants) => {
                let has_struct = variants.iter().any(|form| matches!(form.ty, Type::Struct(_)));
                let lints = if has_struct { ENUM_LINTS } else { "" };
                let variants = self.untagged(variants, noun);
                format!("#[serde(untagged)]\n{lints}pub enum {name} {{\n{variants}}}\n")
            }
            _ => unreachable!("only structs and enums are declared"),
        };
        self.item(code);
        self.declared.insert(ty.clone(), name.clone());
        name
    }

    fn fields(&mut self, fields: &[Field], visibility: &str, indent: usize) -> String {
        let mut scope = Scope::default();
        let lines = fields.iter().map(|Field { key, form, .. }| {
            let declaration = format!("{visibility}{}", scope.identifier(key, "field"));
            self.field(form, key, &declaration, indent)
        });
        lines.collect()
    }

    fn tagged(&mut self, variants: &[Variant]) -> String {
        let mut scope = Scope::without(["Self"]);
        let lines = variants.iter().map(|Variant { name, fields }| {
            let variant = scope.claim(&names::pascal(name, "variant"), "");
            let rename = attribute("arg", &[Key::Text("rename", name.clone())], 4);
            match self.fields(fields, "", 8) {
                fields if fields.is_empty() => format!("{rename}    {variant},\n"),
                fields => format!("{rename}    {variant} {{\n{fields}    }},\n"),
            }
        });
        lines.collect()
    }

    fn untagged(&mut self, variants: &[Form], noun: &str) -> String {
        let mut scope = Scope::without(["Self"]);
        let lines = variants.iter().map(|form| {
            let word = match &form.ty {
                Type::Null => return format!("    {},\n", scope.claim("Null", "")),
                Type::Bool => "bool",
                Type::Integer(_) => "integer",
                Type::Float => "number",
                Type::Text => "text",
                Type::List(_) => "list",
                Type::Struct(object) => own_key(object, variants).unwrap_or("object"),
                _ => "object",
            };
            let variant = scope.claim(&names::pascal(word, "variant"), "");
            let slot = self.slot(form, &names::snake(&format!("{noun}_{word}"), "variant"));
            match slot.attribute(None, 8) {
                attribute if attribute.is_empty() => format!("    {variant}({}),\n", slot.ty),
                attribute => format!("    {variant}(\n{attribute}        {},\n    ),\n", slot.ty),
            }
        });
        lines.collect()
    }

    fn check(&mut self, Check { takes, condition, allowed }: &Check, noun: &str) -> String {
        let name = self.functions.identifier(&format!("check_{}_{noun}", self.tool), "check");
        self.push(&format!(
            "fn {name}(value: &{takes}) -> Result<(), &'static str> {{\n    \
             let is_allowed = {condition};\n    \
             if is_allowed {{ Ok(()) }} else {{ Err({}) }}\n}}\n",
            literal::string(allowed)
        ));
        name
    }

    fn name(&mut self, noun: &str) -> String {
        self.types.claim(&names::pascal(&format!("{}_{noun}", self.tool), "type"), "")
    }

    fn item(&mut self, code: String) {
        let input = self.used("input");
        self.push(&format!("#[{input}]\n{code}"));
    }

    fn push(&mut self, item: &str) {
        let lint = if self.has_fraction { "#[allow(clippy::approx_constant)]\n" } else { "" };
        self.code.push(format!("{lint}{item}"));
    }

    fn used(&mut self, name: &'static str) -> &'static str {
        self.uses.insert(name);
        name
    }
}

impl Slot {
    fn counts_items(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::Bound("min_items" | "max_items", _)))
    }

    /// The lines above the declaration, if it needs any.
    fn attribute(&self, rename: Option<&str>, indent: usize) -> String {
        let mut keys = Vec::from_iter(rename.map(|name| Key::Text("rename", name.to_owned())));
        keys.extend(self.destination.then(|| Key::Code("destination".to_owned())));
        keys.extend(self.open.map(|why| Key::Text("open", why.to_string())));
        keys.extend(self.rules.iter().map(|rule| match rule {
            Rule::Bound(key, number) => Key::Code(format!("{key} = {number}")),
            Rule::Pattern(pattern) => Key::Text("pattern", pattern.clone()),
            Rule::OneOf(values) => Key::List("one_of", values.iter().map(scalar_literal).collect()),
        }));
        keys.extend(self.check.iter().map(|name| Key::Code(format!("check = {name}"))));
        keys.extend(
            (!self.text.is_empty()).then(|| Key::Text("description", self.text.join("\n"))),
        );
        unchecked(self.unchecked, indent) + &attribute("arg", &keys, indent)
    }
}

/// The comment on a rule that is left to the server.
pub fn unchecked(why: Option<Inexact>, indent: usize) -> String {
    why.map(|why| format!("{:indent$}// Left to the server: {why}.\n", "")).unwrap_or_default()
}

fn scalar_literal(value: &Value) -> String {
    let whole = value.as_number().and_then(serde_json::Number::as_i128);
    match (value.as_str(), whole) {
        (Some(text), _) => literal::string(text),
        (_, Some(whole)) => scalar::grouped(whole),
        _ => scalar::number(value.as_f64().unwrap_or_default()),
    }
}

/// A required key that tells `object` from the other objects of a union, if there are any.
fn own_key<'a>(object: &'a Object, variants: &[Form]) -> Option<&'a str> {
    let objects: Vec<&Object> = (variants.iter())
        .filter_map(|form| if let Type::Struct(object) = &form.ty { Some(object) } else { None })
        .collect();
    let is_own =
        |key: &&str| objects.iter().filter(|other| other.field(key).is_some()).count() == 1;
    object.required().map(|field| field.key.as_str()).find(is_own).filter(|_| objects.len() > 1)
}

/// What one item of a list is called.
fn singular(noun: &str) -> String {
    let is_plural = !["ss", "us", "is", "ses", "_s"].iter().any(|end| noun.ends_with(end));
    match (noun.strip_suffix("ies"), noun.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if is_plural && !stem.is_empty() => stem.to_owned(),
        _ => format!("{noun}_item"),
    }
}
