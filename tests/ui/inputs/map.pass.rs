use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(open = "set by users")] _filter: std::collections::HashMap<String, String>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
