//! The agent of `fixtures/v1-revision-3.*`, with all that revision 3 changes. Like those files, it
//! never changes.

#![allow(dead_code, unused_variables)]

use guarded_tools::{agent, input, tool};

use crate::studio::{Tracker, define};
use crate::workbench::run_command;

#[input]
pub struct Label(#[arg(free, max_len = 20)] String);

/// Write a note.
#[tool(
    permissions = "write:notes",
    irreversible = false,
    external_data = false,
    data_scope = "session"
)]
pub fn write_note(id: u8, #[arg(free, max_len = 500)] text: String, label: Option<Label>) {}

#[agent(
    permissions = "execute:shell, read:dictionary, read:tracker, write:notes",
    external_data = true,
    tools(run_command, define, tracker.search_issues, write_note)
)]
pub struct Notebook {
    tracker: Tracker,
}
