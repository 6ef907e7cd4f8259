//! Runs the examples in the README and the manual. `tests/sql` runs those of the page on stores, and
//! `tests/guide` the guide.

#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/approvals.md")]
#[doc = include_str!("../../../docs/arguments.md")]
#[doc = include_str!("../../../docs/attributes.md")]
#[doc = include_str!("../../../docs/conversation.md")]
#[doc = include_str!("../../../docs/migrating.md")]
#[doc = include_str!("../../../docs/permits.md")]
#[doc = include_str!("../../../docs/plans.md")]
#[doc = include_str!("../../../docs/providers.md")]
#[doc = include_str!("../../../docs/streams.md")]
#[doc = include_str!("../../../docs/sessions.md")]
#[doc = include_str!("../../../docs/sub-agents.md")]
#[doc = include_str!("../../../docs/testing.md")]
struct Manual;

#[cfg(feature = "mcp")]
#[doc = include_str!("../../../docs/mcp.md")]
struct Mcp;

#[cfg(feature = "http")]
#[doc = include_str!("../../../docs/models.md")]
struct Models;
