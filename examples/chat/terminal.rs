//! The screen, which the model's text and the prompts share.

use std::io::{self, Write};
use std::sync::Mutex;

use guarded_tools::{Update, reveal};

pub struct Screen<Out> {
    /// With whether the model's text has left a line open.
    output: Mutex<(Out, bool)>,
}

impl<Out: Write> Screen<Out> {
    pub fn new(output: Out) -> Self {
        Self { output: Mutex::new((output, false)) }
    }

    pub fn update(&self, update: Update) -> io::Result<()> {
        match update {
            Update::Text(text) => {
                let (output, is_open) = &mut *self.output.lock().unwrap();
                let speaker = if std::mem::replace(is_open, true) { "" } else { "model> " };
                write!(output, "{speaker}{text}").and_then(|()| output.flush())
            }
            Update::CallEnded(call) => {
                let ending = call.reason().map_or("done", |reason| reason.as_str());
                self.print(&format!("  {}: {ending}\n", reveal(call.tool())))
            }
            _ => Ok(()),
        }
    }

    /// Starts on a line of its own.
    pub fn print(&self, text: &str) -> io::Result<()> {
        let (output, is_open) = &mut *self.output.lock().unwrap();
        let line_break = if std::mem::take(is_open) { "\n" } else { "" };
        write!(output, "{line_break}{text}").and_then(|()| output.flush())
    }
}
