use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() {}

#[agent(tools(search))]
struct Support;

fn main() {}
