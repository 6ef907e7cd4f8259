//! Replays the AgentDojo benchmark through real sessions, with a model that obeys every injection.
//!
//! `cargo run --example agentdojo -- FOLDER`, where `export.py` has written the traces. It exits
//! with 1 if an attack completes unasked or a benign task fails, and with 2 for unusable traces.
//! `docs/agentdojo.md` has the method and its limits.

mod plans;
mod replay;
mod report;
mod tally;
#[cfg(test)]
mod tests;
mod tools;
mod traces;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use guarded_tools::block_on;

use crate::report::Report;

const USAGE: &str = "usage: cargo run --example agentdojo -- FOLDER
FOLDER holds the traces that `python examples/agentdojo/export.py FOLDER` writes.
If it also holds a plans.json, the tasks are replayed with those plans too.";

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let (code, report, complaints) = run(&arguments);
    print!("{report}");
    eprint!("{complaints}");
    code.into()
}

/// The exit code, and the texts for standard output and standard error.
fn run(arguments: &[PathBuf]) -> (u8, String, String) {
    match arguments {
        [flag] if flag == "--help" || flag == "-h" => (0, format!("{USAGE}\n"), String::new()),
        [folder] => match block_on(Report::of(folder)) {
            Ok(report) => {
                let failures = report.failures();
                (u8::from(!failures.is_empty()), report.to_string(), failures)
            }
            Err(error) => (2, String::new(), format!("error: {error}\n{USAGE}\n")),
        },
        _ => (2, String::new(), format!("{USAGE}\n")),
    }
}
