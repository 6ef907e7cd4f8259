use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(open)] _filter: serde_json::Value) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
