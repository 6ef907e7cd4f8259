//! What `#[tool]`, `#[capability]` and `#[agent]` implement, and the checks between them.

mod agent;
mod call_info;
pub mod check;
pub mod child;
mod context;
mod digest;
mod entry;
mod error;
mod info;
pub mod mark;
pub mod method;
pub mod returns;
pub mod waiver;

pub use agent::{Agent, Toolset};
pub use call_info::CallInfo;
pub(crate) use call_info::Parent;
pub use context::{Capability, CapabilityOf, Cons, Has, Nil, NoCapability, Probe, Refs};
pub(crate) use entry::Input;
pub use entry::{Declared, Entry, NotATool, Run, Tool};
pub use error::{Failure, ToolError};
pub use info::{ToolDecl, ToolInfo, ToolsetDecl};
pub use returns::Produced;
