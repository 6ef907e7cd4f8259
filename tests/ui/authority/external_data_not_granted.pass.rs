use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn read_inbox() {}

#[agent(permissions = "read", external_data = true, tools(read_inbox))]
struct Support;

fn main() {}
