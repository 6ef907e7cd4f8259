//! Fixtures that several test binaries share.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/attributes.md")]
struct Introduction;

/// Runs the examples in these pages.
#[cfg(doctest)]
#[doc = include_str!("../../docs/sessions.md")]
#[doc = include_str!("../../docs/testing.md")]
struct SessionPages;

#[cfg(doctest)]
#[doc = include_str!("../../docs/providers.md")]
struct ProvidersPage;
