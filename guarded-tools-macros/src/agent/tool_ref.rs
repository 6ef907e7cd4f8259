//! `search` or `billing.refund`

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Member, Path, Token};

use crate::names;

/// How an agent names a tool.
#[derive(Clone)]
pub enum ToolRef {
    Function(Path),
    Method { field: Member, dot: Token![.], method: Ident },
}

impl ToolRef {
    pub fn field(&self) -> Option<&Member> {
        match self {
            Self::Function(_) => None,
            Self::Method { field, .. } => Some(field),
        }
    }

    pub fn written(&self) -> String {
        match self {
            Self::Function(path) => names::written(path),
            Self::Method { field, method, .. } => format!("{}.{method}", names::written(field)),
        }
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
