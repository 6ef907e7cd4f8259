//! The run-time guard.

mod approval;
mod fixture;
