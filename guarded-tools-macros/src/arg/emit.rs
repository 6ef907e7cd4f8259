use proc_macro2::{Ident, TokenStream};
use syn::{Expr, ExprLit, Lit, UnOp};

use super::Arg;
use crate::errors::Errors;
use crate::glue::{self, bare_expr};

impl Arg {
    /// The field's type as the trait that describes, builds and prints it.
    pub fn via(&self) -> TokenStream {
        let ty = &self.ty;
        if self.rules.parse { glue!(<#ty as __gt::Parsed<_>>) } else { glue!(<#ty as __gt::Arg>) }
    }

    /// The library's `Field`, as the constant `id`, and the checks that its rules fit.
    pub fn emit(&self, id: &Ident, errors: &Errors) -> TokenStream {
        let Self { name, doc, .. } = self;
        let (via, rules, checks) = (self.via(), self.rules(), self.checks(id, errors));
        glue! {
            const #id: __gt::Field = __gt::Field {
                name: #name,
                doc: #doc,
                shape: #via::SHAPE,
                rules: &__gt::Rules { #(#rules,)* ..__gt::Rules::NONE },
            };
            #(#checks)*
        }
    }

    fn rules(&self) -> Vec<TokenStream> {
        let (rules, via) = (&self.rules, self.via());
        let mut set = Vec::new();
        set.extend(rules.trim.as_ref().map(|_| glue!(trim: true)));
        set.extend(rules.destination.then(|| glue!(destination: true)));
        let mut some = |key: &str, value: TokenStream| {
            let key = Ident::new(key, proc_macro2::Span::mixed_site());
            set.push(glue!(#key: __gt::Some(#value)));
        };
        for (key, rule) in [
            ("min_len", &rules.min_len),
            ("max_len", &rules.max_len),
            ("min_items", &rules.min_items),
            ("max_items", &rules.max_items),
        ] {
            rule.iter().for_each(|(_, count)| some(key, glue!(#count)));
        }
        for (key, rule) in [("min", &rules.min), ("max", &rules.max)] {
            rule.iter().for_each(|(_, value)| some(key, bound(value)));
        }
        if let Some((_, pattern)) = &rules.pattern {
            let cached = glue!(|| {
                static __PATTERN: __gt::Pattern = __gt::Pattern::new(#pattern);
                &__PATTERN
            });
            some("pattern", cached);
        }
        if let Some(default) = &rules.default {
            some("default", default.emit(&self.ty, &via));
        }
        if let Some(check) = &rules.check {
            some(
                "check",
                glue!(at check => |__node| __gt::Reaches::each(&#via::build(__node), #check)),
            );
        }
        set
    }

    fn checks(&self, id: &Ident, errors: &Errors) -> Vec<TokenStream> {
        let (rules, name) = (&self.rules, self.name.value());
        let mut checks = Vec::new();
        let mut require = |at: &dyn quote::ToTokens, condition: TokenStream, message: String| {
            checks.push(glue::require(at, &condition, &errors.worded(message)));
        };

        // The first rule of a kind stands for the rest: a wrong type is one mistake.
        let key = |rule: &super::Keyed<Expr>| rule.as_ref().map(|(key, _)| key.clone());
        let pattern = rules.pattern.as_ref().map(|(key, _)| key.clone());
        let text = rules.trim.clone().or(key(&rules.min_len)).or(key(&rules.max_len)).or(pattern);
        let number = key(&rules.min).or(key(&rules.max));
        let list = key(&rules.min_items).or(key(&rules.max_items));
        for (key, fits, kind) in [
            (text, glue!(text), "a string"),
            (number, glue!(number), "a number"),
            (list, glue!(list), "a `Vec`"),
        ] {
            let Some(key) = key else { continue };
            let message = format!(
                "`{key}` is a rule for {kind}, which `{name}` is not; strings take `min_len` and \
                 `max_len`, numbers `min` and `max`, lists `min_items` and `max_items`, and an \
                 `#[input]` type has its rules on its own fields"
            );
            require(&key, glue!(__gt::fit::#fits(&#id)), message);
        }

        for (key, value) in rules.min.iter().chain(&rules.max) {
            let message =
                format!("the type of `{name}` cannot hold this `{key}`; change one of them");
            let bound = bound(value);
            require(value, glue!(__gt::fit::bound(&#id, #bound)), message);
        }
        for (low, high, ordered) in [
            (&rules.min, &rules.max, glue!(range)),
            (&rules.min_len, &rules.max_len, glue!(lengths)),
            (&rules.min_items, &rules.max_items, glue!(items)),
        ] {
            let (Some((low, value)), Some((high, _))) = (low, high) else { continue };
            let message =
                format!("`{low}` is above `{high}`, so no `{name}` could pass; change one of them");
            require(value, glue!(__gt::fit::#ordered(&#id)), message);
        }
        if let Some(default) = &rules.default
            && let Some(literal) = default.literal()
        {
            let message = format!(
                "this default is not a valid `{name}`; give one of its type, within its rules"
            );
            require(default, glue!(__gt::fit::default(&#id, #literal)), message);
        }
        checks
    }
}

/// The literal of a number that is written out, with or without a minus.
pub fn number(expr: &Expr) -> Option<&Lit> {
    match bare_expr(expr) {
        Expr::Lit(ExprLit { lit: lit @ (Lit::Int(_) | Lit::Float(_)), .. }) => Some(lit),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => number(&unary.expr),
        _ => None,
    }
}

pub fn bound(expr: &Expr) -> TokenStream {
    match number(expr) {
        // In a cast it would be an `i32`, which a large one overflows.
        Some(Lit::Int(int)) if int.suffix().is_empty() => glue!(__gt::Bound::whole(#expr)),
        _ => glue!(__gt::Bound { whole: (#expr) as __gt::i128, real: (#expr) as __gt::f64 }),
    }
}
