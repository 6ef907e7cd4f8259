//! Fixtures that several test binaries share.

/// Runs the examples in these pages.
#[cfg(doctest)]
#[doc = include_str!("../../docs/sessions.md")]
#[doc = include_str!("../../docs/testing.md")]
struct SessionPages;
