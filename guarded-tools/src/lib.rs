//! Least-privilege tools for LLM agents, checked by the compiler.
//!
//! ```text
//! capability            ⊆   tool                       ⊆   agent
//! what a handle can do      what a function declares       what an agent is granted
//! ```
//!
//! [`#[capability]`](capability), [`#[tool]`](tool) and [`#[agent]`](agent) make these three
//! declarations, and `cargo check` fails unless each fits within the next. At run time, a
//! [`Session`] validates and authorizes each call, and asks a human before a risky one runs.
//!
//! ```
//! use guarded_tools::{Reason, Session, agent, block_on, capability, tool};
//!
//! #[capability(permissions = "read:orders", external_data = false)]
//! struct Orders(Vec<u32>);
//!
//! /// Say whether an order has shipped.
//! #[tool(permissions = "read:orders", irreversible = false, external_data = false)]
//! fn has_shipped(#[context] shipped: &Orders, #[arg(min = 1)] order: u32) -> bool {
//!     shipped.0.contains(&order)
//! }
//!
//! #[agent(permissions = "read:orders", tools(has_shipped))]
//! struct Shop(Orders);
//!
//! let session = Session::new(Shop(Orders(vec![17])));
//! assert_eq!(block_on(session.call("has_shipped", r#"{"order":17}"#)).text(), "true");
//!
//! let hostile = block_on(session.call("has_shipped", r#"{"order":17,"refund":true}"#));
//! assert_eq!(hostile.reason(), Some(Reason::ForbiddenField));
//! ```
//!
//! # Where to go next
//!
//! | To | See |
//! |---|---|
//! | declare an argument's type, or methods as tools | [`#[input]`](macro@input), [`#[toolset]`](toolset) |
//! | hold a conversation with a model | [`Conversation`], [`Model`] |
//! | export the tools' schemas | [`Provider::definitions`], [`ToolInfo::input_schema`] |
//! | talk to a model's API, whole or streamed | [`Provider`], [`ReplyStream`], [`Session::answer`] |
//! | ask a human | [`ApprovalRequest`], [`Origin`], [`Decision`] |
//! | ask less often, or refuse without asking | [`Permit`], [`SessionBuilder::planning`] |
//! | hand a task to another agent | [`Delegate`] |
//! | keep a session across requests and replicas | [`Store`] |
//! | write down what the declarations allow | [`ThreatModel`] |
//!
//! # Limits
//!
//! The compiler cannot stop a tool's body from calling [`std::fs`] or building its own client.
//! `cargo guarded-tools check` finds such calls in the built program, but it is not a sandbox.
//! Nothing verifies the permissions that you declare for a capability. Injected text can still make
//! a model give a wrong answer, and a human can approve a bad call.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `preserve_order` (default) | Schemas in declaration order. It turns on serde_json's feature of that name |
//! | `tracing` | The OpenTelemetry spans `invoke_agent`, `chat` and `execute_tool`. In `tracing`, the last is named `tool_call`, and has the fields `agent`, `tool`, `status` and `reason`. No span holds messages, arguments or results |
//! | `tokio` | Sync tools run on tokio's blocking threads, and a call that is no longer awaited finishes on the runtime. The features below turn it on |
//! | `http` | `HttpModel`, a [`Model`] that calls a provider's API |
//! | `sqlite`, `postgres` | A [`Store`] on your own sqlx pool |
//! | `mcp` | An MCP server for any agent |
//! | `mcp-client` | The client for tools that `cargo guarded-tools import` takes from an MCP server |
//!
//! # Platforms
//!
//! A session needs no async runtime. One helper thread serves the time-outs of all sessions. If that
//! thread cannot start, a call that has to wait panics. A tool's panic is caught, unless the program
//! is built with `panic = "abort"`.
//!
//! On `wasm32-unknown-unknown`, the clock, timers and random numbers come from JavaScript. A panic
//! cannot be caught there and [`block_on`] cannot wait, so `.await` the session.
//!
#![doc = include_str!("terms.md")]
#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// `declare_plan` is declared with this crate's own attributes, whose expansions name the crate.
extern crate self as guarded_tools;

#[macro_use]
mod const_for;

mod approval;
mod attributes;
mod audit;
mod contain;
mod conversation;
#[allow(missing_docs, reason = "mostly reached through `__private`")]
mod declare;
mod digest;
mod error;
mod evidence;
#[allow(missing_docs, reason = "mostly reached through `__private`")]
mod input;
#[cfg(any(feature = "mcp", feature = "mcp-client"))]
pub mod mcp;
mod media;
mod output;
mod provider;
mod reason;
mod rules;
mod session;
mod store;
mod sys;
mod text;
mod threat_model;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use approval::{ApprovalRequest, Decision, Destination, Permit, PermitInfo};
pub use attributes::{agent, capability, input, tool, toolset};
pub use audit::{Event, EventKind};
pub use contain::is_in_tool;
#[cfg(feature = "http")]
pub use conversation::HttpModel;
pub use conversation::{
    Answer, Conversation, ConversationBuilder, Message, MessageCall, MessageDecision,
    MessageResult, MessageVerdict, Model, Question, ScriptedModel, ScriptedRequest, ScriptedTurn,
    Step, StopReason, Update,
};
pub use declare::{Agent, CallInfo, DataScope, Permission, ToolError, ToolInfo, Verb};
pub use error::{Error, ErrorKind};
pub use evidence::{Excerpt, HistoryText, Origin, Writer};
pub use media::{Content, Media};
pub use output::{EXTERNAL_DATA_NOTICE, Outcome, Reply, ToolCall, Turn, Usage};
pub use provider::{Provider, ReplyStream};
pub use reason::{Reason, Status};
pub use rules::Why;
pub use session::{AnySession, Delegate, PLANNING_NOTICE, Session, SessionBuilder};
#[cfg(feature = "postgres")]
pub use store::PostgresStore;
#[cfg(feature = "sqlite")]
pub use store::SqliteStore;
pub use store::{
    MemoryStore, MessageStore, SessionRecord, Store, StoreError, test_message_store, test_store,
    wipe_and_test_purge,
};
pub use sys::block_on;
pub use text::reveal;
pub use threat_model::ThreatModel;
