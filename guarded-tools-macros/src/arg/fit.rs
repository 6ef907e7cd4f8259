//! Whether each rule fits its field. Only a constant can tell, since it sees types and values.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::Expr;

use super::emit::bound;
use super::{Arg, Keyed, Rules};
use crate::errors::Errors;
use crate::glue;

/// The checks on `arg`, which the constant `field` describes.
pub fn checks(arg: &Arg, field: &Ident, errors: &Errors) -> TokenStream {
    let name = arg.name.value();
    let mut checks = Checks { rules: &arg.rules, name, field, errors, code: TokenStream::new() };
    checks.rules_suit_the_type();
    checks.type_holds_the_bounds();
    checks.bounds_are_ordered();
    checks.default_is_valid();
    checks.code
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
        self.code.extend(glue::require(at, &condition, &self.errors.worded(problem)));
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
            (key(min).or(key(max)), "number", "a number"),
            (key(min_items).or(key(max_items)), "list", "a `Vec`"),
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
        for (key, value) in self.rules.min.iter().chain(&self.rules.max) {
            let problem =
                format!("the type of `{}` cannot hold this `{key}`; change one of them", self.name);
            self.require(value, "bound", Some(bound(value)), &problem);
        }
    }

    fn bounds_are_ordered(&mut self) {
        let rules = self.rules;
        self.ordered(&rules.min, &rules.max, "range");
        self.ordered(&rules.min_len, &rules.max_len, "lengths");
        self.ordered(&rules.min_items, &rules.max_items, "items");
    }

    fn ordered(&mut self, low: &Keyed<Expr>, high: &Keyed<Expr>, test: &str) {
        let (Some((low, value)), Some((high, _))) = (low, high) else { return };
        let name = &self.name;
        let problem =
            format!("`{low}` is above `{high}`, so no `{name}` could pass; change one of them");
        self.require(value, test, None, &problem);
    }

    fn default_is_valid(&mut self) {
        let Some(default) = &self.rules.default else { return };
        let Some(literal) = default.literal() else { return };
        let name = &self.name;
        let problem =
            format!("this default is not a valid `{name}`; give one of its type, within its rules");
        self.require(default, "default", Some(literal), &problem);
    }
}
