//! `ambient = "files, network"`

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};

use crate::errors::Errors;
use crate::names;
use crate::options::Options;

const KINDS: [&str; 4] = ["files", "network", "process", "environment"];

/// For each of `KINDS`, whether it is declared.
#[derive(Clone, Copy, Default)]
pub struct Ambient([bool; KINDS.len()]);

impl Ambient {
    pub fn parse(options: &Options, errors: &mut Errors) -> Self {
        let mut declared = Self::default();
        let Some(list) = options.get("ambient").and_then(|entry| entry.string(errors)) else {
            return declared;
        };
        let (text, known) = (list.value(), names::quoted(&KINDS));
        let mut kinds = text.split(',').map(str::trim).filter(|kind| !kind.is_empty()).peekable();
        if kinds.peek().is_none() {
            errors.at(&list, format_args!("the list is empty; remove the key, or name {known}"));
        }
        for kind in kinds {
            let position = KINDS.iter().position(|known| *known == kind);
            let problem = match (position, names::nearest(kind, &KINDS)) {
                (Some(position), _) if !declared.0[position] => {
                    declared.0[position] = true;
                    continue;
                }
                (Some(_), _) => format!("`{kind}` is listed twice; remove one"),
                (None, Some(meant)) => format!("unknown kind `{kind}`; did you mean `{meant}`?"),
                (None, None) => format!("unknown kind `{kind}`; the kinds are {known}"),
            };
            errors.at(&list, problem);
        }
        declared
    }

    /// The kinds as they are written.
    pub fn listed(self) -> String {
        self.kinds().collect::<Vec<_>>().join(", ")
    }

    fn kinds(self) -> impl Iterator<Item = &'static str> {
        KINDS.into_iter().zip(self.0).filter(|(_, is_declared)| *is_declared).map(|(kind, _)| kind)
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] || other.0[i]))
    }
}

impl ToTokens for Ambient {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let kinds = self.kinds().map(|kind| format_ident!("{}", names::pascal_case(kind)));
        tokens.extend(glue!(&[#(__gt::Ambient::#kinds),*]));
    }
}
