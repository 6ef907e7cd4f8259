//! `cargo guarded-tools import`: an MCP server's tools as a Rust module.
//!
//! `source` fetches a `listing`. For each tool, `schema` splits the input schema into cases,
//! `convert` finds each argument's `form`, and `emit` writes it down.
//!
//! | JSON Schema | Rust |
//! |---|---|
//! | `string`, `boolean`, `number`, `integer` | `String`, `bool`, `f64`, an integer of up to 64 bits |
//! | `enum`, `const` | `one_of(…)`. A value in another letter case is sent as the server spells it |
//! | Lengths, counts, `minimum`, `maximum`, `pattern` | The matching `#[arg]` rule |
//! | An exclusive bound, `multipleOf` on integers, `uniqueItems` on strings or integers | A rule, or a `check` function |
//! | `default`, `format` | A line in the description. An absent argument is not sent, so the server applies its default |
//! | Optional | `Option<T>`, or `Option<Option<T>>` if it is nullable and its default is not `null` |
//! | An object with `properties` | An `#[input]` struct, which refuses unknown keys |
//! | `$ref` within the schema, `allOf` | Inlined and merged |
//! | `anyOf`, `oneOf`, a list of types | An enum, tagged if one key tells its objects apart. At the top level, one required key in each becomes `at_least_one` |
//! | No `type` | The type that the other keywords imply |
//! | `{}`, an object without `properties` | An `open` `Value` or map |
//!
//! Anything else becomes an `open` argument, with its schema in the description: recursion,
//! overlapping alternatives, `not`, `if`, tuples, a pattern with lookaround, a nested key that
//! providers refuse, nesting over 8, and an argument of over 256 KiB once inlined. A rule on a
//! destination and a rule across several arguments cannot be `open`, and get the comment
//! `Left to the server`.
//!
//! Identifiers keep only the ASCII letters and digits of the server's names, and a name that
//! providers refuse, such as `users/list`, is put in snake case. A tool that runs only as a task is
//! left out with a warning, or is an error if `--only` names it. An invalid entry is an error
//! unless `--only` leaves it out, and so is a saved listing that has a further page.

mod attribute;
mod changes;
mod convert;
mod emit;
mod form;
mod listing;
mod literal;
mod names;
mod pattern;
mod scalar;
mod schema;
mod source;
mod tool;
mod types;
mod union;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result};
use guarded_tools::reveal;

use self::listing::Listing;
use self::source::Source;
use self::tool::Tool;
use crate::Verdict;

#[derive(clap::Args)]
#[command(override_usage = "\
    cargo guarded-tools import --name <NAME> [OPTIONS] (--file <FILE> | --url <URL> | -- <COMMAND>...)
       cargo guarded-tools import --check <FILE> [OPTIONS] (--file <FILE> | --url <URL> | -- <COMMAND>...)")]
pub struct Options {
    /// The name of the struct, such as Github. In snake case, it names the system in permissions
    #[arg(long, required_unless_present = "check", value_parser = names::toolset)]
    name: Option<String>,
    #[command(flatten)]
    source: Source,
    /// Take only these tools, by the server's names for them
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    only: Vec<String>,
    /// Take the server's word for which tools only read, and which can be undone
    #[arg(long)]
    trust_hints: bool,
    /// Keep the server's whole listing in this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print no module, but what the server has changed since this listing was saved
    #[arg(long, value_name = "FILE", conflicts_with = "save")]
    check: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<Verdict> {
    match (&options.check, &options.name) {
        (Some(saved), _) => check(options, &Listing::read(saved)?),
        (None, Some(name)) => import(options, name),
        (None, None) => unreachable!("clap requires one of them"),
    }
}

fn import(options: &Options, name: &str) -> Result<Verdict> {
    let listing = options.source.fetch()?;
    let tools = tool::all(&listing.select(&options.only)?, options.trust_hints)?;
    let module = emit::formatted(emit::module(name, &tools));
    if let Some(path) = &options.save {
        listing.save(path)?;
    }
    stdout().write_all(module.as_bytes()).context("cannot print the module")?;
    summarize(&tools);
    Ok(Verdict::Clean)
}

fn check(options: &Options, saved: &Listing) -> Result<Verdict> {
    // A misspelled name must not pass for a tool that has not changed.
    saved.ensure_lists(&options.only)?;
    let changes = changes::between(saved, &options.source.fetch()?, &options.only)?;
    let mut stdout = stdout().lock();
    for change in &changes {
        writeln!(stdout, "{}", reveal(change))?;
    }
    if changes.is_empty() {
        writeln!(stdout, "The server's tools have not changed.")?;
        return Ok(Verdict::Clean);
    }
    Ok(Verdict::Finding)
}

fn summarize(tools: &[Tool]) {
    let free = tools.iter().filter(|tool| tool.has_free_form()).count();
    let loose = tools.iter().filter(|tool| tool.is_looser()).count();
    eprintln!(
        "Tools: {}. With free-form arguments: {free}. With a schema that has no exact Rust form: {loose}.",
        tools.len()
    );
}
