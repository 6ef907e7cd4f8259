use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(description = 5)] _query: String) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
