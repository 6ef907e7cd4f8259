//! When a call runs, asks or is refused. Everything here is a pure function of its arguments.

mod allowance;
mod amount;
mod ask;
mod prefix;

pub(crate) use allowance::{Allowance, Arguments, Condition, Misfit, Test, Total};
pub(crate) use amount::Amount;
pub use ask::Why;
pub(crate) use ask::{Risk, why_ask};
pub(crate) use prefix::Prefix;
