//! What a call gives back, and how a tool's output is prepared for the model.

mod marking;
mod outcome;
mod render;
mod result;

pub use marking::EXTERNAL_DATA_NOTICE;
pub(crate) use marking::{cut, wrap};
pub(crate) use outcome::Origin;
pub use outcome::{Outcome, ToolCall, Turn};
pub(crate) use render::Renderer;
pub(crate) use result::CallResult;
