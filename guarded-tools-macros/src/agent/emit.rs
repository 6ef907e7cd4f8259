use proc_macro2::{Ident, Span, TokenStream};
use quote::format_ident;
use syn::spanned::Spanned;

use super::{Agent, Held, Listed};
use crate::docs::Doc;
use crate::{glue, names};

pub fn agent(agent: &Agent) -> TokenStream {
    let Agent { item, authority, autonomous, .. } = agent;
    let (ident, name, doc) = (&item.ident, names::literal(&item.ident), Doc::of(&item.attrs));
    let tools = || agent.tools.iter().enumerate();
    let aliases = tools().map(|(i, tool)| alias(i, tool));
    let imports = tools().map(|(i, tool)| {
        let (Listed { cfg, path, .. }, alias) = (tool, alias(i, tool));
        glue!(#(#cfg)* use #path as #alias;)
    });
    let entries = tools().map(|(i, tool)| {
        let (cfg, alias) = (&tool.cfg, alias(i, tool));
        let reason = glue::option(tool.waiver.as_ref().and_then(|waiver| waiver.reason.as_ref()));
        glue!(at tool.path => #(#cfg)* __gt::Entry::new::<#alias, _, _>(#reason))
    });
    let capabilities = agent
        .held
        .iter()
        .map(|Held { cfg, ty, .. }| glue!(#(#cfg)* <#ty as __gt::Capability>::DECL));
    let accessors = agent.held.iter().map(|Held { cfg, member, ty }| {
        glue! {
            #(#cfg)*
            impl __gt::Has<#ty> for #ident {
                fn field(&self) -> &#ty { &self.#member }
            }
        }
    });
    let checks = agent.grant_is_valid.then(|| checks(agent));
    glue! {
        // Importing a plain function leaves its alias as it is here. A tool's struct shadows it.
        #(type #aliases = __gt::NotATool;)*

        const _: () = {
            #(#imports)*
            #(#accessors)*

            impl __gt::Agent for #ident {
                const GRANT: &'static __gt::Grant =
                    &__gt::Grant { name: #name, doc: #doc, authority: #authority, autonomous: #autonomous };
                const HELD: &'static [&'static __gt::CapabilityDecl] = &[#(#capabilities),*];

                fn toolset() -> &'static __gt::Toolset<Self> {
                    const __ENTRIES: &[__gt::Entry<#ident>] = &[#(#entries),*];
                    static __TOOLSET: __gt::Toolset<#ident> = __gt::Toolset::new(__ENTRIES);
                    &__TOOLSET
                }
            }

            #checks
        };
    }
}

fn alias(position: usize, tool: &Listed) -> Ident {
    format_ident!("__Tool{position}", span = Span::mixed_site().located_at(tool.path.span()))
}

/// One constant for each rule and token, so that `cargo check` reports every mistake in its place.
fn checks(agent: &Agent) -> TokenStream {
    let ident = &agent.item.ident;
    let grant = glue!(<#ident as __gt::Agent>::GRANT);
    let held = agent.held.iter().map(|Held { cfg, ty, .. }| {
        let check =
            glue::report(ty, &glue!(__gt::check::held(#grant, <#ty as __gt::Capability>::DECL)));
        glue!(#(#cfg)* #check)
    });

    let id = |position: usize| format_ident!("__LISTED_{position}", span = Span::mixed_site());
    let listed = agent.tools.iter().enumerate().map(|(position, tool)| {
        let (Listed { cfg, path, waiver }, id, alias) = (tool, id(position), alias(position, tool));
        let (written, waived) = (names::written(path), waiver.is_some());
        let check = glue::report(path, &glue!(__gt::check::listed(#grant, &#id, __SURVEY)));
        let waiver = waiver.as_ref().map(|waiver| {
            let check = glue::report(&waiver.tool, &glue!(__gt::check::waived(#grant, #id.tool)));
            glue!(#(#cfg)* #check)
        });
        glue! {
            #(#cfg)*
            const #id: __gt::check::Listed = __gt::check::Listed {
                position: #position,
                written: #written,
                tool: <#alias as __gt::Declared>::DECL,
                waived: #waived,
            };
            #(#cfg)* #check
            #waiver
        }
    });
    let count = agent.tools.len();
    let all = agent.tools.iter().enumerate().map(|(position, Listed { cfg, .. })| {
        let id = id(position);
        glue!(#(#cfg)* #id)
    });
    glue! {
        #(#held)*
        #(#listed)*
        const __SURVEY: &__gt::check::Survey<#count> = &__gt::check::Survey::of(&[#(#all),*]);
    }
}
