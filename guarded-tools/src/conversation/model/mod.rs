//! The models that a conversation talks to.

mod contract;
#[cfg(feature = "http")]
mod http;
mod scripted;
pub(crate) mod span;
#[cfg(test)]
mod tests;

pub(crate) use contract::DynModel;
pub use contract::Model;
#[cfg(feature = "http")]
pub use http::HttpModel;
pub use scripted::{ScriptedModel, ScriptedRequest, ScriptedTurn};
