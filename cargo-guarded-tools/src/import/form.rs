//! The Rust form of an argument, before its types have names.

use std::fmt;

use serde_json::Value;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Form {
    pub ty: Type,
    pub rules: Vec<Rule>,
    pub check: Option<Check>,
    pub open: Option<Open>,
    pub destination: bool,
    /// What the schema asks beyond this form, where `open` cannot say it.
    pub unchecked: Option<Inexact>,
    /// Whether the description ends in a default that the server applies.
    pub has_default: bool,
    /// The lines of the description.
    pub text: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Type {
    Null,
    Bool,
    Integer(&'static str),
    Float,
    Text,
    Value,
    Optional(Box<Form>),
    List(Box<Form>),
    Map(Box<Form>),
    Struct(Object),
    /// Objects that the value under one key tells apart.
    Tagged {
        tag: String,
        variants: Vec<Variant>,
    },
    Untagged(Vec<Form>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Object {
    pub fields: Vec<Field>,
    /// Whether the server's schema refuses unknown keys, as ours always does.
    pub is_closed: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub key: String,
    pub is_required: bool,
    pub form: Form,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Rule {
    /// A key of `#[arg]` and its number.
    Bound(&'static str, String),
    Pattern(String),
    OneOf(Vec<Value>),
}

/// A rule that `#[arg]` has no key for. Its parts hold no text of the server's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Check {
    /// The type behind the reference `value`.
    pub takes: String,
    pub condition: String,
    /// What the model is told is allowed.
    pub allowed: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Open {
    /// The server itself takes any value or any keys.
    FreeForm,
    Inexact(Inexact),
}

/// Why a schema has no exact Rust form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inexact {
    Keyword(&'static str),
    Alternatives,
    Key,
    Recursive,
    Reference,
    TooLarge,
    Unsatisfiable,
}

impl Form {
    pub fn of(ty: Type) -> Self {
        let (rules, text) = (Vec::new(), Vec::new());
        Self {
            ty,
            rules,
            check: None,
            open: None,
            destination: false,
            unchecked: None,
            has_default: false,
            text,
        }
    }

    pub fn open(ty: Type, open: Open) -> Self {
        Self { open: Some(open), ..Self::of(ty) }
    }

    pub fn optional(self) -> Self {
        Self::of(Type::Optional(Box::new(self)))
    }

    /// The allowed values, if they are listed.
    pub fn values(&self) -> Option<&[Value]> {
        match &self.rules[..] {
            [Rule::OneOf(values)] => Some(values),
            _ => None,
        }
    }

    /// Whether `test` holds for this form or one within it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let in_fields = |fields: &[Field]| fields.iter().any(|field| field.form.any(test));
        test(self)
            || match &self.ty {
                Type::Optional(inner) | Type::List(inner) | Type::Map(inner) => inner.any(test),
                Type::Struct(object) => in_fields(&object.fields),
                Type::Tagged { variants, .. } => variants.iter().any(|v| in_fields(&v.fields)),
                Type::Untagged(variants) => variants.iter().any(|variant| variant.any(test)),
                _ => false,
            }
    }
}

impl Object {
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub fn required(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.is_required)
    }
}

impl fmt::Display for Open {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FreeForm => f.write_str("the server takes free-form JSON here"),
            Self::Inexact(why) => write!(f, "no exact Rust form: {why}"),
        }
    }
}

impl fmt::Display for Inexact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the schema ")?;
        f.write_str(match self {
            Self::Keyword(keyword) => return write!(f, "has a `{keyword}` that Rust cannot state"),
            Self::Alternatives => "has alternatives that overlap",
            Self::Key => "has a key that some providers refuse",
            Self::Recursive => "contains itself",
            Self::Reference => "has a `$ref` that does not point into it",
            Self::TooLarge => "is too large or too deep",
            Self::Unsatisfiable => "allows no value",
        })
    }
}
