//! What all expansions have in common: hygiene, spans and the scope that they live in.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, Path, Type};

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
pub fn scope(krate: &Path, items: &TokenStream) -> TokenStream {
    glue! {
        const _: () = {
            use #krate::__private as __gt;
            #items
        };
    }
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => glue!(__gt::Some(#value)),
        None => glue!(__gt::None),
    }
}

/// Fails `cargo check` at `tokens` if the constant `mistake` is a message.
pub fn report(tokens: impl ToTokens, mistake: &TokenStream) -> TokenStream {
    let panic = panic_at(tokens, &glue!(__message.as_str()));
    glue!(const _: () = if let __gt::Some(__message) = #mistake { #panic };)
}

/// Fails `cargo check` at `tokens` unless the constant `condition` holds.
pub fn require(tokens: impl ToTokens, condition: &TokenStream, message: &str) -> TokenStream {
    let panic = panic_at(tokens, &message.to_token_stream());
    glue!(const _: () = if !#condition { #panic };)
}

/// Spans cannot be joined on stable Rust, but a macro call reaches from its first token to its last.
fn panic_at(tokens: impl ToTokens, message: &TokenStream) -> TokenStream {
    let mut spans = tokens.into_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let arguments = quote_spanned!(spans.last().unwrap_or(first)=> ("{}", #message));
    quote_spanned!(first=> ::core::panic! #arguments)
}

/// Looks through parentheses and the invisible groups that `macro_rules!` leaves.
pub fn bare_type(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare_type(&group.elem),
        Type::Paren(paren) => bare_type(&paren.elem),
        _ => ty,
    }
}

pub fn bare_expr(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare_expr(&group.expr),
        Expr::Paren(paren) => bare_expr(&paren.expr),
        _ => expr,
    }
}

/// The `T` of a type that is written `wrapper<T>`.
pub fn type_inside<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = bare_type(ty) else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == wrapper)?;
    let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        syn::GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
