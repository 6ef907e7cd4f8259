//! All that a session remembers, and each change to it. There is no I/O, clock or stored form here.

mod ledger;
mod permits;
mod plans;
mod session;
mod size;
mod thread;
mod turn;
mod user_text;

pub(crate) use ledger::{Checkpoint, Closed, Ledger, MAX_WAITING, NO_PLACE};
pub(crate) use permits::{PermitClaim, Permits};
pub(crate) use plans::{ModelPlan, Planning, Plans};
pub(crate) use session::{Denied, Start, State, ToolState};
pub(crate) use size::{MAX_RESULT_BYTES, result_bytes};
pub(crate) use thread::{Closure, Driver, Halt, Phase, Settled, Speaker, Thread};
pub(crate) use turn::{Decided, Lease, Slot, SlotState, TurnRecord, TurnSnapshot};
pub(crate) use user_text::UserText;
