//! Numbers in rules.

use proc_macro2::TokenStream;
use syn::{Expr, ExprLit, Lit, UnOp};

use crate::syntax;

/// The literal of a number that is written out, with or without a minus.
pub fn number(expr: &Expr) -> Option<&Lit> {
    match syntax::bare_expr(expr) {
        Expr::Lit(ExprLit { lit: lit @ (Lit::Int(_) | Lit::Float(_)), .. }) => Some(lit),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => number(&unary.expr),
        _ => None,
    }
}

pub fn bound(expr: &Expr) -> TokenStream {
    match number(expr) {
        // In a cast it would be an `i32`, which a large one overflows.
        Some(Lit::Int(int)) if int.suffix().is_empty() => glue!(__gt::Bound::whole(#expr)),
        _ => glue! {at expr =>
            __gt::Bound { whole: (#expr) as __gt::i128, real: (#expr) as __gt::f64 }
        },
    }
}
