//! `#[capability]`

use proc_macro2::TokenStream;
use syn::{Item, ItemEnum, ItemStruct, parse_quote};

use crate::authority::{self, Authority};
use crate::errors::{self, Errors};
use crate::options::Options;
use crate::{glue, names};

const KEYS: &[&str] = &["permissions", "external_data", "irreversible", "data_scope", "crate"];

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let (ident, mut generics, dyn_token) = match syn::parse2(item.clone()) {
        Ok(
            Item::Struct(ItemStruct { ident, generics, .. })
            | Item::Enum(ItemEnum { ident, generics, .. }),
        ) => (ident, generics, None),
        Ok(Item::Trait(item)) => (item.ident, item.generics, Some(glue!(dyn))),
        _ => return errors::misplaced(item, "`#[capability]` goes on a struct or a trait"),
    };
    let mut errors = Errors::about("capability", &ident);
    let options = Options::parse(options, KEYS, &mut errors);
    let krate = options.krate(&mut errors);
    let mut authority = Authority::parse(&options, &mut errors);
    if !authority.permissions.is_empty() {
        Authority::require_external_data(&options, &mut errors);
    }
    authority.check_admits_irreversible(&mut errors);
    let data_scope =
        options.get("data_scope").and_then(|entry| authority::data_scope(entry, &mut errors));
    let data_scope = data_scope.unwrap_or_else(|| glue!(__gt::DataScope::AllUsers));
    if errors.count() > 0 {
        // Nothing builds anyway, and this way no tool or agent is blamed as well.
        authority = Authority::default();
    }

    if !generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static);
        generics.make_where_clause().predicates.push(bound);
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let name = names::literal(&ident);
    let generated = glue! {
        impl #impl_generics __gt::Capability for #dyn_token #ident #type_generics #where_clause {
            const DECL: &'static __gt::CapabilityDecl = &__gt::CapabilityDecl {
                name: #name,
                module: __gt::module_path!(),
                authority: #authority,
                data_scope: #data_scope,
            };
        }
    };
    errors.finish(item, glue::scope(&krate, &generated))
}
