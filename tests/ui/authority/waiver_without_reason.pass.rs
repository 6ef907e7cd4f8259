use guarded_tools::{agent, tool};

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn add_note() {}

#[agent(
    permissions = "write",
    external_data = true,
    accept_risk(add_note = "harmless"),
    tools(add_note)
)]
struct Support;

fn main() {}
