//! Permissions, the relation capability ⊆ tool ⊆ agent, and the traits that the macros implement.
//!
//! The relation is `const`, so that the compiler can evaluate it in the user's crate.

mod agent;
mod ambient;
mod authority;
mod call_info;
pub mod check;
pub mod child;
mod context;
mod digest;
mod entry;
mod error;
mod info;
pub mod mark;
mod message;
pub mod method;
mod permission;
pub mod returns;
pub mod waiver;

pub use agent::{Agent, Toolset};
pub use ambient::Ambient;
pub use authority::{Authority, CapabilityDecl, DataScope, Grant};
pub use call_info::CallInfo;
pub(crate) use call_info::Parent;
pub use context::{Capability, CapabilityOf, Cons, Has, Nil, NoCapability, Probe, Refs};
pub(crate) use entry::Input;
pub use entry::{Declared, Entry, NotATool, Run, Tool};
pub use error::{Failure, ToolError};
pub use info::{ToolDecl, ToolInfo, ToolsetDecl};
pub use message::Message;
pub use permission::{Permission, Verb, permission};
pub use returns::Produced;
