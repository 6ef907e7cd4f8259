//! The run-time guard. Each module builds only on those below it:
//!
//! | Module | Job |
//! |---|---|
//! | `builder`, `any`, `handle` | The public methods, and nothing else |
//! | `turn`, `host`, `grants` | A turn's order and its waits for a human; what the host does between turns |
//! | `pipeline` | One call's stages |
//! | `guard`, `settings`, `planner`, `tools`, `interrupts` | What a session consists of |
//! | `persist` | Atomic changes, in memory or in a store, and the stored forms |
//! | `state` | What a session remembers, with no I/O, clock or serde |
//! | `audit`, `output`, `approval` | What observers, models and humans get |
//! | `rules` | When a call runs, asks or is refused |
//! | `contain`, `span` | Running other people's code |

mod any;
pub(crate) mod approval;
mod audit;
mod builder;
pub(crate) mod contain;
mod grants;
pub(crate) mod guard;
mod handle;
mod host;
mod interrupts;
pub(crate) mod output;
pub(crate) mod persist;
pub(crate) mod pipeline;
mod planner;
pub(crate) mod rules;
pub(crate) mod settings;
mod span;
pub(crate) mod state;
mod tools;
mod turn;

pub use any::AnySession;
pub use approval::{ApprovalRequest, Decision, Destination, Permit, PermitInfo};
pub use audit::{Event, EventKind};
pub use builder::SessionBuilder;
pub use handle::Session;
pub use output::{EXTERNAL_DATA_NOTICE, Outcome, ToolCall, Turn};
pub use planner::PLANNING_NOTICE;
pub use rules::Why;
