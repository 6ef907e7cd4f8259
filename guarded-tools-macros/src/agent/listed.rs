//! `tools(search, billing.refund)`

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Member, Path, Token};

use super::exception::Exception;
use crate::names;

/// An entry of `tools(…)`.
pub struct Listed {
    pub cfg: Vec<Attribute>,
    pub tool: ToolRef,
    pub waiver: Option<Exception>,
    pub permits: Option<Exception>,
}

/// How an agent names a tool.
#[derive(Clone)]
pub enum ToolRef {
    Function(Path),
    Method { field: Member, dot: Token![.], method: Ident },
}

impl ToolRef {
    pub fn written(&self) -> String {
        match self {
            Self::Function(path) => names::written(path),
            Self::Method { field, method, .. } => format!("{}.{method}", names::written(field)),
        }
    }
}

impl Parse for Listed {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let cfg = input.call(Attribute::parse_outer)?;
        if let Some(other) = cfg.iter().find(|attr| !attr.path().is_ident("cfg")) {
            let message = "only `#[cfg(…)]` can stand before a tool";
            return Err(syn::Error::new_spanned(other, message));
        }
        Ok(Self { cfg, tool: input.parse()?, waiver: None, permits: None })
    }
}

impl Parse for ToolRef {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if !input.peek2(Token![.]) {
            return input.parse().map(Self::Function);
        }
        Ok(Self::Method { field: input.parse()?, dot: input.parse()?, method: input.parse()? })
    }
}

impl ToTokens for ToolRef {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Function(path) => path.to_tokens(tokens),
            Self::Method { field, dot, method } => tokens.extend(quote!(#field #dot #method)),
        }
    }
}
