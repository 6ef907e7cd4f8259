use guarded_tools::{agent, tool};

#[tool(permissions = "read:email", irreversible = false, external_data = true)]
fn read_inbox() {}

#[agent(
    permissions = "read",
    external_data = true,
    accept_risk(read_inbox = "harmless"),
    tools(read_inbox)
)]
struct Support;

fn main() {}
