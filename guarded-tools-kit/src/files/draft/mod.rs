//! A copy of a folder, and the way back.

mod apply;
mod changes;
mod content;
mod edit;
mod handles;
mod journal;
mod manifest;
mod preview;
mod refresh;
mod scan;
mod side_effects;
mod state;

pub use handles::{Draft, Original};
pub(crate) use scan::Size;
