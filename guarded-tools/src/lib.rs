//! Least-privilege tools for LLM agents, checked by the compiler.
//!
//! ```text
//! capability            ⊆   tool                       ⊆   agent
//! what a handle can do      what a function declares       what an agent is granted
//! ```
//!
//! [`#[capability]`](capability), [`#[tool]`](tool) and [`#[agent]`](agent) make the three
//! declarations, and `cargo check` holds them to this relation. A [`Session`] then guards each
//! call: strict input, authorization, a human's approval, and distrust of external data.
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
//! | talk to a model's API, whole or streamed | [`Provider`], [`ReplyStream`], [`Session::answer`] |
//! | ask a human | [`ApprovalRequest`], [`Decision`] |
//! | ask less often, or refuse without asking | [`Permit`], [`SessionBuilder::planning`] |
//! | hand a task to another agent | [`Delegate`] |
//! | keep a session across requests and replicas | [`Store`] |
//! | write down what the declarations allow | [`ThreatModel`] |
//!
//! # What it does not promise
//!
//! The compiler cannot stop a tool's body from calling [`std::fs`] or building its own client.
//! `cargo guarded-tools check` finds such calls in the built program, but it is no sandbox, and a
//! capability's author states its permissions. A model can still be talked into a wrong answer,
//! and a human into a wrong yes.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `preserve_order` (default) | schemas in declaration order, through serde_json's feature of that name |
//! | `tracing` | a span for each call |
//! | `tokio` | sync tools run on tokio's blocking threads, and unfinished sinks on its runtime; the features below turn it on |
//! | `http` | `HttpModel`, a [`Model`] behind any provider's API |
//! | `sqlite`, `postgres` | a [`Store`] on your own sqlx pool |
//! | `mcp` | an agent as an MCP server |
//! | `mcp-client` | the client for tools that `cargo guarded-tools import` takes from an MCP server |

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// `declare_plan` is declared with this crate's own attributes, whose expansions name the crate.
extern crate self as guarded_tools;

#[macro_use]
mod const_for;

mod attributes;
mod conversation;
#[allow(missing_docs, reason = "mostly reached through `__private`")]
mod declare;
mod digest;
mod error;
#[allow(missing_docs, reason = "mostly reached through `__private`")]
mod input;
#[cfg(any(feature = "mcp", feature = "mcp-client"))]
pub mod mcp;
mod media;
mod provider;
mod reason;
mod session;
mod store;
mod sys;
mod text;
mod threat_model;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use attributes::{agent, capability, input, tool, toolset};
#[cfg(feature = "http")]
pub use conversation::HttpModel;
pub use conversation::{
    Answer, Conversation, ConversationBuilder, Message, MessageCall, MessageDecision,
    MessageResult, Model, Question, ScriptedModel, ScriptedRequest, ScriptedTurn, Step, StopReason,
    Update,
};
pub use declare::{Agent, CallInfo, DataScope, Permission, ToolError, ToolInfo, Verb};
pub use error::{Error, ErrorKind};
pub use media::Media;
pub use provider::{Provider, ReplyStream};
pub use reason::{Reason, Status};
pub use session::{
    AnySession, ApprovalRequest, Decision, Delegate, Destination, EXTERNAL_DATA_NOTICE, Event,
    EventKind, Outcome, PLANNING_NOTICE, Permit, PermitInfo, Reply, Session, SessionBuilder,
    ToolCall, Turn, Usage, Why,
};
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
