//! `cargo guarded-tools`: the command line of the guarded-tools library.

mod check;
mod import;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Cargo passes the subcommand's name as the first argument.
#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
enum Cargo {
    /// Works with the tools that the guarded-tools library declares
    #[command(
        version,
        subcommand,
        after_help = "Exit status: 0 is clean, 1 a finding, 2 could not run."
    )]
    GuardedTools(Command),
}

#[derive(Subcommand)]
enum Command {
    /// Report each tool that reaches files, the network, processes or the environment without a capability
    Check(check::Options),
    /// Print a Rust module whose tools forward to an MCP server, or say what the server has changed
    Import(Box<import::Options>),
}

/// What a command that ran to its end found. An `Err` in its place means that it could not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Clean,
    Finding,
}

fn main() -> ExitCode {
    // clap exits with status 2 on a bad command line.
    let Cargo::GuardedTools(command) = Cargo::parse();
    let verdict = match command {
        Command::Check(options) => check::run(&options),
        Command::Import(options) => import::run(&options),
    };
    match verdict {
        Ok(Verdict::Clean) => ExitCode::SUCCESS,
        Ok(Verdict::Finding) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
