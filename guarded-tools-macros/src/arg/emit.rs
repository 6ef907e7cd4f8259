use proc_macro2::{Ident, TokenStream};

use super::number::bound;
use super::{Arg, fit};
use crate::errors::Errors;
use crate::{glue, syntax};

impl Arg {
    /// The library's `Field`, as the constant `id`, and the checks that its rules fit.
    pub fn emit(&self, id: &Ident, errors: &Errors) -> TokenStream {
        let Self { name, doc, via, .. } = self;
        let (rules, checks) = (self.rules(), fit::checks(self, id, errors));
        let rules = match rules.is_empty() {
            true => glue!(__gt::Rules::NONE),
            false => glue!(__gt::Rules { #(#rules,)* ..__gt::Rules::NONE }),
        };
        glue! {
            const #id: __gt::Field = __gt::Field {
                name: #name,
                doc: #doc,
                shape: #via::SHAPE,
                rules: &#rules,
            };
            #checks
        }
    }

    fn rules(&self) -> Vec<TokenStream> {
        let Self { rules, ty, via, .. } = self;
        let mut set = Vec::new();
        set.extend(rules.trim.as_ref().map(|_| glue!(trim: true)));
        set.extend(rules.destination.as_ref().map(|_| glue!(destination: true)));
        set.extend(rules.free.as_ref().map(|_| glue!(free: true)));
        match &rules.one_of[..] {
            [] => {}
            texts @ [first, ..] if syntax::string(first).is_some() => {
                set.push(glue!(texts: &[#(#texts),*]));
            }
            numbers => {
                let numbers = numbers.iter().map(bound);
                set.push(glue!(numbers: &[#(#numbers),*]));
            }
        }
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
            if let Some((_, count)) = rule {
                some(key, glue!(#count));
            }
        }
        for (key, rule) in [("min", &rules.min), ("max", &rules.max)] {
            if let (Some((_, value)), false) = (rule, rules.parse) {
                some(key, bound(value));
            }
        }
        if rules.parse && (rules.min.is_some() || rules.max.is_some()) {
            let [min, max] = [&rules.min, &rules.max]
                .map(|rule| glue::option(rule.as_ref().map(|(_, text)| text)));
            let compare =
                glue!(at ty => <<#ty as __gt::Parsed<_>>::Leaf as __gt::Comparable>::compare);
            some(
                "text_bounds",
                glue!(__gt::TextBounds { min: #min, max: #max, compare: #compare }),
            );
        }
        if let Some(format) = &rules.format {
            some("format", glue!(#format));
        }
        if let Some((_, reason)) = &rules.open {
            some("open", reason.as_ref().map_or(glue!(""), |reason| glue!(#reason)));
        }
        if let Some((_, pattern)) = &rules.pattern {
            let cached = glue!(|| {
                static __PATTERN: __gt::Pattern = __gt::Pattern::new(#pattern);
                &__PATTERN
            });
            some("pattern", cached);
        }
        if let Some(default) = &rules.default {
            some("default", default.emit(ty, via, rules.from.is_some()));
        }
        if let Some(check) = &rules.check {
            let each = glue!(at check => __gt::Reaches::each(&#via::build(__node), #check));
            some("check", glue!(at check => |__node| #each));
        }
        set
    }
}
