//! Runs the examples in the README and the manual. `tests/guide` runs the guide.

#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/arguments.md")]
#[doc = include_str!("../../../docs/permits.md")]
#[doc = include_str!("../../../docs/providers.md")]
#[doc = include_str!("../../../docs/store.md")]
#[doc = include_str!("../../../docs/testing.md")]
#[doc = include_str!("../../../docs/tools.md")]
struct Manual;

#[cfg(feature = "mcp")]
#[doc = include_str!("../../../docs/mcp.md")]
struct Mcp;

#[cfg(feature = "http")]
#[doc = include_str!("../../../docs/conversation.md")]
struct Conversations;
