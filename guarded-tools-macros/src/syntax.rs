//! Questions about what the user wrote.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parse;
use syn::{Expr, ExprLit, Lit, LitStr, Type};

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

/// The text of an expression that is a string literal.
pub fn string(expr: &Expr) -> Option<&LitStr> {
    match bare_expr(expr) {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        _ => None,
    }
}

/// Whether `word` stands anywhere in `tokens`.
pub fn has_word(tokens: impl ToTokens, word: &str) -> bool {
    tokens.into_token_stream().into_iter().any(|token| match token {
        TokenTree::Group(group) => has_word(group.stream(), word),
        TokenTree::Ident(ident) => ident == word,
        _ => false,
    })
}

/// Whether a type names `name`, other than as the end of a longer path.
pub fn mentions(ty: impl ToTokens, name: &Ident) -> bool {
    let mut follows_colon = false;
    ty.into_token_stream().into_iter().any(|token| {
        let is_colon = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
        let is_qualified = std::mem::replace(&mut follows_colon, is_colon);
        match token {
            TokenTree::Group(group) => mentions(group.stream(), name),
            TokenTree::Ident(ident) => !is_qualified && ident == *name,
            _ => false,
        }
    })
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

/// `tokens` with `ty` for each `Self`. Errors still point at the `Self`.
pub fn replace_self(tokens: TokenStream, ty: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(word) if word == "Self" => {
            let located = |mut part: TokenTree| {
                part.set_span(part.span().located_at(word.span()));
                part
            };
            ty.clone().into_iter().map(located).collect()
        }
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), ty));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        other => other.into_token_stream(),
    };
    if has_word(&tokens, "Self") { tokens.into_iter().map(replace).collect() } else { tokens }
}

/// [`replace_self`] for parsed syntax.
pub fn without_self<T: Parse + ToTokens + Clone>(syntax: &T, ty: &TokenStream) -> T {
    syn::parse2(replace_self(syntax.to_token_stream(), ty)).unwrap_or_else(|_| syntax.clone())
}

/// Whether a type names a lifetime other than `'static`.
pub fn borrows(ty: impl ToTokens) -> bool {
    let mut follows_tick = false;
    ty.into_token_stream().into_iter().any(|token| {
        let is_tick = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
        let is_lifetime = std::mem::replace(&mut follows_tick, is_tick);
        match token {
            TokenTree::Group(group) => borrows(group.stream()),
            TokenTree::Ident(name) => is_lifetime && name != "static",
            _ => false,
        }
    })
}

pub fn without_arc(ty: &Type) -> &Type {
    bare_type(type_inside(ty, "Arc").unwrap_or(ty))
}
