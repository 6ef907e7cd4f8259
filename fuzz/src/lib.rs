//! What the targets share: an agent that takes every type and rule, and the judge of its calls.
//!
//! libFuzzer aborts in the panic hook, so a panic that a session would catch is a finding too.

pub mod board;
pub mod booking;
pub mod desk;
pub mod oracle;
