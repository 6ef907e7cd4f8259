//! One call's way through the guard. [`stages`] lists the stages, and each has a file of its own.
//!
//! An `async fn` is compiled in the crate that awaits it, so what every call passes is `#[inline]`.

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
pub(crate) use request::NewRequest;
