//! `tools(search, billing.refund)`

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Fields, Member, Path, Token};

use super::exception::Exception;
use super::without_arc;
use crate::errors::Errors;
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

/// Says whether each method is listed by a field that the agent has.
pub fn check_fields(tools: &[Listed], fields: &Fields, errors: &mut Errors) -> bool {
    let earlier = errors.count();
    let members: Vec<String> = fields.members().map(names::written).collect();
    let types: Vec<String> =
        fields.iter().map(|field| names::written(without_arc(&field.ty))).collect();
    for Listed { tool, .. } in tools {
        let problem = match tool {
            ToolRef::Method { field, .. } => unknown_field(&names::written(field), &members),
            ToolRef::Function(path) => {
                names::written(path).rsplit_once("::").and_then(|(owner, method)| {
                    let field = &members[types.iter().position(|ty| ty == owner)?];
                    Some(format!("a method is listed by its field; write `{field}.{method}`"))
                })
            }
        };
        if let Some(problem) = problem {
            errors.at(tool, problem);
        }
    }
    errors.count() == earlier
}

fn unknown_field(name: &str, members: &[String]) -> Option<String> {
    let members: Vec<&str> = members.iter().map(String::as_str).collect();
    (!members.contains(&name)).then(|| match names::nearest(name, &members) {
        Some(meant) => format!("it has no field `{name}`; did you mean `{meant}`?"),
        None => format!("it has no field `{name}`; add one that holds the `#[toolset]` type"),
    })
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
