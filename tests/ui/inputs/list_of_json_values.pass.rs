use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(max_items = 3)] _filters: Option<Vec<String>>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
