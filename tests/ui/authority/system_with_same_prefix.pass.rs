use guarded_tools::{agent, tool};

#[tool(permissions = "read:emailer", irreversible = false, external_data = false)]
fn search() {}

#[agent(permissions = "read:emailer", tools(search))]
struct Support;

fn main() {}
