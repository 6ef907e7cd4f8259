//! What all expansions have in common: hygiene, spans and the scope that they live in.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{Attribute, Meta, Path};

/// `quote!` whose local names cannot meet the user's, and which lints know as generated code.
/// With `at tokens =>`, type errors in it point at those tokens.
macro_rules! glue {
    (at $tokens:expr => $($code:tt)*) => {{
        let at = syn::spanned::Spanned::span(&$tokens);
        quote::quote_spanned!(proc_macro2::Span::mixed_site().located_at(at)=> $($code)*)
    }};
    ($($code:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($code)*)
    };
}

/// An anonymous scope in which `__gt` is the library's hidden module.
pub fn scope(krate: &Path, allowed: &TokenStream, items: &TokenStream) -> TokenStream {
    glue! {
        #allowed
        const _: () = {
            use #krate::__private as __gt;
            #items
        };
    }
}

/// The lints that an item allows, for the code that repeats its tokens. We add none of our own,
/// which `forbid` would refuse, unless the item deprecates itself or one of its parts.
pub fn allowed(attrs: &[Attribute], item: impl ToTokens) -> TokenStream {
    // An expectation is met by the item, and need not be met again.
    let allows = |path: &Path| path.is_ident("allow") || path.is_ident("expect");
    let lints = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::List(list) if allows(&list.path) => Some(&list.tokens),
        _ => None,
    });
    let deprecated = deprecates(item.into_token_stream()).then(|| glue!(#[allow(deprecated)]));
    glue!(#(#[allow(#lints)])* #deprecated)
}

fn deprecates(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| {
        let TokenTree::Group(group) = token else { return false };
        let first = group.stream().into_iter().next();
        let names_it = matches!(first, Some(TokenTree::Ident(word)) if word == "deprecated");
        (group.delimiter() == Delimiter::Bracket && names_it) || deprecates(group.stream())
    })
}

/// A name that only the expansion can see, such as `__value2`.
pub fn local(stem: &str, number: usize) -> Ident {
    Ident::new(&format!("__{stem}{number}"), Span::mixed_site())
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => glue!(__gt::Some(#value)),
        None => glue!(__gt::None),
    }
}

/// Fails `cargo check` at `tokens` if the constant `mistake` is a message.
pub fn report(tokens: impl ToTokens, mistake: &TokenStream) -> TokenStream {
    let check = panic_on(tokens, mistake);
    glue!(const _: () = #check;)
}

/// The expression in a [`report`].
pub fn panic_on(tokens: impl ToTokens, mistake: &TokenStream) -> TokenStream {
    call_at(tokens, "enforce", mistake)
}

/// Fails `cargo check` at `tokens` unless the constant `condition` holds.
pub fn require(tokens: impl ToTokens, condition: &TokenStream, message: &str) -> TokenStream {
    let check = panic_unless(tokens, condition, message);
    glue!(const _: () = #check;)
}

/// The expression in a [`require`].
pub fn panic_unless(tokens: impl ToTokens, condition: &TokenStream, message: &str) -> TokenStream {
    call_at(tokens, "require", &glue!(#condition, #message))
}

/// Stable Rust cannot join spans, but a call reaches from its first token to its last.
fn call_at(tokens: impl ToTokens, function: &str, arguments: &TokenStream) -> TokenStream {
    let mut spans = tokens.into_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let (function, last) = (Ident::new(function, first), spans.last().unwrap_or(first));
    let arguments = quote_spanned!(last=> (#arguments));
    quote_spanned!(first=> __gt::#function #arguments)
}
