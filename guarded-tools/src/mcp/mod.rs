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

mod body;
mod call;
mod elicit;
mod handler;
mod http;
mod isolate;
mod retry;
mod server;
mod waiting;

pub use self::body::ResponseBody;
pub use self::http::{Caller, HttpService};
pub use self::server::Server;
