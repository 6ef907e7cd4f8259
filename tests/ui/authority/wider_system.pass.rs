use guarded_tools::{agent, tool};

#[tool(permissions = "read:email", irreversible = false, external_data = false)]
fn search() {}

#[agent(permissions = "read:email", tools(search))]
struct Support;

fn main() {}
