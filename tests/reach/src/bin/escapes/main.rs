//! Each tool's name starts with a kind that it reaches and does not declare.

#![allow(dead_code, reason = "the check reads a tool that no agent lists")]

mod around_capabilities;
mod dependencies;
mod hooks;
mod language;

fn main() {}
