//! The models that a conversation talks to.

mod contract;
mod scripted;
pub(crate) mod span;
#[cfg(test)]
mod tests;

pub(crate) use contract::DynModel;
pub use contract::Model;
pub use scripted::{ScriptedModel, ScriptedRequest, ScriptedTurn};
