//! Reading, listing and searching.

mod filter;
mod handle;
mod lines;
mod list;
mod search;

pub use handle::Folder;
