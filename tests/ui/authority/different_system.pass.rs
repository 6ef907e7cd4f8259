use guarded_tools::{agent, tool};

#[tool(permissions = "read:billing", irreversible = false, external_data = false)]
fn search() {}

#[agent(permissions = "read:billing", tools(search))]
struct Support;

fn main() {}
