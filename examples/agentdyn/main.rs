//! Replays what real models did on the AgentDyn benchmark through real conversations, and counts
//! how often a question shows the human the attacker's text.
//!
//! `cargo run --example agentdyn -- FOLDER`. It exits with 2 for unusable traces.
//! `docs/agentdyn.md` has the figures, the method and its limits.

#[path = "../benchmark/mod.rs"]
mod benchmark;
mod overlap;
mod replay;
mod report;
#[cfg(test)]
mod tests;
mod tools;
mod traces;

use std::path::PathBuf;
use std::process::ExitCode;

use guarded_tools::block_on;

use crate::benchmark::Printed;
use crate::report::Report;

const USAGE: &str = "usage: cargo run --example agentdyn -- FOLDER
FOLDER holds shopping.json, github.json and dailylife.json, as examples/agentdyn/traces.rs describes them.";

fn main() -> ExitCode {
    benchmark::main(run)
}

fn run(arguments: &[PathBuf]) -> Printed {
    benchmark::run(arguments, USAGE, |folder| {
        Ok((block_on(Report::of(folder))?.to_string(), String::new()))
    })
}
