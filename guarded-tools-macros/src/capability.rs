//! `#[capability]`

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Item, ItemEnum, ItemStruct, ItemTrait, LitStr, TypeParamBound, parse_quote};

use crate::authority::{self, Authority};
use crate::errors::{self, Errors};
use crate::options::Options;
use crate::wrapped::{self, Held};
use crate::{glue, mark, names};

const KEYS: &[&str] =
    &["permissions", "external_data", "irreversible", "data_scope", "contained", "crate"];

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let item = syn::parse2(tokens.clone());
    let mut held = item.as_ref().map(wrapped::held).unwrap_or_default();
    let (attrs, ident, mut generics, as_trait) = match item {
        Ok(
            Item::Struct(ItemStruct { attrs, ident, generics, .. })
            | Item::Enum(ItemEnum { attrs, ident, generics, .. }),
        ) => (attrs, ident, generics, None),
        Ok(Item::Trait(item)) => {
            (item.attrs.clone(), item.ident.clone(), item.generics.clone(), Some(item))
        }
        _ => return errors::misplaced(tokens, "`#[capability]` goes on a struct or a trait"),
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
    let contained = glue::option(contained(&options, &authority, &mut errors));
    if errors.count() > 0 {
        // Nothing builds anyway, and this way no tool or agent is blamed as well.
        authority = Authority::default();
        held.clear();
    }
    let dyn_token = as_trait.is_some().then(|| glue!(at ident => dyn));
    let mended = as_trait.and_then(|item| check_shareable(item, &mut errors));

    if !generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static);
        generics.make_where_clause().predicates.push(bound);
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let name = names::literal(&ident);
    let (probes, checks) = (held.iter().map(Held::probe), held.iter().map(Held::check));
    let fallback = (!held.is_empty()).then(|| {
        glue!(
            use __gt::dispatch::*;
        )
    });
    let mark = mark::IS_WANTED.then(|| mark::capability(&ident, authority.executes()));
    let generated = glue! {
        #fallback
        const __DECL: __gt::CapabilityDecl = __gt::CapabilityDecl {
            name: #name,
            module: __gt::module_path!(),
            authority: #authority,
            data_scope: #data_scope,
            contained: #contained,
            fields: || const { &[#(#probes),*] },
            child: __gt::None,
        };
        #(#checks)*
        #mark

        impl #impl_generics __gt::Capability for #dyn_token #ident #type_generics #where_clause {
            const DECL: &'static __gt::CapabilityDecl = &__DECL;

            type Destinations<__D: __gt::child::Depth> = __gt::child::Unset;
        }
    };
    let allowed = glue::allowed(&attrs, &tokens);
    let item = mended.map_or(tokens, ToTokens::into_token_stream);
    errors.finish(item, glue::scope(&krate, &allowed, &generated))
}

fn contained(options: &Options, authority: &Authority, errors: &mut Errors) -> Option<LitStr> {
    let entry = options.get("contained")?;
    let reason = entry.string(errors)?;
    if reason.value().trim().is_empty() {
        errors.at(&reason, "say why its effects matter to nobody; the threat model shows that");
    } else if authority.is_irreversible() {
        let message = "what cannot be undone is not contained; remove `contained`, or move the \
                       irreversible part to a capability of its own";
        errors.at(&entry.key, message);
    }
    Some(reason)
}

/// Refuses a trait that plainly lacks `Send + Sync`, and gives it back with them. Any other
/// supertrait may imply them, which only the compiler can tell.
fn check_shareable(mut item: ItemTrait, errors: &mut Errors) -> Option<ItemTrait> {
    let names = item.supertraits.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(bound.path.segments.last()?.ident.to_string()),
        _ => None,
    });
    let (markers, others): (Vec<_>, Vec<_>) =
        names.partition(|name| name == "Send" || name == "Sync");
    if markers.len() > 1 || !others.is_empty() || item.generics.where_clause.is_some() {
        return None;
    }
    let ident = &item.ident;
    errors.at(ident, format_args!("calls share it between threads; write `{ident}: Send + Sync`"));
    item.supertraits.push(parse_quote!(::core::marker::Send));
    item.supertraits.push(parse_quote!(::core::marker::Sync));
    Some(item)
}
