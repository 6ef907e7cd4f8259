//! Doc comments as descriptions.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Attribute, Expr, Meta};

use crate::syntax;

/// The text of an item's doc comment. The library trims it.
#[derive(Default)]
pub struct Doc(Vec<Expr>);

impl Doc {
    pub fn of(attrs: &[Attribute]) -> Self {
        let lines = attrs.iter().filter_map(|attr| match &attr.meta {
            Meta::NameValue(meta) if meta.path.is_ident("doc") => Some(meta.value.clone()),
            _ => None,
        });
        Self(lines.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|line| literal(line).is_some_and(|text| text.trim().is_empty()))
    }

    /// The same comment, for an item that we generate.
    pub fn attributes(&self) -> TokenStream {
        let lines = &self.0;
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
        if let Some(lines) = self.0.iter().map(literal).collect::<Option<Vec<_>>>() {
            return lines.join("\n").to_tokens(tokens);
        }
        let lines = self.0.iter().map(|line| match literal(line) {
            Some(text) => text.into_token_stream(),
            None => line.into_token_stream(),
        });
        tokens.extend(glue!(__gt::concat!(#(#lines, "\n"),*)));
    }
}
