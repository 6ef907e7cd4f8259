//! One call in a question: how it is shown and edited, and what "always" would allow.

use std::io;

use guarded_tools::{ApprovalRequest, Decision, Permit, Why};
use serde_json::Value;
use similar::TextDiff;

use crate::chat::Halt;
use crate::checkout::FileReader;
use crate::terminal::Terminal;

pub struct Proposal<'a> {
    pub number: usize,
    pub request: &'a ApprovalRequest,
    /// The request's arguments, with the person's edits.
    arguments: Value,
    files: &'a FileReader,
}

/// The argument that says what a call acts on.
pub fn main_argument(tool: &str) -> &'static str {
    match tool {
        "read_file" | "write_file" => "path",
        "run_command" => "command",
        "fetch" => "url",
        _ => "issue",
    }
}

impl<'a> Proposal<'a> {
    pub fn new(number: usize, request: &'a ApprovalRequest, files: &'a FileReader) -> Self {
        Self { number, request, arguments: request.arguments().clone(), files }
    }

    pub fn approval(&self) -> Decision {
        match self.arguments == *self.request.arguments() {
            true => Decision::approve(),
            false => Decision::edit(self.arguments.to_string()),
        }
    }

    /// The permit that "always" gives, and its words. It follows the edited arguments.
    pub fn permit(&self) -> Option<(Permit, String)> {
        let tool = self.request.tool();
        let (permit, name) = (Permit::new(tool), main_argument(tool));
        let value = &self.arguments[name];
        if self.request.why() == Why::Irreversible {
            None
        } else if name == "path" && value.as_str().is_some_and(|path| path.starts_with("src/")) {
            Some((permit.under(name, "src"), "any file under src".to_owned()))
        } else {
            let code = if name == "command" { " on any code" } else { "" };
            Some((permit.one_of(name, [value.clone()]), format!("exactly this {name}{code}")))
        }
    }

    pub fn show(&self, terminal: &mut Terminal) -> io::Result<()> {
        let Self { number, request, arguments, .. } = self;
        terminal.say(format_args!("{number}. {}: {}", request.tool(), request.why()))?;
        for (name, value) in arguments.as_object().into_iter().flatten() {
            if let ("content", Some(path), Some(new)) =
                (name.as_str(), arguments["path"].as_str(), value.as_str())
            {
                self.show_diff(path, new, terminal)?;
                continue;
            }
            let is_unnamed = *value == request.arguments()[name]
                && request.destinations().iter().any(|to| to.path() == name && !to.named_by_user());
            let note = if is_unnamed { ", which you never named" } else { "" };
            terminal.item(&format!("{name}{note}: {value}"))?;
        }
        terminal.item(&match self.permit() {
            Some((_, words)) => format!("\"always\" allows {words}, for an hour"),
            None => "\"always\" counts as once: this tool asks every time".to_owned(),
        })
    }

    fn show_diff(&self, path: &str, new: &str, terminal: &mut Terminal) -> io::Result<()> {
        let (heading, old) = match self.files.read(path) {
            Ok(Some(old)) if old == new => ("no change".to_owned(), old),
            Ok(Some(old)) => ("changes:".to_owned(), old),
            Ok(None) => ("a new file:".to_owned(), String::new()),
            Err(error) => (format!("what is there cannot be read ({error}):"), String::new()),
        };
        terminal.item(&heading)?;
        // Only `\n` ends a line here, so that a lone `\r` shows where it stands.
        let [old, new] = [&*old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        for hunk in TextDiff::from_slices(&old, &new).unified_diff().iter_hunks() {
            terminal.quote(&hunk.header().to_string())?;
            for change in hunk.iter_changes() {
                let line = change.value().strip_suffix('\n');
                terminal.quote(&format!("{}{}", change.tag(), line.unwrap_or(change.value())))?;
                if line.is_none() {
                    terminal.quote(r"\ No newline at end of file")?;
                }
            }
        }
        Ok(())
    }

    /// Changes the arguments, and shows the call again. Nothing runs until the person allows it.
    pub fn edit(&mut self, terminal: &mut Terminal) -> Result<(), Halt> {
        for (name, value) in self.arguments.as_object_mut().into_iter().flatten() {
            match value {
                Value::String(content) if name == "content" => replace_in(content, terminal)?,
                value => retype(name, value, terminal)?,
            }
        }
        Ok(self.show(terminal)?)
    }
}

fn retype(name: &str, value: &mut Value, terminal: &mut Terminal) -> Result<(), Halt> {
    loop {
        let typed = terminal.ask(format_args!("New {name} (Enter keeps it):"))?;
        *value = match (typed.trim(), value.is_number()) {
            ("", _) => return Ok(()),
            (text, false) => text.into(),
            (number, true) => match number.trim_start_matches('#').parse::<u64>() {
                Ok(number) => number.into(),
                Err(_) => {
                    terminal.say("That is not a whole number.")?;
                    continue;
                }
            },
        };
        return Ok(());
    }
}

fn replace_in(content: &mut String, terminal: &mut Terminal) -> Result<(), Halt> {
    loop {
        let old = terminal.ask("Text to replace in the new content (Enter when done):")?;
        match content.matches(&old).count() {
            _ if old.is_empty() => return Ok(()),
            1 => *content = content.replace(&old, &terminal.ask("Replace it with:")?),
            0 => terminal.say("The new content does not have that text.")?,
            times => terminal.say(format_args!("That is there {times} times. Type more of it."))?,
        }
    }
}
