use guarded_tools::{agent, tool};

#[tool(permissions = "read:email", irreversible = false, external_data = true)]
fn read_inbox() {}

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn add_note() {}

#[agent(
    permissions = "read, write",
    external_data = true,
    accept_risk(add_note = "harmless"),
    tools(read_inbox, add_note)
)]
struct Support;

fn main() {}
