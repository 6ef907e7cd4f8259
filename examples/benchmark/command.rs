//! The command line, and the table that a replay prints.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fmt};

/// The exit code, and the texts for standard output and standard error.
pub type Printed = (u8, String, String);

/// A row's label, and its count in a column's tally.
pub type Row<T> = (&'static str, fn(&T) -> usize);

pub fn main(run: fn(&[PathBuf]) -> Printed) -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let (code, report, complaints) = run(&arguments);
    print!("{report}");
    eprint!("{complaints}");
    code.into()
}

/// `replay` gives the report for a folder, and a line for each failure.
pub fn run(
    arguments: &[PathBuf],
    usage: &str,
    replay: impl FnOnce(&Path) -> Result<(String, String), Box<dyn Error>>,
) -> Printed {
    match arguments {
        [flag] if flag == "--help" || flag == "-h" => (0, format!("{usage}\n"), String::new()),
        [folder] => match replay(folder) {
            Ok((report, failures)) => (u8::from(!failures.is_empty()), report, failures),
            Err(error) => (2, String::new(), format!("error: {error}\n{usage}\n")),
        },
        _ => (2, String::new(), format!("{usage}\n")),
    }
}

/// A Markdown table, as it stands in the docs. A column is a title and a tally.
pub fn table<T>(
    f: &mut fmt::Formatter,
    corner: &str,
    columns: &[(&str, &T)],
    rows: &[Row<T>],
) -> fmt::Result {
    writeln!(f)?;
    let mut line = |label: &str, cell: &dyn Fn(&str, &T) -> String| {
        write!(f, "| {label:<46} |")?;
        for (title, tally) in columns {
            write!(f, " {:>1$} |", cell(title, tally), title.len())?;
        }
        writeln!(f)
    };
    line(corner, &|title, _| title.to_owned())?;
    line(&"-".repeat(46), &|title, _| format!("{:->1$}", ":", title.len()))?;
    rows.iter().try_for_each(|(label, count)| line(label, &|_, tally| count(tally).to_string()))
}
