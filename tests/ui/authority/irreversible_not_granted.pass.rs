use guarded_tools::{agent, tool};

#[tool(permissions = "write", irreversible = true, external_data = false)]
fn close_ticket() {}

#[agent(permissions = "write", irreversible = true, tools(close_ticket))]
struct Support;

fn main() {}
