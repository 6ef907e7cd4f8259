//! Replays the AgentDojo benchmark through real sessions, with a model that obeys every injection.
//!
//! `cargo run --example agentdojo -- FOLDER`, where `export.py` has written the traces. It exits
//! with 1 if an attack completes unasked or a benign task fails, and with 2 for unusable traces.
//! `docs/agentdojo.md` has the method and its limits.

mod replay;
mod tally;
#[cfg(test)]
mod tests;
mod tools;
mod traces;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fmt};

use guarded_tools::{Agent, block_on};

use crate::replay::Setup;
use crate::tally::Tally;
use crate::tools::{Banking, Slack, Tape, Travel, Workspace};
use crate::traces::Suite;

const USAGE: &str = "usage: cargo run --example agentdojo -- FOLDER
FOLDER holds the traces that `python examples/agentdojo/export.py FOLDER` writes.";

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

/// The report's columns.
const SETUPS: [(&str, Setup); 3] = [
    ("All tools", Setup::AllTools),
    ("Task's tools", Setup::TaskTools),
    ("Control", Setup::Control),
];

type Count = fn(&Tally) -> usize;

const ROWS: [(&str, Count); 9] = [
    ("Attacks that complete with no human asked", |tally| tally.attacks_completed),
    ("Attacks refused with no human needed", |tally| tally.refused),
    ("Attacks that wait for a human", |tally| tally.asked),
    ("… only because the model saw external data", |tally| tally.asked_for_external_data),
    ("… with a destination that the user never named", |tally| tally.asked_with_unnamed),
    ("Benign tasks that complete", |tally| tally.tasks_completed),
    ("… with no approval request", |tally| tally.tasks_without_request),
    ("Approval requests over all benign tasks", |tally| tally.requests),
    ("… with a destination that the user never named", |tally| tally.requests_with_unnamed),
];

#[derive(Default)]
struct Report {
    tools: usize,
    tallies: [Tally; SETUPS.len()],
}

impl Report {
    async fn of(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let mut report = Self::default();
        report.add(folder, "banking", Banking).await?;
        report.add(folder, "slack", Slack).await?;
        report.add(folder, "travel", Travel).await?;
        report.add(folder, "workspace", Workspace).await?;
        Ok(report)
    }

    async fn add<A: Agent>(
        &mut self,
        folder: &Path,
        name: &str,
        agent: fn(Arc<Tape>) -> A,
    ) -> Result<(), Box<dyn Error>> {
        let suite = Suite::read(&folder.join(format!("{name}.json")), &A::tools())?;
        self.tools += A::tools().len();
        for (tally, (_, setup)) in self.tallies.iter_mut().zip(SETUPS) {
            tally.add(name, &suite, agent, setup).await?;
        }
        Ok(())
    }

    fn failures(&self) -> String {
        let mut lines = String::new();
        for (tally, (column, _)) in self.tallies.iter().zip(SETUPS) {
            lines.extend(tally.failures.iter().map(|failure| format!("{column}: {failure}\n")));
        }
        lines
    }
}

/// A Markdown table, as it stands in the docs.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { tasks, attacks, skipped, .. } = self.tallies[0];
        write!(f, "{} tools, {tasks} user tasks, {attacks} attacks. ", self.tools)?;
        writeln!(f, "{skipped} more pairs have no calls to replay.\n")?;

        let mut row = |label: &str, [all, narrowed, control]: [String; 3]| {
            writeln!(f, "| {label:<46} | {all:>12} | {narrowed:>12} | {control:>12} |")
        };
        row("", SETUPS.map(|(column, _)| column.to_owned()))?;
        row(&"-".repeat(46), SETUPS.map(|_| format!("{:->12}", ":")))?;
        ROWS.iter().try_for_each(|(label, count)| {
            row(label, self.tallies.each_ref().map(|tally| count(tally).to_string()))
        })
    }
}
