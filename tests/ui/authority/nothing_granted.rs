use guarded_tools::{agent, tool};

#[tool(permissions = "read:email, send:email", irreversible = true, external_data = true)]
fn reply() {}

#[agent(permissions = "none", tools(reply))]
struct Support;

fn main() {}
