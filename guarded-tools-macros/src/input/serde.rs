//! `#[serde(…)]` on an input type. Renames are honoured, what only concerns `Serialize` passes,
//! and the rest is refused: ignoring it would give another contract than the one written.

use syn::{Attribute, Data, DeriveInput, Fields, LitStr};

use crate::errors::Errors;
use crate::options::{self, Entry};
use crate::{arg, names};

const OPENING: &[&str] = &["flatten", "alias", "other"];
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

/// What the `#[serde(…)]` attributes of one item, variant or field say.
#[derive(Default)]
pub struct Said {
    pub rename: Option<LitStr>,
    pub rename_all: Option<Case>,
    pub tag: Option<LitStr>,
    pub untagged: bool,
}

/// What the attributes stand on, which decides those that make sense.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Newtype,
    DataEnum,
    Other,
}

impl Serde {
    pub fn container(&self, item: &mut DeriveInput, errors: &mut Errors) -> Said {
        let form = match &item.data {
            Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)) => Form::Newtype,
            Data::Enum(data) if data.variants.iter().any(|v| !v.fields.is_empty()) => {
                Form::DataEnum
            }
            _ => Form::Other,
        };
        self.take(&mut item.attrs, form, errors)
    }

    pub fn field(&self, attrs: &mut Vec<Attribute>, errors: &mut Errors) -> Option<LitStr> {
        self.variant(attrs, errors).rename
    }

    pub fn variant(&self, attrs: &mut Vec<Attribute>, errors: &mut Errors) -> Said {
        self.take(attrs, Form::Other, errors)
    }

    fn take(&self, attrs: &mut Vec<Attribute>, form: Form, errors: &mut Errors) -> Said {
        let mut said = Said::default();
        for entry in options::entries(attrs, "serde", errors) {
            match entry.key.to_string().as_str() {
                "rename" => said.rename = entry.string(errors),
                "rename_all" => said.rename_all = Case::parse(&entry, errors),
                "transparent" if form == Form::Newtype => {}
                "tag" if form == Form::DataEnum => said.tag = entry.string(errors),
                "untagged" if form == Form::DataEnum => said.untagged = true,
                "untagged" => {
                    let message = "`untagged` goes on a whole enum whose variants have data; \
                                   move or remove it";
                    errors.at(&entry.key, message);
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
        if let Some(tag) = &said.tag {
            if said.untagged {
                errors.at(tag, "an `untagged` enum has no `tag`; remove one of them");
            } else if !arg::is_portable_key(&tag.value()) {
                errors.at(
                    tag,
                    format_args!("some providers refuse this key; write {}", arg::KEY_RULE),
                );
            }
        }
        said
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
