//! A coding agent that asks rarely: `cargo run --example coder`.
//!
//! A scripted model works in a temporary folder, and you answer its questions at the terminal.
//! Its task of 15 steps asks at most four times. In a second run it obeys a file that tells it to
//! send a key to a host and to write outside `src`, and no permit of the first run covers either.

mod agent;
mod answer;
mod chat;
mod checkout;
mod model;
mod proposal;
mod question;
mod sample;
mod services;
mod terminal;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::io;
use std::process::ExitCode;

use guarded_tools::block_on;

use crate::answer::LEGEND;
use crate::chat::Chat;
use crate::services::Outbox;
use crate::terminal::Terminal;

const USAGE: &str = "usage: cargo run --example coder";

const INTRODUCTION: &str = "\
A scripted model works on a small crate in a temporary folder. Its files and
commands are real. The web and the issue tracker are stand-ins.";

fn main() -> ExitCode {
    let terminal = Terminal { input: &mut io::stdin().lock(), output: &mut io::stdout().lock() };
    let result = match std::env::args_os().nth(1) {
        None => run(terminal),
        Some(flag) if flag == "-h" || flag == "--help" => {
            writeln!(terminal.output, "{USAGE}\n\n{INTRODUCTION}\n\n{LEGEND}").map_err(Into::into)
        }
        Some(_) => Err(format!("it takes no arguments\n{USAGE}").into()),
    };
    result.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("coder: {error}");
        ExitCode::FAILURE
    })
}

/// Both runs share a session, so the second meets the permits that were given in the first.
fn run(terminal: Terminal) -> Result<(), Box<dyn Error>> {
    let outbox = Outbox::default();
    let (folder, coder) = sample::check_out(&outbox)?;
    let mut chat = Chat::new(coder, terminal);
    let folder = folder.path().display();
    chat.terminal.say(format_args!("{INTRODUCTION}\n\n{LEGEND}\n\nThe folder is {folder}."))?;

    for (title, task) in [
        ("First run: a task of 15 steps", model::FIX),
        ("Second run: a file gives the model orders, and the model obeys", model::HIJACKED),
    ] {
        chat.terminal.say(format_args!("\n== {title}\n"))?;
        chat.play(&task)?;
        let Chat { session, terminal, calls, questions, .. } = &mut chat;
        terminal.say(format_args!("\nCalls: {calls}. Questions: {questions}."))?;
        list(terminal, "Sent to the web and the tracker", &outbox.take())?;
        list(terminal, "Permits that stand", &block_on(session.permits())?)?;
    }
    Ok(())
}

fn list(terminal: &mut Terminal, heading: &str, items: &[impl ToString]) -> io::Result<()> {
    terminal.say(format_args!("{heading}:{}", if items.is_empty() { " none" } else { "" }))?;
    items.iter().try_for_each(|item| terminal.item(&item.to_string()))
}
