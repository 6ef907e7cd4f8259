//! `default` and `default = expr`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprLit, Lit, LitStr, Type};

use super::emit::{bound, number};
use crate::errors::Errors;
use crate::options::{Entry, Value};
use crate::syntax;

pub enum Fallback {
    /// `Default::default()`, with the key that asked for it.
    Empty(Ident),
    Expr(Box<Expr>),
}

impl Fallback {
    pub fn parse(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        match &entry.value {
            Value::None => Some(Self::Empty(entry.key.clone())),
            Value::Expr(expr) => Some(Self::Expr(expr.clone())),
            Value::List(_) => entry.expected("` or `default = value", errors),
        }
    }

    pub fn text(&self) -> Option<&LitStr> {
        let Self::Expr(expr) = self else { return None };
        syntax::string(expr)
    }

    /// The library's `Literal`, if the value is known at compile time.
    pub fn literal(&self) -> Option<TokenStream> {
        let Self::Expr(expr) = self else { return Some(glue!(__gt::fit::Literal::Empty)) };
        match syntax::bare_expr(expr) {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                Some(glue!(__gt::fit::Literal::Text(#text)))
            }
            Expr::Lit(ExprLit { lit: Lit::Bool(_), .. }) => Some(glue!(__gt::fit::Literal::Bool)),
            expr => number(expr).map(|_| {
                let bound = bound(expr);
                glue!(__gt::fit::Literal::Number(#bound))
            }),
        }
    }

    /// The library's `Fallback`. `via` is the field's type as its argument trait.
    pub fn emit(&self, ty: &Type, via: &TokenStream) -> TokenStream {
        let value = match self {
            Self::Empty(_) => glue!(#via::to_json(&<#ty as __gt::Default>::default())),
            // A literal is read as JSON, so it can also be an enum's name or text to `parse`.
            Self::Expr(expr) if number(expr).is_some() => {
                let bound = bound(expr);
                glue!(#bound.to_json())
            }
            Self::Expr(expr) if self.literal().is_some() => glue!(__gt::From::from(#expr)),
            Self::Expr(expr) if matches!(syntax::bare_expr(expr), Expr::Path(_)) => {
                glue!(at expr => #via::to_json(&__gt::Widens::<#ty, _>::widen(#expr)))
            }
            Self::Expr(expr) => glue!({
                let __value: #ty = #expr;
                #via::to_json(&__value)
            }),
        };
        let constant = match self {
            Self::Empty(_) => glue!(#via::SHAPE.has_fixed_default()),
            Self::Expr(expr) => looks_constant(expr).to_token_stream(),
        };
        glue!(__gt::Fallback { value: || #value, constant: #constant })
    }
}

/// Any function may read a clock, so only constructors and methods of literals count.
fn looks_constant(expr: &Expr) -> bool {
    match syntax::bare_expr(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Unary(unary) => looks_constant(&unary.expr),
        Expr::Binary(binary) => looks_constant(&binary.left) && looks_constant(&binary.right),
        Expr::Call(call) => is_constructor(&call.func) && call.args.iter().all(looks_constant),
        Expr::MethodCall(call) => {
            matches!(syntax::bare_expr(&call.receiver), Expr::Lit(_)) && call.args.is_empty()
        }
        _ => false,
    }
}

/// `Some`, `Sku` or `String::from`.
fn is_constructor(function: &Expr) -> bool {
    let Expr::Path(function) = syntax::bare_expr(function) else { return false };
    let mut names = function.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    names.next().is_some_and(|last| last.starts_with(char::is_uppercase))
        || names.next().is_some_and(|owner| owner == "String")
}

impl ToTokens for Fallback {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Empty(key) => key.to_tokens(tokens),
            Self::Expr(expr) => expr.to_tokens(tokens),
        }
    }
}
