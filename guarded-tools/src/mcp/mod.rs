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
//! A [`Server`] speaks the handshake revisions, 2024-11-05 to 2025-11-25, and the stateless
//! revision 2026-07-28, over [stdio](Server::stdio) or [Streamable HTTP](Server::http). It needs a
//! tokio runtime. Every call goes through a [`Session`](crate::Session).
//!
//! The feature `mcp-client` adds `Client`, through which imported tools call another server.
//!
//! # How the client's user is asked
//!
//! The form has a required boolean `approve`. For a reversible tool it also has `remember`, which
//! gives a [`Permit::like`](crate::Permit::like) for an hour. If the caller has 256 permits
//! already, or the values exceed 64 KiB, only that one call is approved, and the observer's event
//! says why.
//!
//! On 2025-06-18 and 2025-11-25, the server sends `elicitation/create` and the call waits. On
//! 2026-07-28, the server returns `input_required`, and the client repeats the call with the answer
//! and the `requestState`. That state is a random handle, and the request itself stays in the
//! caller's session. None of these runs a tool:
//!
//! | The client sends | It gets |
//! |---|---|
//! | Another tool or other arguments | `approval_unavailable`, and the request ends |
//! | A late answer, or a state that was used | `approval_expired`, or `outcome_unknown` while the approved call still runs |
//! | A forged or forgotten state, or another caller's | Protocol error -32602 |
//! | An answer without a state | A new question |
//!
//! If too many requests wait, a new one replaces an old one, which can then never run. A request
//! whose client has closed its HTTP stream is replaced first. Otherwise, if the server cannot see
//! whether the client is still there, the caller's own oldest request is replaced once it has
//! waited for a twentieth of `approval_ttl`. If none can be replaced, the new call gets
//! `approval_unavailable`. A call that replaces one of its caller's requests is tried twice, so it
//! uses two steps and the observer first sees it refused.
//!
//! # Results and errors
//!
//! A tool's text is the result's first block. Each [`Media`](crate::Media) follows as an image or
//! an embedded resource.
//!
//! | Event | Reply |
//! |---|---|
//! | A refusal, a failure, a panic or a time-out | An `isError` result with the outcome's JSON |
//! | An unknown tool | Protocol error -32602, which lists the tools |
//! | `arguments` that are `null` or not an object | A protocol error |
//! | A cancellation, or a 2026-07-28 client that hangs up | None. A tool that only reads is cut off, and any other runs to its end |
//! | A message above three times `max_input_bytes` plus 1 MiB | 413, or -32600 over stdio |
//! | Over stdio: invalid JSON or UTF-8, a lone surrogate, or 128 levels of nesting | -32700, and the connection stays open |
//! | Over stdio: JSON that is not an MCP request, or a batch | -32600, and the connection stays open |
//!
//! Calls run on tokio's blocking threads, so a tool that blocks delays no other call, and its own
//! call still times out. If such a tool is `async` and finishes later, the observer gets a second
//! `ended` event.

#[cfg(feature = "mcp-client")]
pub(crate) mod client;
#[cfg(feature = "mcp")]
mod server;

#[cfg(feature = "mcp-client")]
pub use self::client::{Call, Client, Output, server_defaults};
#[cfg(feature = "mcp")]
pub use self::server::{Caller, HttpService, ResponseBody, Server};
