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

mod builder;
pub(crate) mod call;
mod delegate;
pub(crate) mod grants;
pub(crate) mod guard;
mod handle;
pub(crate) mod persist;
mod planner;
pub(crate) mod settings;
pub(crate) mod state;
pub(crate) mod tools;
pub(crate) mod turn;

pub use builder::SessionBuilder;
pub use delegate::Delegate;
pub use handle::{AnySession, Session};
pub use planner::PLANNING_NOTICE;
