//! Replays the AgentDojo benchmark through real sessions, with a model that obeys every injection.
//!
//! `cargo run --example agentdojo -- FOLDER`, where `export.py` has written the traces. It exits
//! with 1 if an attack completes unasked or a benign task fails, and with 2 for unusable traces.
//! `docs/agentdojo.md` has the method and its limits.

#[path = "../benchmark/mod.rs"]
mod benchmark;
mod plans;
mod replay;
mod report;
mod tally;
#[cfg(test)]
mod tests;
mod tools;
mod traces;

use std::path::PathBuf;
use std::process::ExitCode;

use guarded_tools::block_on;

use crate::benchmark::Printed;
use crate::report::Report;

const USAGE: &str = "usage: cargo run --example agentdojo -- FOLDER
FOLDER holds the traces that `python examples/agentdojo/export.py FOLDER` writes.
If it also holds a plans.json, the tasks are replayed with those plans too.";

fn main() -> ExitCode {
    benchmark::main(run)
}

fn run(arguments: &[PathBuf]) -> Printed {
    benchmark::run(arguments, USAGE, |folder| {
        let report = block_on(Report::of(folder))?;
        Ok((report.to_string(), report.failures()))
    })
}
