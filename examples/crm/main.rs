//! A support assistant over a SQLite CRM: `crm` plays a story, `crm FILE` or `crm -` runs calls.

mod lines;
mod story;

use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::process::ExitCode;

use guarded_tools::Session;
use guarded_tools_examples::crm::{Crm, Support, User};

const USAGE: &str = r#"usage: crm [FILE | -]

With no argument, plays a short story. With a file, or - for standard input, runs one call a line
against a fresh sample CRM and prints one outcome a line:

  {"name":"read_contact","arguments":{"contact_id":"C-42"}}
  {"name":"update_contact","arguments":"{\"contact_id\":\"C-42\",\"note\":\"Call back\"}"}"#;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("crm: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let crm = Crm::sample()?;
    let login = User { org: "north".to_owned(), may_edit: true };
    let session = Session::new(Support::for_user(&crm, login)?);
    let out = &mut io::stdout().lock();

    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let calls: Box<dyn BufRead> = match &arguments[..] {
        [] => return story::play(&crm, &session, out).map(|()| ExitCode::SUCCESS),
        [flag] if flag == "-h" || flag == "--help" => {
            println!("{USAGE}");
            return Ok(ExitCode::SUCCESS);
        }
        [path] if path == "-" => Box::new(io::stdin().lock()),
        [path] => Box::new(BufReader::new(
            File::open(path).map_err(|error| format!("cannot open {}: {error}", path.display()))?,
        )),
        _ => return Err(format!("too many arguments\n{USAGE}").into()),
    };
    match lines::run(&session, calls, out)? {
        0 => Ok(ExitCode::SUCCESS),
        bad => Err(format!("{bad} of the lines could not be read as a call").into()),
    }
}

#[cfg(test)]
fn sample() -> (Crm, Session<Support>) {
    let crm = Crm::sample().unwrap();
    let agent = Support::for_user(&crm, User { org: "north".to_owned(), may_edit: true }).unwrap();
    (crm, Session::new(agent))
}
