//! Whether each rule fits its field. Only a constant can tell, since it sees types and values.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprLit, Lit, Type};

use super::Arg;
use super::default::literal;
use super::number::bound;
use super::rules::{Keyed, Rules};
use crate::errors::Errors;
use crate::{glue, syntax};

/// The checks on `arg`, which the constant `field` describes. They share one constant, since each
/// would cost the compiler time, so a build reports the first mistake of each field.
pub fn checks(arg: &Arg, field: &Ident, errors: &Errors) -> TokenStream {
    let name = arg.name.value();
    let mut checks = Checks { rules: &arg.rules, name, field, errors, code: TokenStream::new() };
    checks.rules_suit_the_type();
    checks.type_holds_the_bounds();
    checks.bounds_are_ordered();
    checks.listed_values_are_valid();
    checks.default_is_valid();
    checks.is_open_only_by_its_word(&arg.ty);
    checks.destinations_are_pinned();
    checks.set_items_are_fixed(&arg.ty);
    let code = checks.code;
    glue!(const _: () = { #code };)
}

/// The value of an integer that is written out, with no sign.
fn whole(expr: &Expr) -> Option<u64> {
    match syntax::bare_expr(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) => int.base10_parse().ok(),
        _ => None,
    }
}

struct Checks<'a> {
    rules: &'a Rules,
    name: String,
    field: &'a Ident,
    errors: &'a Errors,
    code: TokenStream,
}

impl Checks<'_> {
    /// Requires that the library's `fit::test` holds for the field and `value`.
    fn require(
        &mut self,
        at: impl ToTokens,
        test: &str,
        value: Option<TokenStream>,
        problem: &str,
    ) {
        let (field, test) = (self.field, Ident::new(test, self.field.span()));
        let condition = glue!(__gt::fit::#test(&#field, #value));
        let check = glue::panic_unless(at, &condition, &self.errors.worded(problem));
        self.code.extend(glue!(#check;));
    }

    /// The first rule of a kind stands for the rest: a wrong type is one mistake.
    fn rules_suit_the_type(&mut self) {
        fn key<T>(rule: &Keyed<T>) -> Option<&Ident> {
            rule.as_ref().map(|(key, _)| key)
        }
        let Rules { trim, min_len, max_len, pattern, min, max, min_items, max_items, .. } =
            self.rules;
        for (key, test, kind) in [
            (trim.as_ref().or(key(min_len)).or(key(max_len)).or(key(pattern)), "text", "a string"),
            (key(min).or(key(max)).filter(|_| !self.rules.parse), "number", "a number"),
            (key(min_items).or(key(max_items)), "list", "a `Vec`, a set or a map"),
        ] {
            let Some(key) = key else { continue };
            let problem = format!(
                "`{key}` is a rule for {kind}, which `{}` is not; strings take `min_len` and \
                 `max_len`, numbers `min` and `max`, lists `min_items` and `max_items`, and an \
                 `#[input]` type has its rules on its own fields",
                self.name
            );
            self.require(key, test, None, &problem);
        }
    }

    fn type_holds_the_bounds(&mut self) {
        let bounds = self.rules.min.iter().chain(&self.rules.max);
        // Every type of number holds these, and each check costs the compiler time.
        let could_fail = |(_, value): &&(Ident, Expr)| !matches!(whole(value), Some(1..=127));
        for (key, value) in bounds.filter(|_| !self.rules.parse).filter(could_fail) {
            let problem =
                format!("the type of `{}` cannot hold this `{key}`; change one of them", self.name);
            self.require(value, "bound", Some(bound(value)), &problem);
        }
    }

    fn bounds_are_ordered(&mut self) {
        let rules = self.rules;
        if !rules.parse {
            self.ordered(&rules.min, &rules.max, "range");
        }
        self.ordered(&rules.min_len, &rules.max_len, "lengths");
        self.ordered(&rules.min_items, &rules.max_items, "items");
    }

    fn ordered(&mut self, low: &Keyed<Expr>, high: &Keyed<Expr>, test: &str) {
        let (Some((low, value)), Some((high, limit))) = (low, high) else { return };
        if whole(value).zip(whole(limit)).is_some_and(|(low, high)| low <= high) {
            return;
        }
        let name = &self.name;
        let problem =
            format!("`{low}` is above `{high}`, so no `{name}` could pass; change one of them");
        self.require(value, test, None, &problem);
    }

    fn listed_values_are_valid(&mut self) {
        let Some(first) = self.rules.one_of.first() else { return };
        let literals = self.rules.one_of.iter().map(literal);
        let problem = format!(
            "`one_of` has a value that is not a valid `{}`; give strings for a string or a `parse` \
             type and numbers for a number, within its other rules",
            self.name
        );
        self.require(first, "listed", Some(glue!(&[#(#literals),*])), &problem);
    }

    fn is_open_only_by_its_word(&mut self, ty: &Type) {
        let name = self.name.clone();
        if let Some((key, _)) = &self.rules.open {
            let problem =
                format!("`{name}` is neither a map nor a `serde_json::Value`; remove `open`");
            self.require(key, "open", None, &problem);
        } else {
            let problem = format!(
                "a model could put anything in `{name}`; take an `#[input]` struct or a `Vec` of \
                 them, or say why you cannot with `#[arg(open = \"…\")]`"
            );
            self.require(ty, "open", None, &problem);
        }
        let open = self.rules.open.as_ref().map(|(key, _)| key);
        if let Some(key) = self.rules.destination.as_ref().or(open) {
            let problem = format!(
                "an open value cannot be or hold a `destination`, since no rule could bound it; \
                 move the destination out of `{name}`, into an argument of its own"
            );
            self.require(key, "destinations_are_closed", None, &problem);
        }
    }

    fn destinations_are_pinned(&mut self) {
        let Some(key) = self.rules.free.as_ref().or(self.rules.destination.as_ref()) else {
            return;
        };
        let problem = format!(
            "a `destination` cannot be `free`, since an \"always\" for one would cover all; remove \
             `free` from `{}`, or from the type that it takes",
            self.name
        );
        self.require(key, "destinations_are_pinned", None, &problem);
    }

    /// A set behind an alias escapes this. A call with such a default then never counts as a
    /// repeat of another, which only means more questions.
    fn set_items_are_fixed(&mut self, ty: &Type) {
        if syntax::has_word(ty, "BTreeSet") || syntax::has_word(ty, "HashSet") {
            let problem = format!(
                "the items of `{}` have a computed default, which would make equal ones differ; \
                 take a `Vec`, or make the default a constant",
                self.name
            );
            self.require(ty, "set_items_are_fixed", None, &problem);
        }
    }

    fn default_is_valid(&mut self) {
        let Some(default) = &self.rules.default else { return };
        let name = &self.name;
        let Some(literal) = default.literal() else {
            if self.rules.from.is_none() {
                let problem = format!(
                    "`{name}` has a field with `from`, so this default cannot be written as JSON; \
                     give the fields defaults of their own, and make `{name}` an `Option`"
                );
                self.require(default, "has_no_conversion", None, &problem);
            }
            return;
        };
        let problem =
            format!("this default is not a valid `{name}`; give one of its type, within its rules");
        self.require(default, "default", Some(literal), &problem);
    }
}
