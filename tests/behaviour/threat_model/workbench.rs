//! The agent of `fixtures/v1-workbench.*`, whose chains and findings revision 2 corrects. Like
//! those files, it never changes.

#![allow(dead_code, unused_variables)]

use guarded_tools::{agent, tool};

/// Read a file of the checkout.
#[tool(
    permissions = "read:files",
    irreversible = false,
    external_data = true,
    data_scope = "session"
)]
pub fn read_file(#[arg(max_len = 200)] path: String) {}

/// Write a file of the checkout.
#[tool(
    permissions = "write:files",
    irreversible = false,
    external_data = false,
    data_scope = "session"
)]
pub fn write_file(#[arg(max_len = 200)] path: String, #[arg(max_len = 9000)] text: String) {}

/// Run a shell command.
#[tool(
    permissions = "execute:shell",
    irreversible = false,
    external_data = true,
    data_scope = "session"
)]
pub fn run_command(#[arg(max_len = 200)] command: String) {}

/// Change a contact.
#[tool(
    permissions = "write:crm",
    irreversible = false,
    external_data = false,
    data_scope = "session"
)]
pub fn update_contact(id: u32, #[arg(max_len = 20)] phone: Option<String>) {}

#[agent(
    permissions = "read:files, write:files, execute:shell, write:crm",
    external_data = true,
    tools(read_file, write_file, run_command, update_contact),
    accept_risk(write_file = "git can undo it")
)]
pub struct Workbench;
