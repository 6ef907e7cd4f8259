use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(rename = "name")] _first: String, #[arg(rename = "name")] _other: String) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
