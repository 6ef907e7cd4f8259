//! One tool's place in an agent's set.

use proc_macro2::{Ident, TokenStream};
use syn::spanned::Spanned;

use super::listed::Listed;
use super::tool_ref::ToolRef;
use crate::{glue, names};

/// The library's `Entry` for one tool.
pub fn entry(position: usize, Listed { cfg, tool, waiver, permits }: &Listed) -> TokenStream {
    let checked = alias("Listed", position, tool);
    let reason = glue::option(waiver.as_ref().and_then(|waiver| waiver.reason.as_ref()));
    let made = match waiver.as_ref().and_then(|waiver| waiver.condition.as_ref()) {
        Some(function) => {
            let (condition, written) =
                (glue::local("Condition", position), names::written(function));
            glue!(at tool => conditional::<#checked, #condition, _, _>(#reason, __gt::Some(#written)))
        }
        None => glue!(at tool => new::<#checked, _, _>(#reason)),
    };
    let permits = permits.iter().filter_map(|permits| permits.reason.as_ref());
    glue!(at tool => #(#cfg)* __gt::Entry::#made #(.allowing_permits(#permits))*)
}

/// The type that stands for the condition of a tool's waiver.
pub fn condition(
    position: usize,
    Listed { cfg, tool, waiver, .. }: &Listed,
) -> Option<TokenStream> {
    let function = waiver.as_ref()?.condition.as_ref()?;
    let (condition, checked) =
        (glue::local("Condition", position), alias("Listed", position, tool));
    let subject = glue!(at tool => __gt::waiver::subject::<#checked, _>(__input));
    let signed = glue!(at function => __gt::waiver::signed(#function));
    let verdict = glue!(at function => #subject.__meets(__function));
    Some(glue! {
        #(#cfg)*
        struct #condition;

        #(#cfg)*
        impl __gt::waiver::Condition for #condition {
            fn holds(__input: &dyn __gt::Any) -> __gt::bool {
                let __function = #signed;
                #verdict
            }
        }
    })
}

/// A type's name of our own, whose errors point at `path`.
pub fn alias(stem: &str, position: usize, path: &ToolRef) -> Ident {
    let mut alias = glue::local(stem, position);
    alias.set_span(alias.span().located_at(path.span()));
    alias
}
