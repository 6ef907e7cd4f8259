//! Permissions, the relation capability ⊆ tool ⊆ agent, and the traits that the macros implement.
//!
//! The relation is `const`, so that the compiler can evaluate it in the user's crate.

mod agent;
mod ambient;
mod authority;
mod call_info;
mod capability;
pub mod check;
pub mod child;
mod context;
mod declared;
mod depth;
mod digest;
mod entry;
mod erase;
mod error;
mod info;
pub mod mark;
mod message;
pub mod method;
mod permission;
mod redact;
pub mod returns;
mod run;
mod tool;
pub mod waiver;

pub use agent::{Agent, Toolset};
pub use ambient::Ambient;
pub use authority::{Authority, DataScope, Grant};
pub use call_info::CallInfo;
pub(crate) use call_info::Cancellation;
pub use capability::{Capability, CapabilityOf, NoCapability, Probe};
pub(crate) use context::Info;
pub use context::{Cons, Has, Nil, Refs};
pub use declared::Declared;
pub use entry::Entry;
pub(crate) use entry::{ErasedAgent, Input, Prepared, Registered};
pub use error::{Failure, ToolError};
pub use info::{CapabilityDecl, ToolDecl, ToolInfo, ToolsetDecl, is_way_out};
pub use message::Message;
pub use permission::{Permission, Verb, permission};
pub use returns::Produced;
pub use run::{Run, sendable};
pub use tool::{NotATool, Tool};
