//! A conversation with a model.

#[allow(dead_code, reason = "the conversation's loop is its user")]
mod model;

pub use model::{Model, ScriptedModel, ScriptedRequest, ScriptedTurn};
