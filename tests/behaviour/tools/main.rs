//! What a declaration says of a tool, and what becomes of the tool's return value.

mod children;
mod declarations;
mod delegates;
mod hooks;
mod returns;
mod reveal;
mod sinks;
mod toolsets;
