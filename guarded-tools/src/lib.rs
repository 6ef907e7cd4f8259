//! Least-privilege tools for LLM agents, checked by the compiler.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod block_on;
mod error;
#[allow(missing_docs, reason = "mostly reached through `__private`")]
mod input;
#[allow(missing_docs, reason = "mostly reached through `__private`")]
mod policy;
mod provider;
mod reason;
mod session;
mod store;
mod text;
#[allow(missing_docs, reason = "mostly reached through `__private`")]
mod tool;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use block_on::block_on;
pub use error::{Error, ErrorKind};
pub use guarded_tools_macros::{agent, capability, input, tool};
pub use policy::{DataScope, Permission, Verb};
pub use provider::{Provider, Reply};
pub use reason::{Reason, Status};
pub use session::{
    ApprovalRequest, Decision, Destination, EXTERNAL_DATA_NOTICE, Event, EventKind, Outcome,
    Session, SessionBuilder, ToolCall, Turn, Why,
};
pub use store::{MemoryStore, SessionRecord, Store, StoreError};
pub use tool::{Agent, CallInfo, ToolError, ToolInfo};
