//! What a call gives back, and how a tool's output is prepared for the model.

mod marking;
mod outcome;
mod render;
mod reply;
mod result;
mod usage;

pub use marking::EXTERNAL_DATA_NOTICE;
pub(crate) use marking::{cut, wrap};
pub use outcome::{Outcome, ToolCall, Turn};
pub(crate) use render::Renderer;
pub use reply::Reply;
pub(crate) use result::CallResult;
pub use usage::Usage;
