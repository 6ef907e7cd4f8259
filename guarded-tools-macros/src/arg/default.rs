//! `default` and `default = expr`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprLit, Lit, LitStr, Type};

use super::number::{bound, number};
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
        match self {
            Self::Empty(_) => Some(glue!(__gt::fit::Literal::Empty)),
            Self::Expr(expr) => literal(expr),
        }
    }

    /// The library's `Fallback`. `via` is the field's type as its argument trait. The default of a
    /// field with `from` is a value of the mirror.
    pub fn emit(&self, ty: &Type, via: &TokenStream, is_mirrored: bool) -> TokenStream {
        let value = match self {
            Self::Empty(_) => glue!(#via::written(&<#ty as __gt::Default>::default(), __spelling)),
            // A literal is read as JSON, so it can also be an enum's name or text to `parse`.
            Self::Expr(expr) if number(expr).is_some() => {
                let bound = bound(expr);
                glue!(__gt::Some(#bound.to_json()))
            }
            Self::Expr(expr) if literal(expr).is_some() => {
                glue!(__gt::Some(__gt::From::from(#expr)))
            }
            Self::Expr(expr) if is_mirrored => {
                glue!(at expr => __gt::Arg::written(&#expr, __spelling))
            }
            Self::Expr(expr) if matches!(syntax::bare_expr(expr), Expr::Path(_)) => {
                glue!(at expr => #via::written(&__gt::Widens::<#ty, _>::widen(#expr), __spelling))
            }
            Self::Expr(expr) => glue!({
                let __value: #ty = #expr;
                #via::written(&__value, __spelling)
            }),
        };
        let [constant, recorded] = [is_constant, is_plain_constant].map(|test| match self {
            Self::Empty(_) => glue!(#via::SHAPE.has_fixed_default()),
            Self::Expr(expr) => test(expr).to_token_stream(),
        });
        glue!(__gt::Fallback { value: |__spelling| #value, constant: #constant, recorded: #recorded })
    }
}

/// The library's `Literal`, for a string, a number or a boolean that is written out.
pub fn literal(expr: &Expr) -> Option<TokenStream> {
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

/// Whether a default belongs in the schema. Any function may read a clock, so only those of the
/// standard library that build or convert a value count.
fn is_constant(expr: &Expr) -> bool {
    const CONVERSIONS: &[&str] =
        &["into", "to_owned", "to_string", "to_vec", "parse", "unwrap", "expect", "clone"];
    match syntax::bare_expr(expr) {
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Reference(reference) => is_constant(&reference.expr),
        Expr::Field(field) => is_constant(&field.base),
        Expr::Array(array) => array.elems.iter().all(is_constant),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
        Expr::Repeat(repeat) => is_constant(&repeat.expr) && is_constant(&repeat.len),
        Expr::Const(_) => true,
        Expr::Struct(literal) => {
            let values = literal.fields.iter().map(|field| &field.expr);
            values.chain(literal.rest.as_deref()).all(is_constant)
        }
        Expr::Macro(call)
            if call.mac.path.segments.last().is_some_and(|last| last.ident == "vec") =>
        {
            let items = &call.mac.tokens;
            syn::parse2(glue!([#items])).is_ok_and(|array| is_constant(&array))
        }
        Expr::Call(call) => {
            is_constructor(&call.func, STANDARD_TYPES) && call.args.iter().all(is_constant)
        }
        Expr::MethodCall(call) if CONVERSIONS.iter().any(|name| call.method == name) => {
            is_constant(&call.receiver) && call.args.iter().all(is_constant)
        }
        expr => is_plain_constant(expr),
    }
}

/// Whether digests and threat models hold a default's value. Stored ones depend on this answer, so
/// it must never change.
fn is_plain_constant(expr: &Expr) -> bool {
    match syntax::bare_expr(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Unary(unary) => is_plain_constant(&unary.expr),
        Expr::Binary(binary) => is_plain_constant(&binary.left) && is_plain_constant(&binary.right),
        Expr::Call(call) => {
            is_constructor(&call.func, &["String"]) && call.args.iter().all(is_plain_constant)
        }
        Expr::MethodCall(call) => {
            matches!(syntax::bare_expr(&call.receiver), Expr::Lit(_)) && call.args.is_empty()
        }
        _ => false,
    }
}

const STANDARD_TYPES: &[&str] =
    &["String", "PathBuf", "Vec", "BTreeSet", "HashSet", "BTreeMap", "HashMap", "NonZero"];

/// `Some`, `Sku`, or a function of one of the `owners`, such as `String::from`.
fn is_constructor(function: &Expr, owners: &[&str]) -> bool {
    let Expr::Path(function) = syntax::bare_expr(function) else { return false };
    let mut names = function.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    names.next().is_some_and(|last| last.starts_with(char::is_uppercase))
        || names.next().is_some_and(|owner| owners.contains(&owner.as_str()))
}

impl ToTokens for Fallback {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Empty(key) => key.to_tokens(tokens),
            Self::Expr(expr) => expr.to_tokens(tokens),
        }
    }
}
