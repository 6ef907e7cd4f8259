//! Runs the examples of the page on stores.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/store.md")]
struct StorePage;
