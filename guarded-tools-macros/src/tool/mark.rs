//! The mark by which `cargo guarded-tools check` finds a tool in a binary.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::LitStr;

use super::home::Toolset;
use crate::ambient::Ambient;

/// What a mark says of a tool.
pub struct Label<'a> {
    pub name: &'a LitStr,
    pub function: &'a Ident,
    /// With that of the toolset.
    pub ambient: Ambient,
    pub toolset: Option<&'a Toolset>,
}

/// `tool` implements `Tool<context>`. The command's `check/tools.rs` reads the label.
pub fn emit(tool: &Ident, context: &TokenStream, label: &Label) -> TokenStream {
    let (name, ambient) = (label.name.value(), label.ambient.listed());
    let toolset = label.toolset.map(|set| (set.ident.to_string(), set.ambient.listed()));
    let (toolset, shared) = toolset.unwrap_or_default();
    let text = format!("\0guarded-tools mark 1\0{name}\0{ambient}\0{toolset}\0{shared}\0");
    let place = quote_spanned!(label.function.span()=> ::core::file!(), "\0", ::core::line!());
    glue! {
        #[used]
        static __GUARDED_TOOLS_MARK: __gt::Mark =
            __gt::Mark::of::<#tool, #context>(__gt::concat!(#text, #place, "\0"));
    }
}
