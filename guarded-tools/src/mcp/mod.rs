//! Serves an agent over the Model Context Protocol, with approvals that the server enforces.
//!
//! ```no_run
//! use guarded_tools::{agent, mcp, tool};
//!
//! /// Delete a draft.
//! #[tool(permissions = "delete:drafts", irreversible = true, external_data = false)]
//! fn delete_draft(id: u32) -> String {
//!     format!("deleted draft {id}")
//! }
//!
//! #[agent(permissions = "delete:drafts", irreversible = true, tools(delete_draft))]
//! struct Editor;
//!
//! # #[cfg(not(feature = "mcp"))] fn main() {}
//! # #[cfg(feature = "mcp")]
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> std::io::Result<()> {
//!     mcp::Server::new().stdio(Editor).await
//! }
//! ```
//!
//! A [`Server`] speaks the handshake revisions and stateless 2026-07-28, over
//! [stdio](Server::stdio) or [Streamable HTTP](Server::http). It needs a tokio runtime. Every call
//! goes through a [`Session`](crate::Session), and one that needs approval is put to the client's
//! user by elicitation.
//!
//! The feature `mcp-client` adds `Client`, through which imported tools reach another server.

#[cfg(feature = "mcp-client")]
pub(crate) mod client;
#[cfg(feature = "mcp")]
mod server;

#[cfg(feature = "mcp-client")]
pub use self::client::{Call, Client, Output, server_defaults};
#[cfg(feature = "mcp")]
pub use self::server::{Caller, HttpService, ResponseBody, Server};
