//! The CRM agent in a conversation with a real model.
//!
//!     cargo run --example chat --features chat -- --provider anthropic --model MODEL

mod forced;
mod options;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use guarded_tools::{Question, Session, Step, agent};
use guarded_tools_examples::crm::{Crm, CrmReader, CrmWriter, User, read_contact, update_contact};

use crate::forced::Forced;
use crate::options::Options;
use crate::terminal::Screen;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A refused call costs a request too, so a model that never gives up has to be stopped.
const MAX_REQUESTS: usize = 12;

/// The CRM's tools with no risk accepted: once the model has read a card, a change needs approval.
#[agent(
    permissions = "read:crm, write:crm",
    external_data = true,
    tools(read_contact, update_contact)
)]
struct Support {
    user: User,
    reader: CrmReader,
    writer: CrmWriter,
}

#[tokio::main]
async fn main() -> Result<ExitCode> {
    match run(&Options::parse(), &Crm::sample()?, io::stdin().lock(), io::stdout()).await {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(error) => {
            eprintln!("error: {error}");
            Ok(ExitCode::FAILURE)
        }
    }
}

async fn run(
    options: &Options,
    crm: &Crm,
    input: impl BufRead,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let model = options.model();
    model.check()?;
    let (model, screen) = (Arc::new(Forced::new(model)), Arc::new(Screen::new(output)));

    let user = User { org: "north".to_owned(), may_edit: true };
    let (reader, writer) = (crm.reader(&user.org)?, crm.writer(&user.org)?);
    let mut session = Session::builder(Support { user, reader, writer });
    if options.plan {
        session = session.planning();
    }
    if options.lenient {
        session = session.lenient();
    }
    let updates = Arc::clone(&screen);
    let chat = session
        .conversation(Arc::clone(&model))
        .system("You help a support team with its contacts.")
        .max_requests(MAX_REQUESTS)
        .on_update(move |update| _ = updates.update(update))
        .build();

    screen.print("The contacts are C-42 and C-43. Ctrl-D ends the chat.\nyou> ")?;
    let mut question = None::<Question>;
    for line in input.lines() {
        let line = line?;
        let step = match (question.take(), &*line.trim().to_lowercase()) {
            (Some(question), "y" | "yes") => chat.decide(question.id(), question.approve()).await?,
            (Some(question), "" | "n" | "no") => {
                chat.decide(question.id(), question.decline()).await?
            }
            (None, "") => {
                screen.print("you> ")?;
                continue;
            }
            // A message in place of a decision withdraws the question.
            _ => {
                if options.force_call {
                    model.force_next();
                }
                chat.send(line.trim()).await?
            }
        };
        match step {
            Step::Answer(_) => screen.print("you> ")?,
            Step::Stopped(why) => screen.print(&format!("{why}\nyou> "))?,
            Step::Question(asked) => {
                screen.print(&format!("{asked}\nApprove? [y/N, or a new message] "))?;
                question = Some(asked);
            }
        }
    }
    Ok(screen.print("\n")?)
}
