//! Seeded sequences of operations, judged by models that know only the rules.

mod adversity;
mod approvals;
mod plans;
