//! One call's way through the guard. [`stages`] lists the stages, and each has a file of its own.
//!
//! Most calls never wait, and the futures of nested `async fn`s cost more to move than such a call's
//! checks. So a stage that seldom waits returns a [`Run`](crate::declare::Run). An `async fn` is compiled in the crate
//! that awaits it, so what every call passes is `#[inline]`. It is `#[inline(always)]`
//! where a profile has shown that the compiler would decline.

mod admit;
mod body;
mod decide;
mod hooks;
mod identity;
mod request;
pub(crate) mod stages;
mod start;
mod validate;

pub(crate) use admit::TurnContext;
pub(crate) use identity::{Call, OwnedCall, Sent};
pub(crate) use request::{Exit, NewRequest};
