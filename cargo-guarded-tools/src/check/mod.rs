//! `cargo guarded-tools check`: holds each tool's body to its declaration.

use crate::Verdict;

#[derive(clap::Args)]
pub struct Options {}

pub fn run(_: &Options) -> anyhow::Result<Verdict> {
    anyhow::bail!("`check` is not implemented")
}
