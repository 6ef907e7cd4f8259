//! Reads the person's lines, and prints other people's text so that it cannot pose as the prompt.

use std::fmt::Display;
use std::io::{self, BufRead, Write};

use guarded_tools::reveal;

use crate::chat::Halt;

/// With its margin, a line of this many columns does not wrap in a terminal of 80.
const COLUMNS: usize = 73;

pub struct Terminal<'a> {
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
}

impl Terminal<'_> {
    /// Prints this program's own words. Only they start in the first column.
    pub fn say(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.output, "{text}")
    }

    /// Prints a line that starts with this program's words, and goes on with someone else's.
    pub fn item(&mut self, text: &str) -> io::Result<()> {
        self.indent("  ", text)
    }

    /// Prints a line of someone else's text, behind a bar.
    pub fn quote(&mut self, text: &str) -> io::Result<()> {
        self.indent("    | ", text)
    }

    /// Escapes line breaks, controls and invisible characters, and wraps before the terminal would.
    fn indent(&mut self, margin: &str, text: &str) -> io::Result<()> {
        let (mut lines, mut columns) = (margin.to_owned(), 0);
        for word in reveal(text).to_string().split_inclusive(' ') {
            // A word that fits on a line is kept whole, and a longer one breaks where it must.
            let is_whole = width(word) <= COLUMNS;
            for piece in word.split_inclusive(|_| !is_whole) {
                if columns + width(piece) > COLUMNS {
                    lines.push_str("\n    : ");
                    columns = 0;
                }
                columns += width(piece);
                lines.push_str(piece);
            }
        }
        self.say(lines)
    }

    /// The person's next line. The end of the input stops the task, so that it approves nothing.
    pub fn ask(&mut self, prompt: impl Display) -> Result<String, Halt> {
        write!(self.output, "{prompt} ")?;
        self.output.flush()?;
        let mut line = Vec::new();
        if self.input.read_until(b'\n', &mut line)? == 0 {
            self.say("\nThe input has ended, which counts as stop.")?;
            return Err(Halt::Stopped);
        }
        Ok(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).to_owned())
    }
}

/// An upper bound, since no character is wider than two columns.
fn width(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum()
}
