//! Stands in for `run.rs` where there is no bubblewrap.

use super::output::Output;
use super::recipe::Recipe;
use crate::files::error::{Result, refuse};

pub(super) fn run(_: &Recipe, _: &str, _: &dyn Fn() -> bool) -> Result<Output> {
    refuse("the sandbox needs Linux")
}
