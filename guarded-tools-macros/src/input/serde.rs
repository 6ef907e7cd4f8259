//! `#[serde(…)]` on an input type. Renames are honoured, what only concerns `Serialize` passes,
//! and the rest is refused: ignoring it would give another contract than the one written.

use syn::{Attribute, Data, DeriveInput, Fields, LitStr};

use crate::errors::Errors;
use crate::names;
use crate::options::{self, Entry};

const OPENING: &[&str] = &["flatten", "untagged", "alias", "other"];
const HARMLESS: &[&str] = &[
    "deny_unknown_fields",
    "crate",
    "into",
    "serialize_with",
    "skip_serializing",
    "skip_serializing_if",
];

pub struct Serde {
    /// Whether a `Serialize` derive still needs the attributes.
    pub keep: bool,
}

/// Which of serde's attributes say what `#[input]` does anyway.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Newtype,
    Tagged,
    Other,
}

impl Serde {
    pub fn container(&self, item: &mut DeriveInput, errors: &mut Errors) -> Option<Case> {
        let form = match &item.data {
            Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)) => Form::Newtype,
            Data::Enum(data) if data.variants.iter().any(|v| !v.fields.is_empty()) => Form::Tagged,
            _ => Form::Other,
        };
        self.take(&mut item.attrs, form, errors).1
    }

    pub fn field(&self, attrs: &mut Vec<Attribute>, errors: &mut Errors) -> Option<LitStr> {
        self.variant(attrs, errors).0
    }

    /// The `rename` and the `rename_all`.
    pub fn variant(
        &self,
        attrs: &mut Vec<Attribute>,
        errors: &mut Errors,
    ) -> (Option<LitStr>, Option<Case>) {
        self.take(attrs, Form::Other, errors)
    }

    fn take(
        &self,
        attrs: &mut Vec<Attribute>,
        form: Form,
        errors: &mut Errors,
    ) -> (Option<LitStr>, Option<Case>) {
        let (mut rename, mut case) = (None, None);
        for entry in options::entries(attrs, "serde", errors) {
            match entry.key.to_string().as_str() {
                "rename" => rename = entry.string(errors),
                "rename_all" => case = Case::parse(&entry, errors),
                "transparent" if form == Form::Newtype => {}
                "tag" if form == Form::Tagged => {
                    if let Some(tag) = entry.string(errors).filter(|tag| tag.value() != "type") {
                        errors.at(
                            tag,
                            "the tag of a data enum is always `type`; write `tag = \"type\"`",
                        );
                    }
                }
                "default" => errors.at(&entry.key, "write `#[arg(default)]` on the field"),
                key if OPENING.contains(&key) => {
                    errors.at(
                        &entry.key,
                        format_args!("`{key}` opens the contract to undeclared input; remove it"),
                    );
                }
                key if HARMLESS.contains(&key) => {}
                key => errors.at(
                    &entry.key,
                    format_args!("`{key}` would have no effect on input; remove it"),
                ),
            }
        }
        attrs.retain(|attr| self.keep || !attr.path().is_ident("serde"));
        (rename, case)
    }
}

/// A `rename_all` rule, applied as serde applies it.
#[derive(Clone, Copy)]
pub struct Case(&'static str);

impl Case {
    const ALL: [&str; 8] = [
        "lowercase",
        "UPPERCASE",
        "PascalCase",
        "camelCase",
        "snake_case",
        "SCREAMING_SNAKE_CASE",
        "kebab-case",
        "SCREAMING-KEBAB-CASE",
    ];

    fn parse(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let rule = entry.string(errors)?;
        let known = Self::ALL.into_iter().find(|known| *known == rule.value());
        if known.is_none() {
            errors
                .at(rule, format_args!("unknown rule; write one of {}", names::quoted(&Self::ALL)));
        }
        known.map(Self)
    }

    pub fn field(self, snake: &str) -> String {
        match self.0 {
            "PascalCase" => names::pascal_case(snake),
            "camelCase" => {
                let pascal = names::pascal_case(snake);
                pascal
                    .chars()
                    .take(1)
                    .flat_map(char::to_lowercase)
                    .chain(pascal.chars().skip(1))
                    .collect()
            }
            "UPPERCASE" | "SCREAMING_SNAKE_CASE" => snake.to_ascii_uppercase(),
            "kebab-case" => snake.replace('_', "-"),
            "SCREAMING-KEBAB-CASE" => snake.to_ascii_uppercase().replace('_', "-"),
            _ => snake.to_owned(),
        }
    }

    pub fn variant(self, pascal: &str) -> String {
        match self.0 {
            "lowercase" => pascal.to_ascii_lowercase(),
            "UPPERCASE" => pascal.to_ascii_uppercase(),
            _ => {
                let letters = pascal.char_indices().flat_map(|(i, c)| {
                    (i > 0 && c.is_uppercase())
                        .then_some('_')
                        .into_iter()
                        .chain([c.to_ascii_lowercase()])
                });
                self.field(&letters.collect::<String>())
            }
        }
    }
}
