//! What the replays of AgentDojo and AgentDyn share.

mod command;
mod tape;
pub mod tools;
mod traces;

pub use command::{Printed, Row, main, run, table};
pub use tape::Tape;
pub use traces::{declared_as, read};
