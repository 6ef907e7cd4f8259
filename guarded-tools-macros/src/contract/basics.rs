//! `Clone` and `Debug` for an input type, and the stand-in for one that has a mistake.

use proc_macro2::{Ident, TokenStream};
use syn::Generics;

use crate::errors::Errors;

/// Which of these traits the type does not derive itself.
#[derive(Clone, Copy)]
pub struct Missing {
    pub clone: bool,
    pub debug: bool,
}

pub fn basics(
    ident: &Ident,
    generics: &Generics,
    missing: Missing,
    clone: &TokenStream,
    debug: &TokenStream,
) -> TokenStream {
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let clone = missing.clone.then(|| {
        glue! {
            #[automatically_derived]
            impl #impl_generics __gt::Clone for #ident #type_generics #where_clause {
                fn clone(&self) -> Self { #clone }
            }
        }
    });
    let debug = missing.debug.then(|| {
        glue! {
            #[automatically_derived]
            impl #impl_generics __gt::Debug for #ident #type_generics #where_clause {
                fn fmt(&self, __formatter: &mut __gt::Formatter<'_>) -> __gt::FmtResult { #debug }
            }
        }
    });
    glue!(#clone #debug)
}

/// For a type that can have no contract, so that the tools that take it are not blamed as well.
pub fn stand_in(generics: &Generics, missing: Missing, errors: &mut Errors) -> TokenStream {
    let mistake = errors.take_latest();
    let ident = errors.subject();
    let never = glue!(__gt::unreachable!());
    let basics = basics(ident, generics, missing, &never, &never);
    let (impl_generics, type_generics, _) = generics.split_for_impl();
    let bounds = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    glue! {
        #basics
        impl #impl_generics __gt::Arg for #ident #type_generics
        where
            Self: __gt::Clone + __gt::Debug + ::core::marker::Send + ::core::marker::Sync + 'static,
            #(#bounds,)*
        {
            const SHAPE: &'static __gt::Shape = #mistake;
            fn build(_: __gt::Node) -> Self { #never }
            fn written(&self, _: __gt::Spelling) -> __gt::Option<__gt::Value> { #never }
        }
    }
}
