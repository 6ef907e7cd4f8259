//! The `#[tool]` attributes in a toolset's block, which the compiler has not yet configured.

use proc_macro2::TokenStream;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token, parse_quote};

pub struct ToolAttr {
    pub meta: Meta,
    /// A `#[cfg(…)]` for each `cfg_attr` around it.
    pub cfg: Vec<Attribute>,
}

impl ToolAttr {
    /// Takes the `#[tool]`s out of `attrs`.
    pub fn take(attrs: &mut Vec<Attribute>) -> Vec<Self> {
        let mut tool_attrs = Vec::new();
        attrs.retain_mut(|attr| sift(&mut attr.meta, &[], &mut tool_attrs));
        tool_attrs
    }

    pub fn options(&self) -> TokenStream {
        match &self.meta {
            Meta::List(list) => list.tokens.clone(),
            _ => TokenStream::new(),
        }
    }
}

/// Moves the `#[tool]`s in `meta` to `tool_attrs`, and says whether anything is left of it.
fn sift(meta: &mut Meta, cfg: &[Attribute], tool_attrs: &mut Vec<ToolAttr>) -> bool {
    if meta.path().segments.last().is_some_and(|last| last.ident == "tool") {
        tool_attrs.push(ToolAttr { meta: meta.clone(), cfg: cfg.to_vec() });
        return false;
    }
    let Meta::List(list) = meta else { return true };
    let is_conditional = list.path.is_ident("cfg_attr");
    let Some(Ok((predicate, mut inner))) = is_conditional.then(|| list.parse_args_with(cfg_attr))
    else {
        return true;
    };
    let cfg = [cfg, &[parse_quote!(#[cfg(#predicate)])]].concat();
    inner.retain_mut(|meta| sift(meta, &cfg, tool_attrs));
    list.tokens = quote::quote!(#predicate, #(#inner),*);
    !inner.is_empty()
}

/// The predicate stays tokens, since `true` is one and is no `Meta`.
fn cfg_attr(input: ParseStream) -> syn::Result<(TokenStream, Vec<Meta>)> {
    let mut predicate = TokenStream::new();
    while input.parse::<Option<Token![,]>>()?.is_none() {
        predicate.extend([input.parse::<proc_macro2::TokenTree>()?]);
    }
    let inner = Punctuated::<Meta, Token![,]>::parse_terminated(input)?;
    Ok((predicate, inner.into_iter().collect()))
}
