use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;

/// Collects the mistakes in one item, so that one build reports them all.
#[must_use]
pub struct Errors {
    kind: &'static str,
    name: Ident,
    subject: Ident,
    found: Vec<syn::Error>,
}

impl Errors {
    pub fn about(kind: &'static str, name: &Ident) -> Self {
        Self { kind, name: name.clone(), subject: name.clone(), found: Vec::new() }
    }

    /// For an item that does not share its name with a type.
    pub fn with_subject(self, subject: &Ident) -> Self {
        Self { subject: subject.clone(), ..self }
    }

    /// The type that stands for the item.
    pub fn subject(&self) -> &Ident {
        &self.subject
    }

    /// `message`, with the item that it is about.
    pub fn worded(&self, message: impl Display) -> String {
        format!("{} `{}`: {message}", self.kind, self.name.unraw())
    }

    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.found.push(syn::Error::new_spanned(tokens, self.worded(message)));
    }

    pub fn at_span(&mut self, span: Span, message: impl Display) {
        self.found.push(syn::Error::new(span, self.worded(message)));
    }

    pub fn count(&self) -> usize {
        self.found.len()
    }

    /// The latest mistake, as an expression. The compiler says nothing more of a constant that
    /// holds one, nor of those that depend on it.
    pub fn take_latest(&mut self) -> Option<TokenStream> {
        self.found.pop().map(syn::Error::into_compile_error)
    }

    /// The user's item goes first, or editors take a generated one for it.
    pub fn finish(self, item: impl ToTokens, generated: TokenStream) -> TokenStream {
        let mut output = item.into_token_stream();
        output.extend(generated);
        output.extend(self.found.into_iter().map(syn::Error::into_compile_error));
        output
    }
}

/// For an attribute on the wrong kind of item, which is kept as it is.
pub fn misplaced(mut item: TokenStream, message: &str) -> TokenStream {
    item.extend(syn::Error::new(Span::call_site(), message).into_compile_error());
    item
}
