//! `cargo guarded-tools check`: holds each tool's code to its declaration.
//!
//! `cargo` builds the target, `elf` reads each binary as a `graph`, `tools` finds the tools in it,
//! and `walk` follows each until it meets one of the `rules` or a `capability`. The `survey` of all
//! binaries gives the `findings`, and `report` prints them.

mod capability;
mod cargo;
mod chain;
mod declared;
mod elf;
mod findings;
mod graph;
mod name;
mod program;
mod report;
mod rules;
mod survey;
mod targets;
mod tools;
mod walk;

use std::io;

use anyhow::{Context, Result, ensure};

use self::cargo::{Cargo, Selection};
use self::findings::Level;
use self::survey::Survey;
use self::targets::{Kind, Target};
use crate::Verdict;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// How the report is printed
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

pub fn run(options: &Options) -> Result<Verdict> {
    let survey = survey(&options.selection)?;
    let findings = findings::of(&survey);
    let print = match options.message_format {
        Format::Human => report::human,
        Format::Json => report::json,
    };
    print(&mut io::stdout().lock(), &survey, &findings).context("the report cannot be written")?;
    let has_error = findings.iter().any(|finding| finding.level == Level::Error);
    Ok(if has_error { Verdict::Finding } else { Verdict::Clean })
}

fn survey(selection: &Selection) -> Result<Survey> {
    let cargo = Cargo::new(selection)?;
    let mut survey = Survey { unread: cargo.targets.clone(), ..Survey::default() };
    let built = cargo.build()?;
    survey.add(&built)?;
    // Only a linked binary can be read, and every library has one in its unit tests. A library
    // that is built for C alone is in no other.
    let has_library = |targets: &[Target]| targets.iter().any(|target| target.kind == Kind::Lib);
    let needs_a_binary = built.binaries.is_empty() || survey.unlinked().next().is_some();
    if has_library(&survey.unread) || needs_a_binary && has_library(&cargo.targets) {
        survey.add(&cargo.build_unit_tests()?)?;
    }
    ensure_tools(&survey)?;
    Ok(survey)
}

fn ensure_tools(survey: &Survey) -> Result<()> {
    let unlinked: Vec<_> = survey.unlinked().map(|label| format!("`{}`", label.name)).collect();
    let advice = if unlinked.is_empty() {
        "name one that has some, with `-p`, `--bin`, `--example` or `--test`, and use one version \
         of guarded-tools and cargo-guarded-tools"
            .to_owned()
    } else {
        format!("it does not link {}", unlinked.join(", "))
    };
    let skipped = survey.unread.iter().filter(|target| target.is_expected);
    let skipped: String =
        skipped.map(|it| format!("\n{it} was not checked; {}", it.help())).collect();
    ensure!(!survey.tools.is_empty(), "the target has no tools; {advice}{skipped}");
    Ok(())
}
