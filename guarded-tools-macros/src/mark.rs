//! What `cargo guarded-tools check` is told beside the tools' own marks.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use crate::names;

/// The check sets this for its own build, so no other build pays for marks. A `cfg` would not
/// reach this crate in a cross build.
pub const IS_WANTED: bool = option_env!("GUARDED_TOOLS_CHECK").is_some();

/// The command's `check/declared.rs` reads this.
pub fn capability(ident: &Ident, executes: bool) -> TokenStream {
    let name = names::literal(ident).value();
    let text = format!("\0guarded-tools capability 1\0{name}\0{executes}\0");
    let place = quote_spanned!(ident.span()=> ::core::file!(), "\0", ::core::line!());
    glue! {
        #[used]
        static __GUARDED_TOOLS_CAPABILITY: &__gt::str =
            __gt::concat!(#text, __gt::module_path!(), "\0", #place, "\0");
    }
}
