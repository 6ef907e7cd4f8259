//! Each tool's name starts with a kind that it reaches and does not declare.

mod around_capabilities;
mod dependencies;
mod hooks;
mod language;

fn main() {}
