use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use syn::{ItemStruct, Type};

use super::entry::{alias, condition, entry};
use super::listed::Listed;
use super::model::{Agent, Held};
use super::tool_ref::ToolRef;
use crate::docs::Doc;
use crate::{glue, names};

pub fn agent(agent: &Agent) -> TokenStream {
    let ident = &agent.item.ident;
    let aliases = agent.tools().map(|(_, _, alias)| alias);
    let imports = agent.tools().map(|(_, listed, alias)| agent.import(listed, &alias));
    let (fallbacks, destinations) = (agent.fallbacks(), agent.destinations());
    let accessors = agent.held.iter().map(|Held { cfg, member, ty, .. }| {
        glue! {
            #(#cfg)*
            impl __gt::Has<#ty> for #ident {
                fn field(&self) -> &#ty { &self.#member }
            }
        }
    });
    let (registration, survey, checks) = (agent.registration(), agent.survey(), agent.checks());
    glue! {
        // Importing a plain function leaves its alias as it is here. A tool's struct shadows it.
        #(type #aliases = __gt::NotATool;)*

        #fallbacks

        const _: () = {
            #(#imports)*
            #(#accessors)*
            #registration
            #destinations
            #survey
            #checks
        };
    }
}

impl Agent<'_> {
    /// Each entry of `tools(…)`, between its position and the name that it is imported under.
    fn tools(&self) -> impl Iterator<Item = (usize, &Listed, Ident)> {
        let tools = self.tools.iter().enumerate();
        tools.map(|(position, tool)| (position, tool, alias("Tool", position, &tool.tool)))
    }

    /// Gives a listed tool's marker the name `alias`.
    fn import(&self, Listed { cfg, tool, .. }: &Listed, alias: &Ident) -> TokenStream {
        let ToolRef::Method { field, method, .. } = tool else {
            return glue!(#(#cfg)* use #tool as #alias;);
        };
        let key = names::key_of(method);
        // `cfg` can declare one field more than once.
        let holders = self.held.iter().filter(|held| held.member == *field);
        let aliases = holders.map(|Held { cfg: held_if, ty, .. }| {
            glue! {at tool =>
                #(#cfg)* #(#held_if)*
                type #alias = <#ty as __gt::method::Method<{ <#ty>::#key }>>::Tool;
            }
        });
        aliases.collect()
    }

    /// A key for each listed method, which lookup finds only if the type has none of its own.
    fn fallbacks(&self) -> Option<TokenStream> {
        let keys = self.tools.iter().filter_map(|listed| match &listed.tool {
            ToolRef::Method { method, .. } => Some(names::key_of(method)),
            ToolRef::Function(_) => None,
        });
        let keys = Vec::from_iter(keys.collect::<BTreeSet<Ident>>());
        (!keys.is_empty()).then(|| {
            glue! {
                trait __NoMethod { #(const #keys: __gt::u64 = __gt::method::NO_METHOD;)* }
                impl<__T: ?::core::marker::Sized> __NoMethod for __T {}
            }
        })
    }

    fn capabilities(&self) -> impl Iterator<Item = &Held<'_>> {
        self.held.iter().filter(|held| !held.is_toolset)
    }

    /// The declaration of the capability in a field of type `ty`.
    fn capability(&self, ty: &Type) -> TokenStream {
        let ident = &self.item.ident;
        glue!(<#ty as __gt::CapabilityOf<#ident>>::DECL)
    }

    fn registration(&self) -> TokenStream {
        let Self { item, name, authority, autonomous, .. } = self;
        let (ident, doc) = (&item.ident, Doc::of(&item.attrs));
        let held = self.capabilities().map(|Held { cfg, ty, .. }| {
            let capability = self.capability(ty);
            glue!(#(#cfg)* #capability)
        });
        let entries = self.tools().map(|(position, listed, _)| entry(position, listed));
        let conditions =
            self.tools().filter_map(|(position, listed, _)| condition(position, listed));
        glue! {
            #(#conditions)*

            impl __gt::Agent for #ident {
                const GRANT: &'static __gt::Grant = &__gt::Grant {
                    name: #name,
                    doc: #doc,
                    authority: #authority,
                    autonomous: #autonomous,
                };
                const HELD: &'static [&'static __gt::CapabilityDecl] = &[#(#held),*];
                const MODULE: &'static __gt::str = __gt::module_path!();

                type Destinations<__D: __gt::child::Depth> = __Destinations<__D>;

                fn toolset() -> &'static __gt::Toolset<Self> {
                    const __ENTRIES: &[__gt::Entry<#ident>] = &[#(#entries),*];
                    static __TOOLSET: __gt::Toolset<#ident> = __gt::Toolset::new(__ENTRIES);
                    &__TOOLSET
                }
            }
        }
    }

    /// The flag that makes a sink of each tool that delegates to this agent.
    fn destinations(&self) -> TokenStream {
        let tools = self.tools().map(
            |(_, Listed { cfg, .. }, tool)| glue!(#(#cfg)* <#tool as __gt::Declared>::IS_WAY_OUT),
        );
        let held = self
            .capabilities()
            .map(|Held { cfg, ty, .. }| glue!(#(#cfg)* <__gt::Probe<#ty, __D>>::HAS_DESTINATION));
        glue! {
            use __gt::dispatch::*;

            pub struct __Destinations<__D>(__D);

            impl<__D: __gt::child::Depth> __gt::child::Flag for __Destinations<__D> {
                const IS_SET: __gt::bool =
                    __gt::child::has_way_out(&[#(#tools,)* #(#held,)*]);
            }
        }
    }

    fn survey(&self) -> TokenStream {
        let (ident, count) = (&self.item.ident, self.tools.len());
        let listed = self.tools().map(|(position, Listed { cfg, tool, waiver, .. }, alias)| {
            let (written, waived) = (tool.written(), waiver.is_some());
            glue! {
                #(#cfg)*
                __gt::check::Listed {
                    position: #position,
                    written: #written,
                    claim: <#alias as __gt::Declared>::CLAIM,
                    waived: #waived,
                }
            }
        });
        glue! {
            const __SURVEY: &__gt::check::Survey<#count> =
                &__gt::check::Survey::of(<#ident as __gt::Agent>::GRANT, &[#(#listed),*]);
        }
    }

    /// One constant for each token, so that `cargo check` reports every mistake in its place.
    fn checks(&self) -> TokenStream {
        let ident = &self.item.ident;
        let held = self.capabilities().map(|Held { cfg, ty, .. }| {
            let capability = self.capability(ty);
            let check = glue::report(ty, &glue!(__SURVEY.held(#capability)));
            glue!(#(#cfg)* #check)
        });
        let agent = glue!(<#ident as __gt::Agent>);
        let listed = self.tools().map(|(position, Listed { cfg, tool: path, .. }, tool)| {
            let decl = glue!(<#tool as __gt::Declared>::DECL);
            let check =
                glue::panic_on(path, &glue!(__SURVEY.listed(#position, #decl, #agent::HELD)));
            let checked = alias("Listed", position, path);
            glue!(#(#cfg)* type #checked = __gt::check::After<{ #check; true }, #tool>;)
        });
        let exceptions = self.tools().flat_map(|(_, Listed { cfg, waiver, permits, .. }, tool)| {
            [(waiver, glue!(waived)), (permits, glue!(permitted))].map(|(exception, rule)| {
                let at = &exception.as_ref()?.tool;
                let decl = glue!(<#tool as __gt::Declared>::DECL);
                let check = glue::report(at, &glue!(__gt::check::#rule(#agent::GRANT, #decl)));
                Some(glue!(#(#cfg)* #check))
            })
        });
        held.chain(listed).chain(exceptions.flatten()).collect()
    }
}

/// For a struct that cannot be an agent, so that the code that uses it is not blamed as well.
pub fn stand_in(item: &ItemStruct) -> TokenStream {
    let (ident, (impl_generics, type_generics, _)) = (&item.ident, item.generics.split_for_impl());
    let bounds = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    glue! {
        impl #impl_generics __gt::Agent for #ident #type_generics
        where
            Self: ::core::marker::Send + ::core::marker::Sync + 'static,
            #(#bounds,)*
        {
            const GRANT: &'static __gt::Grant = &__gt::Grant {
                name: "",
                doc: "",
                authority: __gt::Authority::NONE,
                autonomous: false,
            };
            const HELD: &'static [&'static __gt::CapabilityDecl] = &[];

            type Destinations<__D: __gt::child::Depth> = __gt::child::Unset;

            fn toolset() -> &'static __gt::Toolset<Self> { __gt::unreachable!() }
        }
    }
}
