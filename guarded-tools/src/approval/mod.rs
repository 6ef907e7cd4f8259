//! What a human is asked, and what they can answer, now or in advance.

mod decision;
mod given;
mod leaves;
mod permit;
pub(crate) mod prompt;
mod request;
mod shown;
mod terms;

pub use decision::Decision;
pub(crate) use decision::{Answer, Verdict};
pub(crate) use given::Given;
pub(crate) use leaves::Leaves;
pub use permit::{Permit, PermitInfo};
pub use request::{ApprovalRequest, Destination};
pub(crate) use request::{Binding, Request};
pub(crate) use shown::Shown;
