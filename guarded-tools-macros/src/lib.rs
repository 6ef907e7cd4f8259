//! The attributes of `guarded-tools`. Depend on that crate, which documents them.
//!
//! Each attribute parses, checks and emits. Checking always gives a model to emit, with the faulty
//! parts left out, so that one mistake causes one error and an editor keeps working.

#![forbid(unsafe_code)]

#[macro_use]
mod glue;

mod agent;
mod ambient;
mod arg;
mod authority;
mod capability;
mod contract;
mod docs;
mod errors;
mod input;
mod mark;
mod names;
mod options;
mod syntax;
mod tool;
mod toolset;
mod wrapped;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    tool::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn toolset(options: TokenStream, item: TokenStream) -> TokenStream {
    toolset::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn input(options: TokenStream, item: TokenStream) -> TokenStream {
    input::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn capability(options: TokenStream, item: TokenStream) -> TokenStream {
    capability::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn agent(options: TokenStream, item: TokenStream) -> TokenStream {
    agent::expand(options.into(), item.into()).into()
}
