//! The models that a conversation talks to.

mod contract;
mod scripted;
pub(crate) mod span;
#[cfg(test)]
mod tests;

#[allow(unused_imports, reason = "the conversation's loop is its user")]
pub(crate) use contract::DynModel;
pub use contract::Model;
pub use scripted::{ScriptedModel, ScriptedRequest, ScriptedTurn};
