//! All that a session remembers, and each change to it. There is no I/O, clock or stored form here.

mod ledger;
mod permits;
mod plans;
mod session;
mod size;
mod tool;
mod turn;
mod user_text;

pub(crate) use ledger::{Claim, Closed, Ledger, MAX_SETTLED, MAX_WAITING, NO_PLACE};
pub(crate) use permits::{PermitClaim, Permits};
pub(crate) use plans::{ModelPlan, Planning, Plans};
pub(crate) use session::{Denied, Start, State};
pub(crate) use tool::{Admission, ToolFacts};
pub(crate) use turn::{Decided, Lease, Slot, Stage, TurnRecord, TurnSnapshot};
pub(crate) use user_text::UserText;
