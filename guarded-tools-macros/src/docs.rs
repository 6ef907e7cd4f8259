//! Doc comments as descriptions.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Attribute, Expr, Meta};

use crate::errors::Errors;
use crate::options::Options;
use crate::syntax;

/// The text of an item's doc comment. The library trims it.
#[derive(Default)]
pub struct Doc {
    lines: Vec<Expr>,
    /// `description = …`, which a model gets in place of the comment.
    description: Option<Expr>,
}

impl Doc {
    pub fn of(attrs: &[Attribute]) -> Self {
        let lines = attrs.iter().filter_map(|attr| match &attr.meta {
            Meta::NameValue(meta) if meta.path.is_ident("doc") => Some(meta.value.clone()),
            _ => None,
        });
        Self { lines: lines.collect(), description: None }
    }

    /// With the `description` of `options`, if they have one.
    pub fn described(self, options: &Options, errors: &mut Errors) -> Self {
        Self {
            description: options.get("description").and_then(|entry| entry.text(errors)),
            ..self
        }
    }

    pub fn is_empty(&self) -> bool {
        self.description.is_none() && self.has_no_comment()
    }

    fn has_no_comment(&self) -> bool {
        self.lines.iter().all(|line| literal(line).is_some_and(|text| text.trim().is_empty()))
    }

    /// The same comment, for an item that we generate. A `description` stays out of it: code in
    /// that text would become a doctest.
    pub fn attributes(&self) -> TokenStream {
        if self.has_no_comment() && self.description.is_some() {
            return glue!(#[doc = "Its `description` tells a model what this is."]);
        }
        let lines = &self.lines;
        glue!(#(#[doc = #lines])*)
    }
}

/// A line without the space after `///`. `None` for a macro call, such as `include_str!`.
fn literal(line: &Expr) -> Option<String> {
    let text = syntax::string(line)?.value();
    Some(text.strip_prefix(' ').unwrap_or(&text).to_owned())
}

impl ToTokens for Doc {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if let Some(description) = &self.description {
            return description.to_tokens(tokens);
        }
        if let Some(lines) = self.lines.iter().map(literal).collect::<Option<Vec<_>>>() {
            return lines.join("\n").to_tokens(tokens);
        }
        let lines = self.lines.iter().map(|line| match literal(line) {
            Some(text) => text.into_token_stream(),
            None => line.into_token_stream(),
        });
        tokens.extend(glue!(__gt::concat!(#(#lines, "\n"),*)));
    }
}
