//! The run-time guard. Each module builds only on those below it:
//!
//! | Module | Job |
//! |---|---|
//! | `delegate`, `builder`, `handle` | The public types |
//! | `turn`, `grants` | A turn's order and its waits for a human; the host's permits and plans |
//! | `call` | One call's stages |
//! | `guard`, `settings`, `planner` | What a session consists of |
//! | `persist` | Atomic changes, in memory or in a store, and the stored form |
//! | `state`, `tools` | What a session remembers, with no I/O, clock or serde |
//! | `audit`, `output`, `approval` | What observers, models and humans get |
//! | `rules` | When a call runs, asks or is refused |
//! | `contain`, `span` | Running other people's code |

pub(crate) mod approval;
mod audit;
mod builder;
pub(crate) mod call;
pub(crate) mod contain;
mod delegate;
pub(crate) mod grants;
pub(crate) mod guard;
mod handle;
pub(crate) mod output;
pub(crate) mod persist;
mod planner;
pub(crate) mod rules;
pub(crate) mod settings;
mod span;
pub(crate) mod state;
pub(crate) mod tools;
pub(crate) mod turn;

pub use approval::{ApprovalRequest, Decision, Destination, Permit, PermitInfo};
pub use audit::{Event, EventKind};
pub use builder::SessionBuilder;
pub use contain::is_in_tool;
pub use delegate::Delegate;
pub use handle::{AnySession, Session};
pub use output::{EXTERNAL_DATA_NOTICE, Outcome, Reply, ToolCall, Turn, Usage};
pub use planner::PLANNING_NOTICE;
pub use rules::Why;
