//! What a model is told when its input does not have the shape.

pub(super) mod allowed;
pub(super) mod hint;
pub(super) mod problem;

pub(crate) use problem::{Problem, Refusal};
