use guarded_tools::{agent, tool};

#[tool(permissions = "read:email, send:email", irreversible = true, external_data = true)]
fn reply() {}

#[agent(permissions = "read, send", irreversible = true, external_data = true, tools(reply))]
struct Support;

fn main() {}
