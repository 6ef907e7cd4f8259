//! What differs between a free function and a toolset's method.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::{Generics, Path};

use super::Function;
use crate::ambient::Ambient;
use crate::{glue, names};

/// What the methods of one block share.
pub struct Toolset {
    pub ident: Ident,
    /// Written so that it can start an expression too: `Billing::<Postgres>`.
    pub ty: TokenStream,
    pub generics: Generics,
    pub krate: Path,
    pub ambient: Ambient,
    pub imported: bool,
    /// The lints that the block allows.
    pub allowed: TokenStream,
    /// False if the block cannot have tools, for a mistake in its head.
    pub is_sound: bool,
}

impl Toolset {
    /// The library's `ToolsetDecl`.
    pub fn decl(&self) -> TokenStream {
        let Self { ambient, imported, .. } = self;
        let name = names::literal(&self.ident);
        glue!(&__gt::ToolsetDecl { name: #name, ambient: #ambient, imported: #imported })
    }
}

/// Where a tool is declared, and the names of what is generated for it there.
pub struct Home<'a> {
    pub toolset: Option<&'a Toolset>,
    /// The struct that implements the tool's traits.
    pub marker: Ident,
    pub input: Ident,
    function: Ident,
}

impl<'a> Home<'a> {
    pub fn of(function: &Ident, toolset: Option<&'a Toolset>) -> Self {
        let name = match toolset {
            Some(toolset) => format!("{}_{}", toolset.ident.unraw(), function.unraw()),
            // A braced struct lives among the types only, so one `use` brings it and the function.
            None => function.to_string(),
        };
        let marker = names::invented(&name, function);
        Self { toolset, input: names::input_of(&marker), marker, function: function.clone() }
    }

    /// The path by which the function is called.
    pub fn callee(&self) -> TokenStream {
        let function = &self.function;
        match self.toolset {
            Some(Toolset { ty, .. }) => glue!(#ty::#function),
            None => glue!(#function),
        }
    }

    /// The list of all that the function borrows from the agent, given its `capabilities`.
    pub fn context(&self, capabilities: TokenStream) -> TokenStream {
        let Some(Toolset { ty, .. }) = self.toolset else { return capabilities };
        let (key, input) = (self.key(), &self.input);
        glue!(__gt::method::Receiver<#ty, #key, #input, #capabilities>)
    }

    /// FNV-1a of the method's name. It is odd, and so never the library's `NO_METHOD`.
    fn key(&self) -> u64 {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        self.function.unraw().to_string().bytes().fold(0xcbf2_9ce4_8422_2325, mix) << 1 | 1
    }

    /// Puts the tool's input struct beside the function, and its `impls` out of sight.
    pub fn place(
        &self,
        function: &Function,
        krate: &Path,
        input_struct: Option<TokenStream>,
        impls: &TokenStream,
    ) -> TokenStream {
        let (Function { attrs, vis, .. }, marker) = (function, &self.marker);
        let allowed = glue::allowed(attrs, glue!(#(#attrs)*));
        let Some(Toolset { ty, generics, allowed: shared, .. }) = self.toolset else {
            let input_struct = input_struct.map(|item| glue!(#allowed #item));
            let scope = glue::scope(krate, &allowed, impls);
            return glue!(#[doc(hidden)] #vis struct #marker {} #input_struct #scope);
        };
        // The compiler has not yet applied a `cfg` inside the block.
        let cfg = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        let attrs = glue!(#(#cfg)* #shared #allowed);
        let (key, constant) = (self.key(), names::key_of(&self.function));
        let (generics, _, bounds) = generics.split_for_impl();
        let items = glue! {
            #[doc(hidden)]
            pub struct #marker {}

            impl #generics #ty #bounds {
                #[doc(hidden)]
                #vis const #constant: __gt::u64 = #key;
            }

            impl #generics __gt::method::Method<#key> for #ty #bounds {
                type Tool = #marker;
            }

            #impls
        };
        let input_struct = input_struct.map(|item| glue!(#attrs #item));
        let scope = glue::scope(krate, &attrs, &items);
        glue!(#input_struct #scope)
    }
}
