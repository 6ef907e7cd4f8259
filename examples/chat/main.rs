//! The CRM agent in a conversation with a real model.
//!
//!     cargo run --example chat --features chat -- --provider anthropic --model MODEL

mod api;
mod framing;
mod options;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use clap::Parser;
use guarded_tools::{
    Decision, EXTERNAL_DATA_NOTICE, PLANNING_NOTICE, Reply, Session, Turn, agent, block_on,
};
use guarded_tools_examples::crm::{Crm, CrmReader, CrmWriter, User, read_contact, update_contact};
use serde_json::Value;

use crate::api::Api;
use crate::options::{Args, Options};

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

struct Chat<In, Out> {
    api: Api,
    session: Session<Support>,
    tools: Value,
    history: Vec<Value>,
    input: In,
    output: Out,
}

fn main() -> ExitCode {
    let result = Args::parse()
        .resolve(|name| std::env::var(name).ok())
        .and_then(|options| run(options, &Crm::sample()?, io::stdin().lock(), io::stdout()));
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", printable(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options, crm: &Crm, input: impl BufRead, output: impl Write) -> Result<()> {
    let user = User { org: "north".to_owned(), may_edit: true };
    let (reader, writer) = (crm.reader(&user.org)?, crm.writer(&user.org)?);
    let mut builder = Session::builder(Support { user, reader, writer });
    let mut system = format!("You help a support team with its contacts. {EXTERNAL_DATA_NOTICE}");
    if options.plan {
        builder = builder.planning();
        system = format!("{system} {PLANNING_NOTICE}");
    }
    if options.lenient {
        builder = builder.lenient();
    }
    let session = builder.build();
    let tools = match options.strict {
        true => options.provider.definitions(session.tools()),
        false => options.provider.non_strict_definitions(session.tools()),
    };
    let api = Api::new(options, system);
    let mut chat = Chat { api, session, tools, history: Vec::new(), input, output };

    writeln!(chat.output, "The contacts are C-42 and C-43. Ctrl-D ends the chat.")?;
    while let Some(line) = chat.ask("you> ")? {
        let mut next = Some(line).filter(|line| !line.is_empty());
        while let Some(message) = next {
            next = block_on(chat.answer(&message))?;
        }
    }
    Ok(())
}

impl<In: BufRead, Out: Write> Chat<In, Out> {
    /// Gives the user's next message, if they wrote one in place of a decision.
    async fn answer(&mut self, message: &str) -> Result<Option<String>> {
        for turn in self.session.user_message(message).await? {
            self.record(&turn)?;
        }
        self.api.add_user_message(&mut self.history, message);
        for round in 0..MAX_REQUESTS {
            let reply = self.request(round == 0)?;
            let mut turn = self.session.answer(&reply).await?;
            self.history.extend_from_slice(reply.messages());
            if reply.calls().is_empty() && !reply.is_paused() {
                return Ok(None);
            }
            while let Some(request) = turn.approval() {
                let typed = self.ask(&format!("{request}\nApprove? [y/N, or a new message] "))?;
                let decision = match typed.as_ref().map(|typed| typed.to_lowercase()).as_deref() {
                    Some("y" | "yes") => Decision::approve(),
                    Some("" | "n" | "no") => Decision::decline(),
                    Some(_) => return Ok(typed),
                    None => Decision::unavailable(),
                };
                turn = self.session.resolve(request.id(), decision).await?;
            }
            self.record(&turn)?;
        }
        writeln!(self.output, "The model has not finished after {MAX_REQUESTS} requests.")?;
        Ok(None)
    }

    /// Sends the history, and prints the model's text as it comes.
    fn request(&mut self, first: bool) -> Result<Reply> {
        let mut has_begun = false;
        let reply = self.api.send(&self.history, &self.tools, first, |text| {
            match has_begun {
                true => write!(self.output, "{text}")?,
                false if text.trim().is_empty() => return Ok(()),
                false => write!(self.output, "model> {}", text.trim_start())?,
            }
            has_begun = true;
            self.output.flush()
        });
        if has_begun {
            writeln!(self.output)?;
        }
        reply
    }

    /// Shows how every call ended, and adds the results to the history.
    fn record(&mut self, turn: &Turn) -> Result<()> {
        for outcome in turn.outcomes() {
            let (tool, text) = (outcome.tool().escape_debug(), printable(outcome.text()));
            writeln!(self.output, "  {tool}: {text}")?;
        }
        self.history.extend(self.api.provider().results(turn).ok_or("a call is still pending")?);
        Ok(())
    }

    /// `None` at the end of the input.
    fn ask(&mut self, prompt: &str) -> io::Result<Option<String>> {
        write!(self.output, "{prompt}")?;
        self.output.flush()?;
        let mut line = String::new();
        Ok((self.input.read_line(&mut line)? > 0).then(|| line.trim().to_owned()))
    }
}

/// Without escape sequences, with which a tool's output or a server could redraw or hide an approval prompt.
fn printable(text: &str) -> String {
    text.replace('\r', "").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}
